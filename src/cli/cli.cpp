#include "cli/cli.hpp"

#include "base/console.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "cli/burn_request.hpp"
#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "cli/kernel_command.hpp"
#include "cli/run_options.hpp"
#include "cli/tree.hpp"
#include "gbench/errors.hpp"
#include "measure/sampling.hpp"
#include "run/version.hpp"
#include "run/workers/server.hpp"

#include <algorithm>

namespace gbench {
namespace {

Names all_spellings(const Parameters& parameters) {
  Names names;
  for (const Parameter* parameter : parameters) {
    std::ranges::copy(spellings(*parameter), std::back_inserter(names));
  }
  return names;
}

bool is_typed(const Arguments& arguments, const Parameter& flag) {
  return find_setting(arguments.settings, flag) != nullptr;
}

/// Refuses a word that the command has no use for. `relatives` may know it as an option.
[[noreturn]] void refuse_word(const std::string& word, const std::string& command,
                              const Parameters& parameters, const Benchmarks& relatives) {
  if (!word.starts_with('-')) {
    throw UsageError("unexpected word '{}'; put the whole path before its options, and quote a "
                     "value that holds a space",
                     word);
  }
  const std::string option = split(word, '=').front();
  Names owners;
  for (const Benchmark* relative : relatives) {
    if (std::ranges::count(all_spellings(parameters_of(*relative)), option) > 0) {
      owners.push_back(relative->path);
    }
  }
  if (!owners.empty()) {
    throw UsageError("{} cannot act in `{}`; it belongs to {}", option, command,
                     join(owners, ", "));
  }
  const std::string guess = nearest(option, all_spellings(parameters));
  throw UsageError("`{}` has no option {}; {}", command, option,
                   guess.empty() ? "see --help" : fmt::format("did you mean {}?", guess));
}

void check_operands(const Command& command, const Names& operands) {
  const Names expected = split_words(command.operands);
  const auto needed =
      std::ranges::count_if(expected, [](const auto& word) { return word[0] != '['; });
  if (operands.size() > expected.size() && !contains(command.operands, "...")) {
    throw UsageError(
        "unexpected word '{}'; write `gbench {}`, and quote a value that holds a space",
        operands[expected.size()], trim(command.path + " " + command.operands));
  }
  if (std::ssize(operands) < needed) {
    throw UsageError("`gbench {}` needs {}; see --help", command.path, command.operands);
  }
}

int run_command(const Command& command, const Names& command_line, const Catalogue& catalogue,
                Machine& machine, Workers& workers) {
  const Parameters parameters = each_name_once({command.parameters, {&options::help}});
  // After `--` every word is an operand.
  const auto end_of_options = std::ranges::find(command_line, "--");
  Arguments arguments = parse_arguments({command_line.begin() + 1, end_of_options}, parameters);
  if (is_typed(arguments, options::help)) {
    Sink().write(command_help(command));
    return exit_code::success;
  }
  Names& operands = arguments.rest;
  for (const std::string& word : operands) {
    if (word.starts_with('-') && word != "-") {
      refuse_word(word, "gbench " + command.path, parameters, {});
    }
  }
  operands.erase(operands.begin(),
                 operands.begin() +
                     std::min(std::ssize(operands), std::ssize(split(command.path, ' '))));
  operands.insert(operands.end(), std::min(end_of_options + 1, command_line.end()),
                  command_line.end());
  check_operands(command, operands);
  const Settings settings = without_repeats(arguments.settings, parameters);
  console::set_quiet(is_typed(arguments, options::quiet));
  Parameters own = parameters;
  std::erase_if(own, [](const Parameter* parameter) { return parameter->role != Role::run; });
  return command.run({catalogue, machine, workers, command_line, operands, settings,
                      read_run_options(settings, own)});
}

bool asks_for_profile(const Settings& settings) {
  const Sweep values({&options::profile}, settings);
  for (std::uint64_t index = 0; index < values.size(); ++index) {
    if (values.point(index)[options::profile]) {
      return true;
    }
  }
  return false;
}

void begin_run(const Settings& settings, Workers& workers) {
  defer_signals();
  set_state_of_results("no results were written");
  if (asks_for_profile(settings)) {
    workers.use_own_process();
  }
}

int run_kernel_file(const std::string& file, const Names& command_line, const Catalogue& catalogue,
                    Machine& machine, Workers& workers) {
  const Benchmark benchmark = benchmark_from_file(file);
  const Parameters parameters =
      each_name_once({run_parameters_beside(benchmark), parameters_of(benchmark)});
  const Arguments arguments =
      parse_arguments({command_line.begin() + 1, command_line.end()}, parameters);
  if (is_typed(arguments, options::help)) {
    Sink().write(benchmark_help(benchmark));
    return exit_code::success;
  }
  if (const Names& rest = arguments.rest; rest.size() > 2) {
    const auto option =
        std::ranges::find_if(rest, [](const std::string& word) { return word.starts_with('-'); });
    if (option == rest.end()) {
      throw UsageError("unexpected word '{}'; `gbench kernel` takes one file",
                       rest[1] == file ? rest[2] : rest[1]);
    }
    refuse_word(*option, typed_path(benchmark), parameters, {});
  }
  begin_run(arguments.settings, workers);
  Settings settings = without_repeats(arguments.settings, parameters);
  Settings own;
  if (std::ranges::count(parameters, &options::columns) == 0) {
    const auto is_own = [](const Setting& setting) {
      return setting.name == options::columns.name;
    };
    std::ranges::copy_if(settings, std::back_inserter(own), is_own);
    std::erase_if(settings, is_own);
  }
  Request request = make_request(settings, command_line, catalogue);
  request.settings.insert(request.settings.end(), own.begin(), own.end());
  request.tasks.push_back({&benchmark, request.settings});
  add_rivals(request.tasks.back().settings, benchmark);
  return run(request, machine, workers);
}

/// `words` start with the first word of some command's path.
int run_other_command(const Names& words, const Names& command_line, const Catalogue& catalogue,
                      Machine& machine, Workers& workers) {
  if (const std::string file = kernel_file_among(words); words[0] == "kernel" && !file.empty()) {
    return run_kernel_file(file, command_line, catalogue, machine, workers);
  }
  const std::string second = words.size() > 1 ? words[1] : "";
  Names actions;
  for (const Command& command : other_commands()) {
    if (command.path == words[0] || command.path == words[0] + " " + second) {
      return run_command(command, command_line, catalogue, machine, workers);
    }
    if (command.path.starts_with(words[0] + " ")) {
      actions.push_back(split(command.path, ' ').back());
    }
  }
  if (std::ranges::count(command_line, "--help") + std::ranges::count(command_line, "-h") > 0) {
    Sink().write(command_group_help(words[0]));
    return exit_code::success;
  }
  const std::string guess = nearest(second, actions);
  throw UsageError("`gbench {}` needs one of: {}{}", words[0], join(actions, ", "),
                   guess.empty() ? "" : fmt::format("; did you mean {}?", guess));
}

int run_benchmarks(const Path& path, const Settings& common, const Names& command_line,
                   const Catalogue& catalogue, Machine& machine, Workers& workers) {
  begin_run(common, workers);
  const Selection selection = [&] {
    // With --profile, looking for a GPU loads its driver into this very process.
    const console::StdoutDiversion diversion;
    return select(catalogue, path, common, machine);
  }();
  std::vector<Parameters> lists{run_parameters()};
  for (const Benchmark* benchmark : selection.benchmarks) {
    lists.push_back(parameters_of(*benchmark));
  }
  Parameters parameters = each_name_once(lists);
  const bool takes_axes = selection.benchmarks.front()->takes_nvbench_axes;
  if (takes_axes) {
    parameters.push_back(&options::nvbench_axis);
  }
  const Arguments arguments =
      parse_arguments({command_line.begin() + 1, command_line.end()}, parameters);
  if (const std::size_t length = path.words.size() + (path.all ? 1 : 0);
      arguments.rest.size() > length) {
    const auto option = std::ranges::find_if(
        arguments.rest, [](const std::string& word) { return word.starts_with('-'); });
    const bool single = selection.benchmarks.size() == 1;
    refuse_word(option != arguments.rest.end() ? *option : arguments.rest[length],
                single ? selection.benchmarks.front()->path
                       : join(path.words, " ") + (path.all ? " all" : ""),
                parameters, benchmarks_below(catalogue, {path.words.front()}));
  }
  const bool is_burn = selection.benchmarks.front()->is_sustained;
  Request request =
      make_request(without_repeats(takes_axes ? with_axes_translated(arguments.settings, parameters)
                                              : arguments.settings,
                                   parameters),
                   command_line, catalogue, is_burn);
  request.skip_unsupported = path.all;
  for (const Benchmark* benchmark : selection.benchmarks) {
    request.tasks.push_back({benchmark, request.settings});
  }
  if (is_burn) {
    apply_burn_defaults(request, machine);
  }
  if (!selection.note.empty()) {
    console::note(selection.note);
  }
  return run(request, machine, workers);
}

/// Returns no benchmark for a path that needs one more word.
Benchmarks benchmarks_run_by(const Path& path, const Settings& settings, const Catalogue& catalogue,
                             Machine& machine) {
  try {
    const console::StdoutDiversion diversion;
    return path.all ? Benchmarks{} : select(catalogue, path, settings, machine).benchmarks;
  } catch (const UsageError&) {
    return {};
  }
}

/// Refuses a first word such as `plot`, which is valid only after another word.
void refuse_second_word(const std::string& word) {
  for (const Command& command : other_commands()) {
    if (command.path.ends_with(" " + lower(word))) {
      throw UsageError("`gbench` has no command '{}'; did you mean `gbench {}`?", word,
                       command.path);
    }
  }
}

/// `gbench help WORDS` is `gbench WORDS --help`.
Names with_help_as_option(Names command_line) {
  if (command_line.size() > 1 && command_line[1] == "help") {
    std::erase(command_line, "help");
    command_line.emplace_back("--help");
  }
  return command_line;
}

int dispatch(const Names& command_line, const Catalogue& catalogue, Machine& machine,
             Workers& workers) {
  const Names words(command_line.begin() + 1, command_line.end());
  Names names;
  for (const auto& [name, summary] : command_summaries()) {
    names.push_back(name);
  }
  const auto starts_command = [&](const Names& rest) {
    return !rest.empty() && std::ranges::count(names, rest.front()) > 0;
  };
  if (starts_command(words)) {
    return run_other_command(words, command_line, catalogue, machine, workers);
  }

  // The options that may come before the path are parsed first, to find the path among them.
  const Parameters common = common_parameters();
  const Arguments arguments = parse_arguments(words, common);
  if (is_typed(arguments, options::version)) {
    Sink().write(fmt::format("gbench {}\n", version()));
    return exit_code::success;
  }
  if (starts_command(arguments.rest)) {
    return run_other_command(arguments.rest, command_line, catalogue, machine, workers);
  }
  if (!arguments.rest.empty()) {
    refuse_second_word(arguments.rest.front());
  }

  const Path path = read_path(catalogue, arguments.rest, names);
  if (words.empty() || is_typed(arguments, options::help)) {
    Sink().write(path.words.empty()
                     ? main_help(catalogue)
                     : path_help(catalogue, path.words,
                                 benchmarks_run_by(path, arguments.settings, catalogue, machine)));
    return exit_code::success;
  }
  if (path.words.empty() && !arguments.rest.empty()) {
    refuse_word(arguments.rest.front(), "gbench", common, benchmarks_below(catalogue, {}));
  }
  if (path.words.empty()) {
    throw UsageError("no benchmark is named; `gbench list` shows them");
  }
  return run_benchmarks(path, arguments.settings, command_line, catalogue, machine, workers);
}

int dispatch_and_report(const Names& command_line, const Catalogue& catalogue, Machine& machine) {
  try {
    const KnownBenchmarks benchmarks{catalogue.benchmarks, benchmark_from_file};
    if (command_line.size() == 3 && command_line[1] == worker_argument) {
      return run_as_worker(command_line, benchmarks, machine);
    }
    Workers workers(command_line.front(), benchmarks, machine);
    const int code = dispatch(with_help_as_option(command_line), catalogue, machine, workers);
    throw_if_interrupted();
    return code;
  } catch (const Interrupted&) {
    return report_interruption();
  } catch (const std::bad_alloc&) {
    console::error("out of host memory");
    return exit_code::failure;
  } catch (const UsageError& error) {
    console::error(error.what());
    return exit_code::usage;
  } catch (const std::exception& error) {
    console::error(error.what());
    return exit_code::failure;
  }
}

} // namespace

int run_command_line(const Names& command_line, const Catalogue& catalogue, Machine& machine) {
  console::reserve_standard_streams();
  const int code = dispatch_and_report(command_line, catalogue, machine);
  if (Worker::has_abandoned_thread()) {
    // Destructors would wait for the kernel, or free what it still uses.
    std::_Exit(code);
  }
  return code;
}

} // namespace gbench
