#include "results/side_by_side.hpp"

#include "base/geometric_mean.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace gbench {
namespace {

const std::string name_column = "benchmark";
const std::string against_vendor = "vs vendor";

std::string common_words(const Names& paths) {
  Names common = split(paths.front(), ' ');
  for (const std::string& path : paths) {
    const Names words = split(path, ' ');
    common.erase(std::ranges::mismatch(common, words).in1, common.end());
  }
  return join(common, " ");
}

Names problem_of(const Row& line, const Schema& schema, bool with_name) {
  Names cells{with_name ? line.text(column::name) : "", line.text(column::metric),
              line.text(column::device_name), line.text(column::device)};
  for (const Column& column : schema) {
    if (column.kind == Kind::problem) {
      cells.push_back(line.text(column.name));
    }
  }
  return cells;
}

} // namespace

SideBySide::SideBySide(Schema schema, RowSource lines,
                       const std::vector<const Benchmark*>& benchmarks)
    : schema_(std::move(schema)), lines_(std::move(lines)) {
  for (const Benchmark* benchmark : benchmarks) {
    if (benchmark->code == Code::vendor_library) {
      vendors_.insert(benchmark->path);
    }
    ranks_names_ = benchmark->rows_are_rivals;
  }
  lines_([&](const Row& line) {
    const std::string rival = line.text(ranks_names_ ? column::name : column::benchmark);
    if (std::ranges::count(paths_, rival) == 0) {
      paths_.push_back(rival);
    }
  });
  const auto time = std::ranges::find(schema_, column::time, &Column::name);
  if (paths_.size() < 2 || time == schema_.end()) {
    return;
  }
  common_path_ = common_words(paths_);
  const auto is_vendor = [&](const std::string& path) { return vendors_.contains(path); };
  ratio_column_ = std::ranges::any_of(paths_, is_vendor) ? against_vendor : "vs fastest";
  schema_.insert(
      time, {.name = ratio_column_, .numeric = true, .unit = Unit::ratio, .in_short_table = true});
  if (!ranks_names_) {
    schema_.insert(schema_.begin(), {name_column, Kind::label});
  }
  arrange();
}

void SideBySide::arrange() {
  Spool& spool = spool_.emplace();
  std::map<Names, std::size_t> problems;
  lines_([&](const Row& line) {
    const std::size_t problem =
        problems.emplace(problem_of(line, schema_, !ranks_names_), problems.size()).first->second;
    const double time = line.is_ok() ? line.number(column::time) : HUGE_VAL;
    entries_.push_back({problem, time, spool.add(line)});
    baseline_times_.resize(problems.size(), HUGE_VAL);
    if (ratio_column_ != against_vendor || vendors_.contains(line.text(column::benchmark))) {
      baseline_times_[problem] = std::min(baseline_times_[problem], time);
    }
  });
  std::ranges::sort(entries_, {}, [](const Entry& entry) {
    return std::tuple(entry.problem, entry.time, entry.place);
  });
}

std::string SideBySide::short_name(const std::string& path) const {
  return spool_ ? std::string(trim(path.substr(common_path_.size()))) : split(path, ' ').back();
}

void SideBySide::replay(const RowVisitor& visit) const {
  if (!spool_) {
    lines_(visit);
    return;
  }
  for (const Entry& entry : entries_) {
    const bool has_rival =
        std::ranges::equal_range(entries_, entry.problem, {}, &Entry::problem).size() > 1;
    Row line = spool_->at(entry.place);
    if (!ranks_names_) {
      line.set(name_column, short_name(line.text(column::benchmark)));
      line.set(column::benchmark, common_path_ + " all");
    }
    if (const double baseline = baseline_times_[entry.problem];
        has_rival && line.is_ok() && std::isfinite(baseline)) {
      line.set(ratio_column_, baseline / entry.time);
    }
    visit(line);
  }
}

Names SideBySide::means() const {
  const auto averaged = std::ranges::find_if(schema_, &Column::averaged);
  if (averaged == schema_.end()) {
    return {};
  }
  struct Means {
    GeometricMean rate;
    GeometricMean ratio;
    std::size_t lines = 0;
  };
  std::map<std::string, Means> means;
  std::string unit;
  replay([&](const Row& line) {
    Means& own = means[spool_ ? line.text(name_column) : short_name(line.text(column::benchmark))];
    ++own.lines;
    if (const double rate = line.number(averaged->name); rate > 0) {
      own.rate.add(rate);
    }
    if (const double ratio = line.number(against_vendor); ratio > 0) {
      own.ratio.add(ratio);
    }
    unit = std::max(unit, line.text(unit_column_of(averaged->name)));
  });
  Names sentences;
  for (const std::string& path : paths_) {
    const auto& [rate, ratio, lines] = means[short_name(path)];
    if (lines < 2 || rate.count() == 0) {
      continue;
    }
    std::string text =
        fmt::format("{}: {:.1f} {} over {}{} points", short_name(path), rate.value(), unit,
                    rate.count(), rate.count() == lines ? "" : fmt::format(" of {}", lines));
    if (ratio.count() > 0 && !vendors_.contains(path)) {
      text += fmt::format(", {:.2f}× vendor", ratio.value());
      text += ratio.count() == rate.count()
                  ? ""
                  : fmt::format(" on the {} that both have", ratio.count());
    }
    sentences.push_back(text);
  }
  return sentences;
}

} // namespace gbench
