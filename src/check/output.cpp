#include "check/output.hpp"

#include "analyze/frame_output.hpp"
#include "base/text.hpp"
#include "results/csv.hpp"
#include "results/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gbench::check {
namespace {

std::string name_of(Grade grade) {
  return std::array{"NOT TESTED", "PASS", "WARN", "FAIL"}.at(static_cast<std::size_t>(grade));
}

Style style_of(Grade grade) {
  return std::array{Style::faint, Style::good, Style::doubtful, Style::bad}.at(
      static_cast<std::size_t>(grade));
}

std::string device_label(const Verdict& verdict) {
  if (verdict.device.starts_with("cpu")) {
    return verdict.device == "cpu" ? "CPU" : "NUMA " + verdict.device.substr(4);
  }
  return verdict.device.empty() ? "node" : "GPU " + verdict.device;
}

/// The value and the limit get the same unit.
std::string figure_text(double number, const Verdict& verdict) {
  if (std::isnan(number)) {
    return "-";
  }
  Rate rate{number, verdict.unit};
  rate = reaches_trillions({verdict.value, verdict.unit}) ? in_trillions(rate) : rate;
  const bool is_whole = rate.number == std::floor(rate.number) || rate.number >= 1000;
  const std::string digits = is_whole
                                 ? fmt::format("{:.0f}", rate.number)
                                 : fmt::format("{:.{}f}", rate.number, rate.number < 10 ? 2 : 1);
  if (number == 1 && (rate.unit == "links" || rate.unit == "errors" || rate.unit == "GPUs")) {
    rate.unit.pop_back();
  }
  return digits + (rate.unit.empty() || rate.unit.starts_with('%') ? "" : " ") + rate.unit;
}

/// Counts the tests of one node, or else the nodes.
void print_totals(const std::vector<NodeVerdicts>& nodes, Page& page) {
  std::vector<Grade> grades;
  if (nodes.size() == 1) {
    std::ranges::transform(nodes.front().verdicts, std::back_inserter(grades), &Verdict::grade);
  } else {
    std::ranges::transform(nodes, std::back_inserter(grades), worst_grade);
  }
  Names counts;
  for (const Grade grade : {Grade::fail, Grade::warn, Grade::pass, Grade::not_tested}) {
    if (const auto count = std::ranges::count(grades, grade); count > 0) {
      counts.push_back(fmt::format("{} {}", count, name_of(grade)));
    }
  }
  const Grade worst = std::ranges::max(grades);
  page.paragraph(nodes.size() == 1 ? fmt::format("{}: {}. Its {} tests: {}", nodes.front().host,
                                                 name_of(worst), grades.size(), join(counts, ", "))
                                   : fmt::format("{} nodes: {}", nodes.size(), join(counts, ", ")),
                 style_of(worst));
}

void print_table(const std::vector<NodeVerdicts>& nodes, const std::string& title, Page& page) {
  const bool has_hosts = nodes.size() > 1;
  // The lists below the table give the reason for each failure and warning.
  std::vector<Grid::Heading> headings{{.title = "host", .is_key = true},
                                      {.title = "device", .is_key = true},
                                      {.title = "test", .is_key = true},
                                      {"verdict"},
                                      {"value", true, 1},
                                      {"limit", true, 2},
                                      {"basis", false, 3}};
  headings.erase(headings.begin(), headings.begin() + (has_hosts ? 0 : 1));
  std::map<Grade, Names> findings;
  std::vector<Grid::Line> lines;
  for (const NodeVerdicts& node : nodes) {
    for (const Verdict& verdict : node.verdicts) {
      Names cells{node.host,
                  device_label(verdict),
                  verdict.test,
                  name_of(verdict.grade),
                  figure_text(verdict.value, verdict),
                  figure_text(verdict.limit, verdict),
                  verdict.basis};
      findings[verdict.grade].push_back(fmt::format("{}{}, {}: {}",
                                                    has_hosts ? node.host + ", " : "", cells[1],
                                                    verdict.test, verdict.advice));
      cells.erase(cells.begin(), cells.begin() + (has_hosts ? 0 : 1));
      lines.push_back({std::move(cells), style_of(verdict.grade), has_hosts ? 3U : 2U});
    }
  }
  page.title(title);
  page.grid(grid_of(headings, std::move(lines)));
  for (const auto& [grade, caption] :
       {std::pair{Grade::fail, "Failures"}, {Grade::warn, "Warnings"}}) {
    if (findings.contains(grade)) {
      page.list(caption, findings.at(grade), style_of(grade));
    }
  }
  print_totals(nodes, page);
}

} // namespace

const Schema& verdict_columns() {
  static const Schema columns{{column::host, Kind::label},
                              {column::device, Kind::label},
                              {"test", Kind::label},
                              {"verdict"},
                              {.name = "value", .numeric = true},
                              {.name = "limit", .numeric = true},
                              {"unit"},
                              {"basis"},
                              {"advice"}};
  return columns;
}

std::vector<Row> verdict_rows(const NodeVerdicts& node) {
  std::vector<Row> rows;
  for (const Verdict& verdict : node.verdicts) {
    rows.emplace_back().set({{column::host, node.host},
                             {column::device, verdict.device},
                             {"test", verdict.test},
                             {"verdict", name_of(verdict.grade)},
                             {"value", verdict.value},
                             {"limit", verdict.limit},
                             {"unit", verdict.unit},
                             {"basis", verdict.basis},
                             {"advice", verdict.advice}});
  }
  return rows;
}

void write_verdicts(const std::vector<NodeVerdicts>& nodes, const std::string& title, Format format,
                    Sink& sink) {
  if (format == Format::table || format == Format::markdown) {
    print_table(nodes, title, *analyze::page_for(format, sink));
    return;
  }
  const std::unique_ptr<Writer> writer = format == Format::csv
                                             ? make_csv_writer(sink, verdict_columns())
                                             : make_json_writer(sink, verdict_columns(), {});
  for (const NodeVerdicts& node : nodes) {
    for (const Row& row : verdict_rows(node)) {
      writer->add(row);
    }
  }
  writer->finish();
}

} // namespace gbench::check
