#include "cli/earlier_run.hpp"

#include "cli/analysis.hpp"
#include "run/job.hpp"

#include <algorithm>

namespace gbench {
namespace {

/// By the benchmark's path.
using RealOptions = std::multimap<std::string, std::string>;

RealOptions real_options(const Catalogue& catalogue) {
  RealOptions options;
  for (const Benchmark& benchmark : catalogue.benchmarks) {
    for (const Parameter* parameter : parameters_of(benchmark)) {
      if (parameter->type == Type::real) {
        options.emplace(benchmark.path, parameter->name);
      }
    }
  }
  return options;
}

Row row_at(const analyze::Frame& frame, std::size_t place, const RealOptions& reals) {
  Row row;
  for (const analyze::Series& series : frame.columns) {
    row.set(series.name(), series.at(static_cast<analyze::RowIndex>(place)));
  }
  row.set(column::reason, row.text(column::reason));
  // The reader takes 75 for an integer, and a table would find it unlike the 75 of a new row.
  for (auto [option, end] = reals.equal_range(row.text(column::benchmark)); option != end;
       ++option) {
    row.set(option->second, row.number(option->second));
  }
  return row;
}

} // namespace

std::optional<EarlierRun> read_earlier_run(const fs::path& file, const Catalogue& catalogue) {
  if (!fs::is_regular_file(file)) {
    return std::nullopt;
  }
  check_not_in_use(file);
  if (fs::is_empty(file)) {
    return std::nullopt;
  }
  const auto frame = std::make_shared<const analyze::Frame>(
      analyze::read_results({file}, glossary_of(catalogue), analyze::Unknown::text).frame);
  if (frame->size == 0) {
    return std::nullopt;
  }
  EarlierRun earlier{
      file, {}, frame->size, [frame, reals = real_options(catalogue)](std::size_t place) {
        return row_at(*frame, place, reals);
      }};
  std::ranges::transform(frame->columns, std::back_inserter(earlier.columns),
                         &analyze::Series::column);
  return earlier;
}

} // namespace gbench
