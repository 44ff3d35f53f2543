// analyze outliers and analyze report.

#include "analyze/frame_output.hpp"
#include "analyze/meaning.hpp"
#include "analyze/outliers.hpp"
#include "analyze/report/report.hpp"
#include "analyze/whole_files.hpp"
#include "base/console.hpp"
#include "base/text.hpp"
#include "cli/analysis.hpp"
#include "cli/run_options.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <unistd.h>

namespace gbench {
namespace {

using namespace analyze;

const Text least_slowdown{
    {.name = "threshold",
     .role = Role::run,
     .help = "A device is slow only beyond this, and beyond the fleet's own spread",
     .fallback = "5",
     .placeholder = "PERCENT"}};

const Text page_output{{.name = "output",
                        .role = Role::run,
                        .help = "The .html file to write",
                        .when_unset = "stdout, unless that is a terminal",
                        .letter = 'o',
                        .placeholder = "FILE"}};

const Text title{{.name = "title",
                  .role = Role::run,
                  .help = "The page's heading",
                  .when_unset = "gbench report",
                  .letter = 't',
                  .placeholder = "TEXT"}};

void write_findings(const Fleet& fleet, const std::string& verdict, double threshold, Format format,
                    Sink& sink) {
  if (format == Format::csv) {
    Frame table = fleet.findings;
    if (!fleet.warnings.empty()) {
      table.set(fleet.warnings_of_findings);
    }
    write_csv(table, sink);
  } else if (format == Format::json) {
    Context context{{"/devices", static_cast<std::int64_t>(fleet.devices)},
                    {"/threshold", threshold}};
    if (!fleet.warnings.empty()) {
      context.emplace_back("/warnings", fleet.warnings);
    }
    write_json(fleet.findings, sink, context);
  } else {
    const std::unique_ptr<Page> page = page_for(format, sink);
    if (fleet.outliers > 0) {
      Grid grid = grid_of(fleet.findings);
      for (Grid::Heading& heading : grid.headings) {
        heading.rank =
            heading.title == column::device_address || heading.title == column::device_name ? 1 : 0;
      }
      grid.headings.back().trails = true;
      page->grid(grid);
    }
    if (!fleet.warnings.empty()) {
      page->list("Warnings", fleet.warnings, Style::doubtful);
    }
    page->paragraph(verdict, fleet.outliers > 0 ? Style::bad : Style::good);
  }
}

int outliers(const Invocation& call) {
  const double least = fraction_of(call, least_slowdown);
  Names files = result_files(call.operands);
  const std::vector<Destination> destinations = table_destinations(call, files);
  // A node that died at the start leaves nothing, or only a header. That is a finding, not an
  // error.
  const auto empty = std::ranges::stable_partition(files, [](const std::string& file) {
    std::error_code reported_on_reading;
    return !fs::is_regular_file(file, reported_on_reading) || fs::file_size(file) > 0;
  });
  Names empty_files(empty.begin(), empty.end());
  files.erase(empty.begin(), empty.end());
  Glossary glossary = glossary_of(call.catalogue);
  ResultSet results = read_results(files, glossary);
  add_file_columns(results);
  auto& [frame, sources] = results;
  for (const Source& source : sources) {
    if (source.first_row == source.end_row && !source.is_idle_shard) {
      empty_files.push_back(source.name);
    }
  }
  if (frame.size > 0 && frame.find(column::time) == nullptr) {
    throw FileError("{} has no times to compare", files.front());
  }
  apply_filter(frame, call);
  standardize(frame);
  scale_to_equal_work(frame, glossary);
  const Fleet fleet = find_outliers(std::move(frame), sources, empty_files, glossary, least);
  const std::string verdict =
      fmt::format("{} of {} devices stand{} out", fleet.outliers, fleet.devices,
                  fleet.outliers == 1 ? "s" : "") +
      (fleet.uncompared_devices > 0
           ? fmt::format("; {} had no other device of their model to compare with",
                         fleet.uncompared_devices)
           : "");
  write_to(destinations, [&](const Destination& destination, Sink& sink) {
    write_findings(fleet, verdict, least, destination.format, sink);
  });
  if (const Format format = destinations.back().format;
      format == Format::csv || format == Format::json) {
    for (const std::string& warning : fleet.warnings) {
      console::note("warning: " + printable(warning));
    }
    console::note(verdict);
  }
  if (fleet.devices == 0) {
    throw Error("there is no device to judge");
  }
  return fleet.outliers > 0 ? exit_code::finding : exit_code::success;
}

int write_report(const Invocation& call) {
  const Names files = result_files(call.operands);
  const std::string out = call.options.value_or(page_output, "-");
  if (out != "-") {
    if (!is_html_file(out)) {
      call.options.refuse(page_output, "the name must end in .html");
    }
    check_output(out, files);
  } else if (!call.options.has(page_output) && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("name the page to write, as in -o report.html");
  }
  Glossary glossary = glossary_of(call.catalogue);
  ResultSet results = read_results(files, glossary);
  add_file_columns(results);
  auto& [frame, sources] = results;
  apply_filter(frame, call);
  standardize(frame);
  const std::string page =
      html_report(frame, sources, glossary, call.options.value_or(title, "gbench report"));
  write_to(fs::path(out == "-" ? "" : out), page);
  return exit_code::success;
}

} // namespace

Command outliers_command() {
  return {
      .path = "analyze outliers",
      .operands = "FILE...",
      .summary =
          "Name the devices that are slower than others of their model, or whose rows are failed, "
          "wrong or missing",
      .example = "results/ --threshold 3",
      .parameters = {&least_slowdown, &options::filter, &options::table_output,
                     &options::table_format, &options::quiet},
      .run = outliers};
}

Command report_command() {
  return {.path = "analyze report",
          .operands = "FILE...",
          .summary = "Write one self-contained page with a summary and charts",
          .example = "suite.json -o report.html",
          .parameters = {&page_output, &title, &options::filter, &options::quiet},
          .run = write_report};
}

} // namespace gbench
