#include "analyze/report/report.hpp"

#include "analyze/meaning.hpp"
#include "analyze/plot/roofline.hpp"
#include "analyze/report/html_page.hpp"
#include "analyze/report/slow_hosts.hpp"
#include "analyze/report/summary.hpp"
#include "analyze/report/svg.hpp"
#include "analyze/warnings.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "results/layout.hpp"

#include <algorithm>
#include <cctype>

namespace gbench::analyze {
namespace {

/// A whole cluster's page names this many devices and files, and counts the rest.
constexpr std::size_t most_listed = 32;

/// Returns the warnings in the files' contexts. One that a file's rows have too is left without the
/// file's name, since it will be shown with their devices.
Names recorded_warnings(const Frame& frame, const std::vector<Source>& sources) {
  std::vector<Rows> rows_of_file(sources.size());
  const Series& files = frame[file_number];
  for (const RowIndex row : frame.all_rows()) {
    rows_of_file[static_cast<std::size_t>(files.number(row))].push_back(row);
  }
  Names warnings;
  std::size_t listed = 0;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    const std::vector<RowWarning> of_rows = warnings_in(frame, rows_of_file[file]);
    for (const auto& [pointer, value] : sources[file].context) {
      if (!contains(pointer, "/warnings/")) {
        continue;
      }
      const std::string text = to_text(value);
      if (std::ranges::any_of(
              of_rows, [&](const RowWarning& own) { return is_same_warning(text, own.text); })) {
        warnings.push_back(text);
      } else if (listed++ < most_listed) {
        warnings.push_back((sources.size() > 1 ? sources[file].name + ": " : "") + text);
      }
    }
  }
  return warnings;
}

void print_devices(const Frame& frame, Page& page) {
  Keys keys = device_keys(frame);
  keys.insert(keys.end(), {&frame["gbench-version"], &frame["sbench-version"]});
  const Rows rows = frame.all_rows();
  std::erase_if(keys, [&](const Series* key) { return !key->has_any(rows); });
  std::vector<Grid::Heading> headings;
  for (const Series* key : keys) {
    headings.push_back({key->name()});
  }
  headings.push_back({"rows", true});
  const std::vector<Rows> devices = group_rows(rows, keys);
  std::vector<Grid::Line> lines;
  for (const Rows& device : std::span(devices).first(std::min(devices.size(), most_listed))) {
    Names& cells = lines.emplace_back().cells;
    for (const Series* key : keys) {
      cells.push_back(display(key->column(), key->at(device.front())));
    }
    cells.push_back(std::to_string(device.size()));
  }
  page.grid(gbench::grid_of(headings, lines));
  if (devices.size() > most_listed) {
    page.paragraph(fmt::format("and {} more devices", devices.size() - most_listed), Style::faint);
  }
}

std::string fact_text(const std::string& name, const Value& value) {
  const double number = to_number(value);
  if (name.ends_with("-bytes") && number > 0) {
    return human_bytes(number);
  }
  if (name.ends_with("-hertz") && number > 0) {
    return fmt::format("{:g} MHz", number / 1e6);
  }
  return name.ends_with("-per-second") && number > 0 ? fmt::format("{:g} GB/s", number / 1e9)
                                                     : to_text(value);
}

/// Returns a line for each object or list of the JSON.
std::vector<Facts> facts_of(const Source& source) {
  std::vector<Facts> facts{{"file", {source.name}}};
  for (const auto& [pointer, value] : source.context) {
    Names path = split(pointer.substr(std::min<std::size_t>(pointer.size(), 1)), '/');
    const std::string name = path.back();
    const bool is_item = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) != 0;
    const bool stands_alone = path.size() == 1;
    path.resize(stands_alone ? 1 : path.size() - 1);
    const std::string label = join(path, " ");
    const std::string text = fact_text(is_item ? path.back() : name, value);
    if (facts.back().label != label) {
      facts.push_back({label, {}});
    }
    Names& items = facts.back().items;
    if (label.ends_with("command-line") && !items.empty()) {
      items.back() += " " + shell_word(text);
    } else {
      items.push_back(is_item || stands_alone ? text : fmt::format("{} {}", name, text));
    }
  }
  std::erase_if(facts, [](const Facts& group) { return group.label.ends_with("warnings"); });
  return facts;
}

/// Beside curves over the size, a case that has only one would be a dot that stretches the axis.
/// The summary has its figure.
Rows without_single_size_cases(const Frame& frame, const Glossary& glossary, Rows rows) {
  const Benchmark* benchmark = glossary.benchmark(frame[column::benchmark].text(rows.front()));
  Keys keys{&frame[column::benchmark], &frame[column::name]};
  for (const Parameter* option :
       benchmark != nullptr ? benchmark->headline.summary_keys : Parameters{}) {
    keys.push_back(&frame[option->name]);
  }
  Rows curves;
  for (const Rows& one_case : group_rows(rows, keys)) {
    if (frame[column::size].distinct(one_case).size() > 2) {
      curves.insert(curves.end(), one_case.begin(), one_case.end());
    }
  }
  std::ranges::sort(curves);
  return curves.empty() ? rows : curves;
}

/// Groups the rows of one family and device that have the same headline.
std::vector<Rows> comparable_rows(const Frame& frame, const Glossary& glossary) {
  std::vector<Rows> groups;
  for (const Rows& rows : group_rows(ok_rows(frame), {&frame[family], &frame[column::device_name],
                                                      &frame[column::backend]})) {
    std::map<std::string, Rows> by_headline;
    for (const RowIndex row : rows) {
      by_headline[glossary.headline(frame[column::benchmark].text(row))].push_back(row);
    }
    for (auto& [headline, own] : by_headline) {
      groups.push_back(without_single_size_cases(frame, glossary, std::move(own)));
    }
  }
  return groups;
}

/// The kernels of one benchmark share a chart. Where each kernel has benchmarks of its own, as a
/// stencil has, it gets a chart of those.
std::vector<Rows> chart_groups(const Frame& frame, const Glossary& glossary) {
  std::vector<Rows> groups;
  for (const Rows& rows : comparable_rows(frame, glossary)) {
    const auto has_several_kernels = [&](const Rows& benchmark) {
      return frame[column::benchmark].has(benchmark.front()) &&
             frame[column::name].varies(benchmark);
    };
    const std::vector<Rows> kernels = group_rows(rows, {&frame[column::name]});
    if (std::ranges::any_of(group_rows(rows, {&frame[column::benchmark]}), has_several_kernels) ||
        kernels.size() == rows.size()) {
      groups.push_back(rows);
    } else {
      groups.insert(groups.end(), kernels.begin(), kernels.end());
    }
  }
  std::ranges::sort(groups, {}, [](const Rows& rows) { return rows.front(); });
  return groups;
}

void print_charts(const Frame& frame, const Glossary& glossary, HtmlPage& page) {
  bool has_title = false;
  for (const Rows& rows : chart_groups(frame, glossary)) {
    try {
      const Chart chart = make_chart(frame.take(rows), glossary, {});
      // One bar would only repeat the summary.
      if (!chart.bars || chart.curves.size() > 1) {
        if (!std::exchange(has_title, true)) {
          page.title("Charts");
        }
        page.figure(chart.title, chart.subtitle, svg_of(chart));
      }
    } catch (const Error& error) {
      page.paragraph(fmt::format("No chart of {}: {}",
                                 describe_point(frame, glossary, rows.front()), error.what()),
                     Style::faint);
    }
  }
}

void print_rooflines(const Frame& frame, const Glossary& glossary, HtmlPage& page) {
  bool has_title = false;
  for (const Rows& rows :
       group_rows(ok_rows(frame), {&frame[column::device_name], &frame[column::backend]})) {
    const Frame own = frame.take(rows);
    // Without both of its roofs, the picture would say nothing that the charts do not.
    const auto has_roof = [&](RowIndex row) {
      return own[column::peak_operations].has(row) ||
             (own[column::operations].has(row) && !own[column::bytes].has(row));
    };
    if (!roofline_rows(own).empty() && std::ranges::any_of(own.all_rows(), has_roof)) {
      if (!std::exchange(has_title, true)) {
        page.title("Roofline");
      }
      const Chart chart = make_roofline(own, glossary, {});
      page.figure(chart.title, chart.subtitle, svg_of(chart));
    }
  }
}

} // namespace

std::string html_report(const Frame& frame, const std::vector<Source>& sources,
                        const Glossary& glossary, const std::string& title) {
  HtmlPage page;
  print_slow_hosts(frame, sources, glossary, page);
  print_failures_and_warnings(frame, glossary, recorded_warnings(frame, sources), page);
  page.title("Summary");
  page.paragraph(fmt::format("{} of {} rows have a result. Rates are of each kernel's largest "
                             "problem, with its fastest settings.",
                             ok_rows(frame).size(), frame.size),
                 Style::faint);
  print_figures(frame, glossary, page);
  print_charts(frame, glossary, page);
  print_rooflines(frame, glossary, page);
  page.title("Machine");
  print_devices(frame, page);
  for (const Source& source : std::span(sources).first(std::min(sources.size(), most_listed))) {
    page.facts(facts_of(source));
  }
  if (sources.size() > most_listed) {
    page.paragraph(fmt::format("and {} more files", sources.size() - most_listed), Style::faint);
  }
  return page.document(title);
}

} // namespace gbench::analyze
