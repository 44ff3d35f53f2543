#include "analyze/report/summary.hpp"

#include "analyze/aggregate.hpp"
#include "analyze/levels.hpp"
#include "analyze/meaning.hpp"
#include "analyze/warnings.hpp"
#include "base/text.hpp"
#include "results/layout.hpp"
#include "results/levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

std::string rate_text(double number, std::string_view unit) {
  Rate rate{number, std::string(unit)};
  rate = reaches_trillions(rate) ? in_trillions(rate) : rate;
  return std::string(
      trim(fmt::format("{:.{}f} {}", rate.number, rate.number < 100 ? 1 : 0, rate.unit)));
}

/// A model holds the figures of all devices that have the same name.
class Model {
public:
  using Figures = std::vector<std::pair<std::string, std::string>>;

  Model(const Frame& frame, const Glossary& glossary, Rows rows)
      : frame_(frame), glossary_(glossary), bandwidths_(frame[column::bandwidth]),
        times_(frame[column::time]), rows_(std::move(rows)) {
    for (const Rows& named :
         group_rows(rows_, {&frame[family], &frame[column::name], &frame[column::metric]})) {
      Keys keys;
      for (const Parameter* option : declared(named).summary_keys) {
        keys.push_back(&frame[option->name]);
      }
      std::ranges::move(group_rows(named, keys), std::back_inserter(kernels_));
    }
    std::ranges::sort(kernels_, {}, [](const Rows& kernel) { return kernel.front(); });
    for (const Rows& kernel : kernels_) {
      if (const std::string name = declared(kernel).reference_case;
          !name.empty() && name == frame[column::name].text(kernel.front())) {
        reference_ = kernel;
      }
    }
  }

  [[nodiscard]] std::string title() const {
    const std::size_t devices = group_rows(rows_, device_keys(frame_)).size();
    const std::string name = frame_[column::device_name].text(rows_.front());
    return (devices > 1 ? fmt::format("{} × ", devices) : "") + (name.empty() ? "device" : name);
  }

  [[nodiscard]] Figures figures() const {
    Figures figures;
    for (const Rows& kernel : kernels_) {
      if (frame_[column::cache_level].has_any(kernel)) {
        for (const auto& [name, rows] : levels_in(frame_, kernel)) {
          figures.emplace_back(label_of(kernel.front()) + ", " + name, level_text(rows));
        }
        continue;
      }
      const Series& own = frame_[declared(kernel).summary_column];
      const Series& figure = own.has_any(kernel) ? own : headline_of(frame_, glossary_, kernel);
      figures.emplace_back(label_of(kernel.front()), figure.column().unit == Unit::rate
                                                         ? rate_of(kernel, figure)
                                                         : result_of(kernel, figure));
    }
    for (int index = 0; const Plateau& plateau : find_plateaus(sweep_of(reference_))) {
      figures.emplace_back(fmt::format("{}, plateau {}", label_of(reference_.front()), ++index),
                           fmt::format("{} at {}{}",
                                       rate_text(plateau.rate, gigabytes_per_second.name),
                                       human_bytes(plateau.first_bytes),
                                       plateau.last_bytes > plateau.first_bytes
                                           ? " to " + human_bytes(plateau.last_bytes)
                                           : ""));
    }
    return figures;
  }

private:
  [[nodiscard]] Headline declared(const Rows& kernel) const {
    const Benchmark* benchmark =
        glossary_.benchmark(frame_[column::benchmark].text(kernel.front()));
    return benchmark != nullptr ? benchmark->headline : Headline{};
  }

  [[nodiscard]] std::string label_of(RowIndex row) const {
    const std::string kind = frame_[family].text(row);
    const std::string name = frame_[column::name].text(row);
    const std::string metric = frame_[column::metric].text(row);
    std::string label = (kind.empty() || kind == name ? "" : kind + " ") + name +
                        (metric.empty() ? "" : ", " + metric);
    const Parameters keys = declared({row}).summary_keys;
    for (const Parameter* option : keys) {
      const std::string value = frame_[option->name].text(row);
      const bool is_usual = option != keys.front() && value == option->choices.front().name;
      label += value.empty() || value == name || is_usual ? "" : ", " + value;
    }
    return label;
  }

  /// The rows must all have the same size.
  [[nodiscard]] std::string level_text(const Rows& rows) const {
    if (bandwidths_.has_any(rows)) {
      return rate_of(rows, bandwidths_);
    }
    const double cycles = median_of(frame_[column::cycles], rows);
    return result_of(rows, times_) + (std::isnan(cycles) ? "" : ", " + rate_text(cycles, "cycles"));
  }

  [[nodiscard]] double bytes_of(RowIndex row) const {
    return std::round(gigabytes_per_second.size * bandwidths_.number(row) * times_.number(row));
  }

  /// Returns a figure for each device. For each problem it takes the median of the fastest setup's
  /// executions, and then the median over the problems.
  [[nodiscard]] std::vector<double> per_device(const Rows& rows, const Series& figure,
                                               Rows& fastest) const {
    const std::string kind = frame_[family].text(rows.front());
    const Keys problem = problem_keys(frame_, glossary_, kind);
    const Keys setup = setup_keys(frame_, glossary_, kind);
    std::vector<double> devices;
    for (const Rows& device : group_rows(rows, device_keys(frame_))) {
      std::vector<double> problems;
      for (const Rows& same_problem : group_rows(device, problem)) {
        const Rows best = std::ranges::min(group_rows(same_problem, setup), {},
                                           [&](const Rows& one) { return median_of(times_, one); });
        problems.push_back(median_of(figure, best));
        fastest.insert(fastest.end(), best.begin(), best.end());
      }
      devices.push_back(aggregate(problems, Aggregation::median));
    }
    return devices;
  }

  /// Returns the rows that do the most work.
  [[nodiscard]] Rows largest(Rows rows, const Series& rates) const {
    const auto work_of = [&](RowIndex row) { return rates.number(row) * times_.number(row); };
    double most = 0;
    for (const RowIndex row : rows) {
      most = std::fmax(most, work_of(row));
    }
    std::erase_if(rows, [&](RowIndex row) { return work_of(row) < 0.9 * most; });
    return rows;
  }

  /// Returns the rows of the problem that takes the longest.
  [[nodiscard]] Rows longest(const Rows& kernel) const {
    const Keys problem = problem_keys(frame_, glossary_, frame_[family].text(kernel.front()));
    return std::ranges::max(group_rows(kernel, problem), {},
                            [&](const Rows& rows) { return median_of(times_, rows); });
  }

  [[nodiscard]] std::string rate_of(const Rows& kernel, const Series& figure) const {
    Rows fastest;
    const std::vector<double> rates = per_device(largest(kernel, figure), figure, fastest);
    const double rate = aggregate(rates, Aggregation::median);
    const std::string own_unit = frame_[unit_column_of(figure.name())].text(kernel.front());
    const std::string unit = own_unit.empty() && &figure == &bandwidths_
                                 ? std::string(gigabytes_per_second.name)
                                 : own_unit;
    Names parts{rate_text(rate, unit)};
    const double share = median_of(frame_[column::percent_of_peak], fastest);
    // A link or a cache is not measured against the memory.
    const bool is_through_memory =
        frame_[column::in_cache].has(kernel.front()) || !frame_[column::in_cache].has_any(rows_);
    const bool is_level = frame_[column::cache_level].has(kernel.front());
    if (&figure == &bandwidths_ && !reference_.empty() && is_through_memory && !is_level &&
        !frame_[family].same(kernel.front(), reference_.front())) {
      Rows unused;
      const double reference =
          aggregate(per_device(largest(reference_, figure), figure, unused), Aggregation::median);
      parts.push_back(fmt::format("{:.0f}% of {}", 100 * rate / reference,
                                  frame_[column::name].text(reference_.front())));
    } else if (!std::isnan(share)) {
      parts.push_back(fmt::format("{:.0f}% of peak", share));
    }
    if (const Series& paths = frame_[column::benchmark]; paths.varies(kernel)) {
      const Names words = split(paths.text(fastest.front()), ' ');
      const bool is_basic =
          words.size() > 1 && words.back() == frame_[column::name].text(kernel.front());
      parts.push_back(is_basic ? words[1] : words.back());
    }
    if (frame_[column::in_cache].number(fastest.front()) == 1 && !is_level) {
      parts.emplace_back("in cache");
    }
    if (rates.size() > 1) {
      parts.push_back("least " + rate_text(std::ranges::min(rates), unit));
    }
    return join(parts, ", ");
  }

  [[nodiscard]] std::string result_of(const Rows& kernel, const Series& figure) const {
    Rows unused;
    // A result that only the file declares may be a rate, so it too is taken at the largest
    // problem.
    const bool is_known = glossary_.find(figure.name()) != nullptr;
    const std::vector<double> values =
        per_device(is_known ? kernel : longest(kernel), figure, unused);
    const auto text_of = [&](double value) {
      const Column& column = figure.column();
      return column.unit == Unit::none ? rate_text(value, column.unit_name)
                                       : display(column, value);
    };
    return text_of(aggregate(values, Aggregation::median)) +
           (&figure == &times_ ? "" : " " + figure.name()) +
           (values.size() > 1 ? ", most " + text_of(std::ranges::max(values)) : "");
  }

  [[nodiscard]] std::vector<std::pair<double, double>> sweep_of(const Rows& kernel) const {
    std::map<double, double> rates;
    const std::string kind = kernel.empty() ? "" : frame_[family].text(kernel.front());
    for (const Rows& size : group_rows(kernel, problem_keys(frame_, glossary_, kind))) {
      const double rate = median_of(bandwidths_, size);
      if (std::isfinite(rate) && std::isfinite(bytes_of(size.front()))) {
        rates[bytes_of(size.front())] = rate;
      }
    }
    constexpr std::size_t fewest_sizes = 4;
    return {rates.size() < fewest_sizes ? rates.end() : rates.begin(), rates.end()};
  }

  const Frame& frame_;
  const Glossary& glossary_;
  const Series& bandwidths_;
  const Series& times_;
  Rows rows_;
  std::vector<Rows> kernels_;
  /// Other bandwidths are given as a percentage of these rows.
  Rows reference_;
};

/// The lines of all models stay together by family, and a family's in the order of measuring.
void place_label(Names& labels, const std::string& label) {
  if (std::ranges::count(labels, label) == 0) {
    auto place = labels.end();
    for (auto other = labels.begin(); other != labels.end(); ++other) {
      place = split(*other, ' ').front() == split(label, ' ').front() ? other + 1 : place;
    }
    labels.insert(place, label);
  }
}

Names describe_all(const Frame& frame, const Glossary& glossary, const Rows& rows) {
  constexpr std::size_t most = 200;
  Names items;
  for (const RowIndex row : std::span(rows).first(std::min(rows.size(), most))) {
    const std::string reason = frame[column::reason].text(row);
    items.push_back(fmt::format(
        "{}: {}: {}{}", describe_device(frame, row), describe_point(frame, glossary, row),
        frame[column::status].text(row), reason.empty() ? "" : ": " + reason));
  }
  if (rows.size() > most) {
    items.push_back(fmt::format("and {} more", rows.size() - most));
  }
  return items;
}

/// Each warning of the rows gets a line that names its devices. It takes the place of the run's
/// warning of the same text, and keeps that one's remedy.
void add_row_warnings(const Frame& frame, Names& warnings) {
  constexpr std::size_t most_devices = 32;
  for (const RowWarning& warning : warnings_in(frame, frame.all_rows())) {
    const auto is_same = [&](const std::string& of_run) {
      return is_same_warning(of_run, warning.text);
    };
    const auto with_remedy = std::ranges::find_if(warnings, is_same);
    const std::string text = with_remedy == warnings.end() ? warning.text : *with_remedy;
    std::erase_if(warnings, is_same);
    warnings.push_back(device_list(frame, warning.rows, most_devices) + ": " + text);
  }
}

} // namespace

void print_figures(Frame frame, const Glossary& glossary, Page& page) {
  to_gigabytes(frame);
  std::vector<Rows> models =
      group_rows(ok_rows(frame), {&frame[column::device_name], &frame[column::backend]});
  std::ranges::sort(models, {}, [](const Rows& rows) { return rows.front(); });
  std::vector<Grid::Heading> headings{{""}};
  Names labels;
  std::map<std::string, Names> cells;
  for (const Rows& rows : models) {
    const Model model(frame, glossary, rows);
    for (const auto& [label, text] : model.figures()) {
      place_label(labels, label);
      cells.try_emplace(label, models.size() + 1, "-").first->second[headings.size()] = text;
    }
    headings.push_back({model.title()});
  }
  std::vector<Grid::Line> lines;
  for (const std::string& label : labels) {
    lines.emplace_back(Grid::Line{cells[label]}).cells.front() = label;
  }
  if (!lines.empty()) {
    page.grid(gbench::grid_of(headings, lines));
  }
}

void print_failures_and_warnings(const Frame& frame, const Glossary& glossary, Names warnings,
                                 Page& page) {
  const auto rows_with = [&](const std::string& name, const std::vector<Value>& values) {
    Rows rows = frame.all_rows();
    std::erase_if(rows, [&, &series = frame[name]](RowIndex row) {
      return std::ranges::count(values, series.at(row)) == 0;
    });
    return rows;
  };
  if (const Rows bad = rows_with(column::status, {status::failed, status::wrong}); !bad.empty()) {
    page.list(fmt::format("{} failed or wrong", bad.size()), describe_all(frame, glossary, bad),
              Style::bad);
  }
  add_row_warnings(frame, warnings);
  for (const Rows& rows : group_rows(rows_with(column::throttled, {true}), device_keys(frame))) {
    warnings.push_back(fmt::format("{} was throttled in {} rows; check its power limit and cooling",
                                   describe_device(frame, rows.front()), rows.size()));
  }
  if (const Rows unchecked = rows_with("verify", {false}); !unchecked.empty()) {
    warnings.push_back(fmt::format(
        "{} rows are not verified; run without --no-verify and GBENCH_VERIFY", unchecked.size()));
  }
  if (const Rows skipped = rows_with(column::status, {status::skipped}); !skipped.empty()) {
    warnings.push_back(fmt::format("{} rows were skipped, such as {}", skipped.size(),
                                   describe_all(frame, glossary, {skipped.front()}).front()));
  }
  if (!warnings.empty()) {
    page.list("Warnings", warnings, Style::doubtful);
  }
}

} // namespace gbench::analyze
