#include "cli/run_options.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "cli/destinations.hpp"
#include "cli/earlier_run.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "measure/sampling.hpp"
#include "sweep/scalar.hpp"

#include <algorithm>

namespace gbench {

const Flag options::help{
    {.name = "help", .role = Role::run, .help = "Show this help", .letter = 'h'}};

const Flag options::version{{.name = "version", .role = Role::run, .help = "Print the version"}};

const Text options::format{{.name = "format",
                            .role = Role::run,
                            .help = "The format of stdout",
                            .when_unset = "table on a terminal or with -o or -r, else csv",
                            .choices = {{"table"},
                                        {"csv"},
                                        {"json"},
                                        {"markdown", {"md"}},
                                        {"nvbench-markdown"},
                                        {"nvbench-json"}}}};

const Text options::report{{.name = "report",
                            .role = Role::run,
                            .help =
                                "The table: medians over the executions, the best tuning of each "
                                "problem, or every row and result",
                            .when_unset = "all-medians",
                            .choices = {{"all-medians"}, {"best-median"}, {"full"}},
                            .letter = 'r'}};

const Text options::columns{
    {.name = "columns",
     .role = Role::run,
     .help = "The columns of stdout's table or CSV, in this order. Files keep all of them",
     .placeholder = "NAME,..."}};

const Flag options::quiet{
    {.name = "quiet", .role = Role::run, .help = "No progress or notes on stderr"}};

const Flag options::keep_samples{
    {.name = "keep-samples", .role = Role::run, .help = "JSON output also holds every sample"}};

namespace {

using options::keep_samples;
using options::output;
using options::quiet;
using options::report;

Flag run_flag(std::string name, std::string help, char letter = '\0') {
  return Flag{
      {.name = std::move(name), .role = Role::run, .help = std::move(help), .letter = letter}};
}

const Integer executions{{.name = "executions",
                          .role = Role::run,
                          .help = "Run the sweep this many times, each time in fresh processes",
                          .fallback = "1",
                          .minimum = 1,
                          .maximum = max_points,
                          .letter = 'e'}};

const Text tag{{.name = "tag",
                .role = Role::run,
                .help = "Give every row the column tag-NAME, for a commit or a branch; repeatable",
                .repeatable = true,
                .placeholder = "NAME=VALUE"}};

const Flag skip_invalid = run_flag(
    "skip-invalid-parameters", "An invalid point becomes a skipped row instead of an error", 's');
const Flag skip_failures =
    run_flag("skip-execution-failures", "A failed row does not change the exit code", 'q');
const Flag list_points =
    run_flag("list-points", "List the points and the memory each needs; run nothing");
const Flag compile_only =
    run_flag("compile-only", "Compile the kernels into the cache; run "
                             "nothing. With --gpu-architecture no GPU is needed");
const Flag resume = run_flag(
    "resume", "Keep the rows already in -o FILE.csv, and run only the points that it lacks");
const Flag shard = run_flag("shard", "Under mpirun or srun, divide the points among the ranks");
const Flag together =
    run_flag("together", "With several devices, run each point on all of them at the same time");
const Flag tune = run_flag(
    "tune",
    "Search the unset tuning options for each point, then measure the winner beside the default");

const Real tune_time{{.name = "tune-time",
                      .role = Role::run,
                      .help = "The time that --tune has for each point",
                      .when_unset = "10",
                      .minimum = 0.01,
                      .placeholder = "SECONDS"}};

const Real hang_timeout{
    {.name = "hang-timeout",
     .role = Role::run,
     .help = "A kernel that has not returned after this long is stopped, and its row is failed",
     .when_unset = "60, and 10 more for each GB of the point; none with --profile",
     .minimum = 0.1,
     .placeholder = "SECONDS"}};

/// Readers take a column's name in any letter case.
Results tags_of(const Settings& settings) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  const Setting* setting = find_setting(settings, tag);
  Results tags;
  for (const std::string& word : setting != nullptr ? setting->words : Names{}) {
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (equals == std::string::npos || name.empty() || !std::ranges::all_of(name, is_plain)) {
      throw UsageError("--tag {}: write NAME=VALUE, with a name of letters, digits, - _ and .",
                       word);
    }
    if (std::ranges::any_of(tags, [&](const auto& other) {
          return lower(other.first) == lower(column::tag_prefix + name);
        })) {
      throw UsageError("--tag {}: that name is given twice; keep one", word);
    }
    tags.emplace_back(column::tag_prefix + name, word.substr(equals + 1));
  }
  return tags;
}

Mode mode_of(const Point& run) {
  if (run.value_or(list_points, false) && run.value_or(compile_only, false)) {
    throw UsageError("--list-points and --compile-only exclude each other");
  }
  if (run.value_or(compile_only, false)) {
    return Mode::compile_only;
  }
  return run.value_or(list_points, false) ? Mode::list_points : Mode::measure;
}

void refuse_what_needs_measuring(const Point& run) {
  for (const Parameter* option : Parameters{&tune, &resume, &hang_timeout}) {
    if (run.value(*option) != Value{false}) {
      run.refuse(*option, "it is for measuring, which --list-points and --compile-only do not");
    }
  }
}

/// These options are not refused, since scripts add --compile-only or --list-points to any command.
void note_idle_options(const Request& request) {
  Parameters idle{&executions, &together, &keep_samples};
  if (request.mode == Mode::compile_only) {
    idle.insert(idle.end(), {&options::format, &options::columns, &report, &tag});
  } else {
    idle.push_back(&skip_failures);
  }
  for (const Parameter* option : idle) {
    if (find_setting(request.settings, *option) != nullptr) {
      console::note(fmt::format("nothing is measured, so --{} has no effect", option->name));
    }
  }
}

std::optional<EarlierRun> resumed_run(const Request& request, const Point& run,
                                      const Catalogue& catalogue) {
  const auto is_csv_file = [](const Destination& destination) {
    return destination.format == Format::csv && !destination.path.empty();
  };
  const auto found = std::ranges::find_if(request.destinations, is_csv_file);
  if (found == request.destinations.end()) {
    run.refuse(resume, "it continues a CSV file; add -o FILE.csv");
  }
  if (std::ranges::any_of(
          find_setting(request.settings, output)->words, [&](const std::string& name) {
            return contains(name, "{date}") && expand_file_name(name) == found->path;
          })) {
    run.refuse(resume,
               "a name with {date} is new at each start, so there is never a file to continue");
  }
  if (request.keep_samples) {
    run.refuse(resume, "the CSV holds no samples, so those of its rows would be lost; leave out "
                       "--keep-samples");
  }
  return read_earlier_run(found->path, catalogue);
}

std::optional<Rank> shard_of(const Point& run) {
  const std::optional<Rank> rank = launcher_rank();
  if (!run.value_or(shard, false)) {
    return std::nullopt;
  }
  if (!rank) {
    run.refuse(
        shard,
        "the environment names no rank and number of ranks; start gbench with mpirun or srun");
  } else if (rank->count == 0) {
    run.refuse(shard, "this launcher names the rank, but not the number of ranks; set PMI_SIZE to "
                      "that number");
  }
  return rank;
}

std::optional<double> tuning_seconds_of(const Point& run) {
  if (!run.value_or(tune, false)) {
    run.refuse(tune_time, "it is the time for a search; add --tune");
    return std::nullopt;
  }
  if (run.value_or(together, false)) {
    run.refuse(together, "--tune searches on one device at a time; tune first, and then run the "
                         "command that it prints");
  }
  return run.value_or(tune_time, 10);
}

/// An option on the command line has the last word over the environment.
void apply_verify_variable(Settings& settings) {
  const std::string variable = environment("GBENCH_VERIFY");
  if (!trim(variable).empty() && find_setting(settings, options::verify) == nullptr) {
    try {
      if (!parse_switch(variable)) {
        settings.push_back({options::verify.name, {"false"}});
        console::note(fmt::format("GBENCH_VERIFY={}, so no result is verified", variable));
      }
    } catch (const UsageError& error) {
      throw UsageError("GBENCH_VERIFY: {}", error.what());
    }
  }
}

} // namespace

const Parameters& run_parameters() {
  static const Parameters all{&output,
                              &options::format,
                              &options::columns,
                              &executions,
                              &report,
                              &skip_invalid,
                              &skip_failures,
                              &list_points,
                              &compile_only,
                              &keep_samples,
                              &tune,
                              &tune_time,
                              &resume,
                              &hang_timeout,
                              &together,
                              &tag,
                              &shard,
                              &quiet,
                              &options::nvbench_json,
                              &options::nvbench_markdown,
                              &options::nvbench_csv,
                              &options::help};
  return all;
}

Parameters run_parameters_beside(const Benchmark& benchmark) {
  Parameters parameters = run_parameters();
  std::erase_if(parameters, [&](const Parameter* parameter) {
    return std::ranges::count(benchmark.parameters, parameter->name, &Parameter::name) > 0;
  });
  return parameters;
}

Parameters common_parameters() {
  return each_name_once({run_parameters(),
                         device_parameters(DeviceKind::cpu),
                         device_parameters(DeviceKind::gpu),
                         measuring_parameters(),
                         {&options::version}});
}

Point read_run_options(const Settings& settings, const Parameters& parameters) {
  Point point;
  for (const Parameter* parameter : parameters) {
    const Setting* setting = find_setting(settings, *parameter);
    if (setting != nullptr || !parameter->fallback.empty()) {
      const std::string& word = setting != nullptr ? setting->words.front() : parameter->fallback;
      point.set(*parameter, for_option(*parameter, [&] { return parse_scalar(*parameter, word); }));
    }
  }
  check_bounds(point);
  return point;
}

Format format_named(const std::string& name) {
  static const std::map<std::string, Format> formats{{"table", Format::table},
                                                     {"csv", Format::csv},
                                                     {"json", Format::json},
                                                     {"markdown", Format::markdown},
                                                     {"nvbench-markdown", Format::nvbench_markdown},
                                                     {"nvbench-json", Format::nvbench_json}};
  return formats.at(name);
}

Request make_request(Settings settings, const Names& command_line, const Catalogue& catalogue,
                     bool has_burn) {
  static const std::map<std::string, Report> reports{{"all-medians", Report::all_medians},
                                                     {"best-median", Report::best_median},
                                                     {"full", Report::full}};
  const Point run = read_run_options(settings, run_parameters());
  console::set_quiet(run.value_or(quiet, false));
  if (!has_burn) {
    apply_verify_variable(settings);
  } else if (run.value_or(resume, false)) {
    run.refuse(resume, "a burn that has paused has let the device cool; start it again");
  }
  Request request{.settings = std::move(settings),
                  .mode = mode_of(run),
                  .destinations = {},
                  .report = reports.at(run.value_or(report, "all-medians")),
                  .executions = run[executions],
                  .skip_invalid = run.value_or(skip_invalid, false),
                  .skip_failures = run.value_or(skip_failures, false),
                  .keep_samples = run.value_or(keep_samples, false),
                  .together = run.value_or(together, false) && mode_of(run) == Mode::measure,
                  .command_line = command_line,
                  .shard = shard_of(run),
                  .tuning_seconds = tuning_seconds_of(run)};
  if (request.mode != Mode::measure) {
    refuse_what_needs_measuring(run);
    note_idle_options(request);
  }
  request.tags = tags_of(request.settings);
  if (run.has(hang_timeout)) {
    request.hang_seconds = run[hang_timeout];
  }
  choose_destinations(request, run);
  if (run.has(options::columns)) {
    choose_columns(request, run);
  }
  if (run.value_or(resume, false)) {
    request.resumed = resumed_run(request, run, catalogue);
  }
  return request;
}

} // namespace gbench
