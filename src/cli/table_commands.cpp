// analyze print and analyze merge.

#include "analyze/frame_output.hpp"
#include "analyze/meaning.hpp"
#include "analyze/merge.hpp"
#include "analyze/whole_files.hpp"
#include "base/text.hpp"
#include "cli/analysis.hpp"
#include "cli/printed_tables.hpp"
#include "cli/run_options.hpp"
#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench {
namespace {

using namespace analyze;

const Flag common{{.name = "common",
                   .role = Role::run,
                   .help = "Show the columns that are constant, in place of those that vary",
                   .letter = 'c',
                   .negation = "non-common"}};

const Flag unstack{{.name = "unstack",
                    .role = Role::run,
                    .help = "Give each value of the last group a column",
                    .letter = 'u',
                    .negation = "dont-unstack"}};

const Text selection{{.name = "select",
                      .role = Role::run,
                      .help = "Show this column; repeatable",
                      .when_unset = "every column that varies",
                      .repeatable = true,
                      .letter = 's',
                      .placeholder = "COLUMN"}};

const Flag sorted{
    {.name = "sort", .role = Role::run, .help = "Sort by the first column of values"}};

const Flag force{{.name = "force", .role = Role::run, .help = "Replace OUT if it exists"}};

Arrangement checked_arrangement(const Invocation& call) {
  Arrangement how = arrangement_of(call, selection);
  how.unstack = call.is_on(unstack);
  how.sort = call.is_on(sorted);
  const bool groups = how.pools();
  if (call.is_on(common) && (groups || how.sort)) {
    throw UsageError("--common lists the constant columns, which leaves nothing to group or sort");
  }
  if (!groups && (how.unstack || call.options.has(options::aggregation))) {
    throw UsageError("--{} acts on groups; add --group or --auto-group",
                     how.unstack ? unstack.name : options::aggregation.name);
  }
  return how;
}

int print(const Invocation& call) {
  const Arrangement how = checked_arrangement(call);
  const Names files = result_files(call.operands);
  const std::vector<Destination> destinations = table_destinations(call, files);
  Glossary glossary = glossary_of(call.catalogue);
  ResultSet results = read_results(files, glossary);
  const bool has_added_file = add_file_names(results);
  auto& [frame, sources] = results;
  apply_filter(frame, call);
  // `file` is there for the asking, and is otherwise shown only beside the rows of several files.
  const auto names_file = [](const Names& names) {
    return std::ranges::count(names, column::file, lower) > 0;
  };
  if (has_added_file && !names_file(how.groups) && !names_file(how.selection) &&
      (files.size() == 1 || how.pools() || call.is_on(common))) {
    frame.columns.pop_back();
  }
  if (how.pools() || how.sort || !how.selection.empty()) {
    unify_bandwidth_units(frame);
  }
  // Tables for people are arranged apart, since their units differ from those of the files.
  const bool has_tables =
      !call.is_on(common) && std::ranges::any_of(destinations, is_for_people, &Destination::format);
  Arranged result;
  if (call.is_on(common)) {
    result.frame = common_values(frame, how.selection);
  } else if (!std::ranges::all_of(destinations, is_for_people, &Destination::format)) {
    result = arrange(has_tables ? Frame(frame) : std::exchange(frame, {}), how);
  }
  // The headers that pandas writes, for the scripts that read sbench-analyze's files.
  Names header;
  std::ranges::transform(result.frame.columns, std::back_inserter(header), &Series::name);
  if (call.is_on(common)) {
    header = {"", "0"};
  } else if (!header.empty() && header[0] == column::row && sources.front().has_unnamed_index) {
    header.front().clear();
  }
  write_to(destinations, [&](const Destination& destination, Sink& sink) {
    const Format format = destination.format;
    if (format == Format::csv) {
      write_csv(result.frame, sink, header);
    } else if (format == Format::json) {
      write_json(result.frame, sink, {});
    } else if (has_tables) {
      print_tables(frame, how, glossary, *page_for(format, sink));
    } else {
      page_for(format, sink)->grid(grid_of(result.frame));
    }
  });
  return exit_code::success;
}

int merge(const Invocation& call) {
  const std::string& out = call.operands.back();
  const Destination destination{known_format(out).value_or(Format::csv), out == "-" ? "" : out};
  if (destination.format == Format::markdown) {
    throw UsageError("{}: a merged file is CSV or JSON; `analyze print -o` writes Markdown", out);
  }
  if (out != "-") {
    check_output(out, {});
    if (fs::is_regular_file(out) && !call.is_on(force)) {
      throw UsageError("{} exists, and the last name is the file to write; add --force to replace "
                       "it, or name a new file last",
                       out);
    }
  }
  const Names files = result_files({call.operands.begin(), call.operands.end() - 1});
  Glossary glossary = glossary_of(call.catalogue);
  write_merged(read_results(files, glossary), glossary, destination);
  return exit_code::success;
}

} // namespace

Command print_command() {
  return {.path = "analyze print",
          .operands = "FILE...",
          .summary = "Filter, group and pivot results",
          .example =
              "results.csv -f 'array-size == 2**28' -g vector-size -g block-size -u -s bandwidth",
          .parameters = {&options::filter, &common, &options::group, &options::auto_group,
                         &options::aggregation, &unstack, &selection, &sorted,
                         &options::table_output, &options::table_format, &options::quiet},
          .run = print};
}

Command merge_command() {
  return {.path = "analyze merge",
          .operands = "IN... OUT",
          .summary = "Join result files into one CSV or JSON file, with the union of their columns",
          .example = "node1.csv node2.json all.csv",
          .parameters = {&force, &options::quiet},
          .run = merge};
}

} // namespace gbench
