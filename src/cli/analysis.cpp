#include "cli/analysis.hpp"

#include "analyze/query/filter.hpp"
#include "base/console.hpp"
#include "base/text.hpp"
#include "check/columns.hpp"
#include "cli/run_options.hpp"
#include "gbench/errors.hpp"
#include "run/schema.hpp"
#include "run/tuner.hpp"
#include "sweep/scalar.hpp"

#include <algorithm>
#include <cmath>
#include <unistd.h>

namespace gbench {

const Text options::filter{
    {.name = "filter",
     .role = Role::run,
     .help = "Only the rows that meet a condition, written as for pandas' query: "
             "'array-size >= 2**20 and name in [\"copy\", \"triad\"]'",
     .letter = 'f',
     .placeholder = "CONDITION"}};

const Text options::group{{.name = "group",
                           .role = Role::run,
                           .help = "Pool the rows that agree in this column; repeatable",
                           .repeatable = true,
                           .letter = 'g',
                           .placeholder = "COLUMN"}};

const Flag options::auto_group{{.name = "auto-group",
                                .role = Role::run,
                                .help = "Group by every parameter that varies, before any --group",
                                .letter = 'a'}};

const Text options::aggregation{
    {.name = "aggregation",
     .role = Role::run,
     .help = "How a group's values become one",
     .when_unset = "median",
     .choices = {{"median"}, {"mean"}, {"min"}, {"max"}, {"std"}, {"count"}, {"sum"}}}};

const Text options::table_output{
    {.name = "output",
     .role = Role::run,
     .help = "Also write a .json or .md file, or CSV under any other name; repeatable",
     .repeatable = true,
     .letter = 'o',
     .placeholder = "FILE"}};

const Text options::table_format{{.name = "format",
                                  .role = Role::run,
                                  .help = "The format of stdout",
                                  .when_unset = "table on a terminal or with -o, else csv",
                                  .choices = {{"table"}, {"csv"}, {"json"}, {"markdown", {"md"}}}}};

analyze::Glossary glossary_of(const Catalogue& catalogue) {
  analyze::Glossary glossary;
  for (const Benchmark& benchmark : catalogue.benchmarks) {
    Schema columns = possible_columns(benchmark);
    add_tuning_columns(columns);
    glossary.add(benchmark, columns);
  }
  for (const Column& column : check::check_columns()) {
    glossary.add_term(column);
  }
  return glossary;
}

void apply_filter(analyze::Frame& frame, const Invocation& call) {
  if (frame.size == 0) {
    console::note("there are no rows");
  }
  const analyze::Rows rows = matching_rows(frame, call.options.value_or(options::filter, ""));
  if (rows.empty() && frame.size > 0) {
    console::note(fmt::format("none of the {} rows meets the filter", frame.size));
  }
  if (rows.size() < frame.size) {
    frame.keep(rows);
  }
}

analyze::Arrangement arrangement_of(const Invocation& call, const Text& selection) {
  const Names& names = analyze::aggregation_names;
  const auto place =
      std::ranges::find(names, call.options.value_or(options::aggregation, "median"));
  return {.groups = call.all(options::group),
          .auto_group = call.is_on(options::auto_group),
          .aggregation = static_cast<analyze::Aggregation>(place - names.begin()),
          .selection = call.all(selection)};
}

double fraction_of(const Invocation& call, const Text& option) {
  std::string_view text = trim(call.options[option]);
  text.remove_suffix(text.ends_with('%') ? 1 : 0);
  return for_option(option, [&] {
    if (const double percent = parse_real(text); percent >= 0 && std::isfinite(percent)) {
      return percent / 100;
    }
    throw UsageError("the least allowed is 0");
  });
}

void check_output(const fs::path& path, const Names& inputs) {
  if (path.empty()) {
    throw UsageError("--output: the file name is empty");
  }
  std::error_code is_new;
  if (std::ranges::any_of(inputs,
                          [&](const auto& input) { return fs::equivalent(input, path, is_new); })) {
    throw UsageError("{} is an input, and would be overwritten; write to another file",
                     path.string());
  }
  check_writable(path);
}

bool is_html_file(const fs::path& path) {
  const std::string extension = lower(path.extension().string());
  return extension == ".html" || extension == ".htm";
}

std::vector<Destination> table_destinations(const Invocation& call, const Names& inputs) {
  std::vector<Destination> destinations;
  for (const std::string& name : call.all(options::table_output)) {
    if (name == "-") {
      call.options.refuse(options::table_format, "-o - already writes CSV to stdout");
    } else {
      check_output(name, inputs);
      destinations.push_back({known_format(name).value_or(Format::csv), name});
    }
  }
  const bool for_people = std::ranges::count(call.all(options::table_output), "-") == 0 &&
                          (!destinations.empty() || isatty(STDOUT_FILENO) != 0);
  destinations.push_back(
      {format_named(call.options.value_or(options::table_format, for_people ? "table" : "csv"))});
  return destinations;
}

} // namespace gbench
