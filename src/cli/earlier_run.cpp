#include "cli/earlier_run.hpp"

#include "analyze/meaning.hpp"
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
  if (!is_set(row[column::bytes_per_second])) {
    row.set(column::bytes_per_second, row.number(column::bytes) / row.number(column::time));
  }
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
  analyze::Glossary glossary = glossary_of(catalogue);
  analyze::Frame frame = analyze::read_results({file}, glossary, analyze::Unknown::text).frame;
  if (frame.size == 0) {
    return std::nullopt;
  }
  analyze::add_later_columns(frame);
  EarlierRun earlier{file, {}};
  std::ranges::transform(frame.columns, std::back_inserter(earlier.columns),
                         &analyze::Series::column);
  const RealOptions reals = real_options(catalogue);
  for (std::size_t place = 0; place < frame.size; ++place) {
    earlier.places.push_back(earlier.rows->add(row_at(frame, place, reals)));
  }
  return earlier;
}

} // namespace gbench
