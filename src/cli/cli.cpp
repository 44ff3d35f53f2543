#include "cli/cli.hpp"

#include "base/console.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/help.hpp"
#include "cli/run_options.hpp"
#include "cli/tree.hpp"
#include "gbench/errors.hpp"
#include "measure/sampling.hpp"
#include "run/version.hpp"

#include <algorithm>

namespace gbench {
namespace {

const Flag show_version{{.name = "version", .role = Role::run}};

/// Each name once.
Parameters merge(const std::vector<Parameters>& lists) {
  Parameters merged;
  for (const Parameters& list : lists) {
    for (const Parameter* parameter : list) {
      if (std::ranges::count(merged, parameter->name, &Parameter::name) == 0) {
        merged.push_back(parameter);
      }
    }
  }
  return merged;
}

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

/// For a word that the command has no use for. `relatives` may know it as an option.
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

void run_other_command(const Command& command, const Names& words, const Catalogue& catalogue,
                       Machine& machine) {
  const Arguments arguments = parse_arguments(words, command.parameters);
  if (is_typed(arguments, options::help)) {
    Sink().write(command_help(command.usage, command.summary, command.parameters));
    return;
  }
  Names rest = arguments.rest;
  rest.erase(std::ranges::find(rest, command.name));
  const std::size_t expected = command.actions.empty() ? 0 : 1;
  if (rest.size() > expected) {
    refuse_word(rest[expected], "gbench " + command.name, command.parameters, {});
  }
  if (expected == 1 && (rest.empty() || std::ranges::count(command.actions, rest.front()) == 0)) {
    throw UsageError("`gbench {}` needs one of: {}", command.name, join(command.actions, ", "));
  }
  const Settings settings = without_repeats(arguments.settings, command.parameters);
  command.run({catalogue, machine, rest, read_run_options(settings, command.parameters)});
}

int run_benchmarks(const Path& path, const Settings& common, const Names& command_line,
                   const Catalogue& catalogue, Machine& machine) {
  const Selection selection = select(catalogue, path, common, machine);
  std::vector<Parameters> lists{run_parameters()};
  for (const Benchmark* benchmark : selection.benchmarks) {
    lists.push_back(parameters_of(*benchmark));
  }
  Parameters parameters = merge(lists);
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
                single ? selection.benchmarks.front()->path : join(path.words, " ") + " all",
                parameters, benchmarks_below(catalogue, {path.words.front()}));
  }
  Request request =
      make_request(without_repeats(takes_axes ? with_axes_translated(arguments.settings, parameters)
                                              : arguments.settings,
                                   parameters),
                   command_line);
  request.benchmarks = selection.benchmarks;
  if (!selection.note.empty()) {
    console::note(selection.note);
  }
  return run(request, machine);
}

int dispatch(const Names& command_line, const Catalogue& catalogue, Machine& machine) {
  // The options that may come before the path are parsed first, to find the path among them.
  const Names words(command_line.begin() + 1, command_line.end());
  const Parameters common = merge({run_parameters(),
                                   device_parameters(DeviceKind::cpu),
                                   device_parameters(DeviceKind::gpu),
                                   measuring_parameters(),
                                   {&show_version}});
  const Arguments arguments = parse_arguments(words, common);
  if (is_typed(arguments, show_version)) {
    Sink().write(fmt::format("gbench {}\n", version()));
    return exit_code::success;
  }
  std::vector<HelpEntry> entries;
  Names names;
  for (const Command& command : other_commands()) {
    if (!arguments.rest.empty() && arguments.rest.front() == command.name) {
      run_other_command(command, words, catalogue, machine);
      return exit_code::success;
    }
    entries.push_back({command.name, command.summary});
    names.push_back(command.name);
  }

  const Path path = read_path(catalogue, arguments.rest, names);
  if (words.empty() || is_typed(arguments, options::help)) {
    Sink().write(path.words.empty() ? main_help(catalogue, entries)
                                    : path_help(catalogue, path.words));
    return exit_code::success;
  }
  if (path.words.empty() && !arguments.rest.empty()) {
    refuse_word(arguments.rest.front(), "gbench", common, benchmarks_below(catalogue, {}));
  }
  if (path.words.empty()) {
    throw UsageError("no benchmark is named; `gbench list` shows them");
  }
  return run_benchmarks(path, arguments.settings, command_line, catalogue, machine);
}

} // namespace

int run_command_line(const Names& command_line, const Catalogue& catalogue, Machine& machine) {
  console::reserve_standard_streams();
  defer_signals();
  try {
    const int code = dispatch(command_line, catalogue, machine);
    throw_if_interrupted();
    return code;
  } catch (const Interrupted& interruption) {
    console::note(
        fmt::format("stopped by a signal ({}); the rows so far are saved", interruption.what()));
    return exit_code::signal_base + interruption.signal();
  } catch (const UsageError& error) {
    console::error(error.what());
    return exit_code::usage;
  } catch (const std::exception& error) {
    console::error(error.what());
    return exit_code::failure;
  }
}

} // namespace gbench
