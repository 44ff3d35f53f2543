#include "cli/destinations.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "cli/arguments.hpp"
#include "cli/run_options.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <set>
#include <unistd.h>

namespace gbench {
namespace {

Text nvbench_output(const std::string& name, const std::string& format, Names aliases = {}) {
  return Text{{.name = name,
               .role = Role::run,
               .help = fmt::format("Write nvbench's {} to a file, or to stdout", format),
               .repeatable = true,
               .aliases = std::move(aliases),
               .placeholder = "FILE"}};
}

/// nvbench's options also take stdout for a file.
Destination destination_of(const Parameter& option, const std::string& pattern) {
  static const std::map<const Parameter*, Format> fixed{
      {&options::nvbench_json, Format::nvbench_json},
      {&options::nvbench_markdown, Format::nvbench_markdown},
      {&options::nvbench_csv, Format::nvbench_csv}};
  if (pattern.empty()) {
    throw UsageError("--{}: the file name is empty", option.name);
  }
  if (&option != &options::output && (pattern == "stdout" || pattern == "-")) {
    return {fixed.at(&option)};
  }
  const fs::path path = expand_file_name(pattern);
  const Format format = &option == &options::output ? format_of_file(path) : fixed.at(&option);
  check_writable(path);
  return {format, path};
}

std::vector<Destination> named_destinations(const Settings& settings) {
  std::vector<Destination> destinations;
  std::set<std::string> seen;
  for (const Parameter* option : Parameters{&options::output, &options::nvbench_json,
                                            &options::nvbench_markdown, &options::nvbench_csv}) {
    const Setting* setting = find_setting(settings, *option);
    for (const std::string& pattern : setting != nullptr ? setting->words : Names{}) {
      const fs::path& path = destinations.emplace_back(destination_of(*option, pattern)).path;
      if (!seen.insert(path.empty() ? "" : file_identity(path)).second) {
        throw UsageError("--{} {}: that destination is named twice", option->name, pattern);
      }
    }
  }
  return destinations;
}

} // namespace

const Text options::output{
    {.name = "output",
     .role = Role::run,
     .help = "Write a .csv, .json or .md file; repeatable. {host}, {rank} and {date} expand",
     .repeatable = true,
     .letter = 'o',
     .placeholder = "FILE"}};

const Text options::nvbench_json = nvbench_output("json", "JSON");
const Text options::nvbench_markdown = nvbench_output("md", "Markdown", {"markdown"});
const Text options::nvbench_csv = nvbench_output("csv", "CSV");

void choose_columns(Request& request, const Point& run) {
  Destination& out = *std::ranges::find(request.destinations, fs::path(), &Destination::path);
  if (out.format != Format::table && out.format != Format::csv && out.format != Format::markdown) {
    run.refuse(options::columns, "it shapes a table or CSV, and stdout has another format");
  }
  for (const std::string& name : split(run[options::columns], ',')) {
    if (trim(name).empty()) {
      run.refuse(options::columns, "a name is empty; write them as name,time,bandwidth");
    }
    out.columns.emplace_back(trim(name));
  }
}

void choose_destinations(Request& request, const Point& run) {
  request.destinations = named_destinations(request.settings);
  const auto is_file = [](const Destination& destination) { return !destination.path.empty(); };
  const bool has_files = std::ranges::any_of(request.destinations, is_file);
  if (std::ranges::all_of(request.destinations, is_file)) {
    const bool wants_table = has_files || run.has(options::report) || isatty(STDOUT_FILENO) != 0;
    request.destinations.push_back(
        {format_named(run.value_or(options::format, wants_table ? "table" : "csv"))});
  } else {
    run.refuse(options::format, "another option already writes to stdout");
  }
  const auto writes = [&](Format format) {
    return std::ranges::count(request.destinations, format, &Destination::format) > 0;
  };
  if (!writes(Format::table) && !writes(Format::markdown)) {
    run.refuse(options::report, "it shapes the table, and there is none; add --format table");
  }
  if (request.keep_samples && !writes(Format::json)) {
    run.refuse(options::keep_samples, "only JSON holds samples; add -o FILE.json or --format json");
  }
  // Adding --list-points to a command must not cost its earlier results.
  if (request.mode != Mode::measure && has_files) {
    console::note("nothing is measured, so the output files are left as they are");
    std::erase_if(request.destinations, is_file);
  }
  for (const Destination& destination : request.destinations) {
    if (is_file_of_stdout(destination.path)) {
      throw UsageError("{} is also where stdout goes, so the two would garble each other; send "
                       "stdout elsewhere",
                       destination.path.string());
    }
    check_not_in_use(destination.path);
    request.earlier_bytes[destination.path] = bytes_in(destination.path);
  }
  if (request.mode != Mode::measure && request.destinations.back().format >= Format::nvbench_csv) {
    throw UsageError(
        "nvbench's formats hold measurements, and this run makes none; choose another");
  }
}

} // namespace gbench
