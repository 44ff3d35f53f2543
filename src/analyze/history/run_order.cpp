#include "analyze/history/run_order.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace gbench::analyze {

// Spreadsheets and pandas write a blank for the T, and may leave out the zone, the seconds or the
// whole time.
std::optional<std::time_t> seconds_of(const std::string& date, const std::string& file) {
  if (date.empty()) {
    return std::nullopt;
  }
  std::string plain = date;
  if (const std::size_t point = plain.find('.'); point != std::string::npos) {
    plain.erase(point, plain.find_first_not_of("0123456789", point + 1) - point);
  }
  std::ranges::replace(plain, 'T', ' ');
  for (const char* format : {"%F %T%z", "%F %T", "%F %R", "%F"}) {
    std::tm time{};
    const char* end = strptime(plain.c_str(), format, &time);
    // A year of two digits is more likely a day.
    if (end != nullptr && *end == '\0' && plain.find('-') == 4) {
      const long offset = time.tm_gmtoff;
      return timegm(&time) - offset;
    }
  }
  throw FileError("{}: the date '{}' is ambiguous; write it as 2026-01-31T23:59:00Z", file,
                  printable(date));
}

void add_context_dates(ResultSet& results) {
  const Series& own = results.frame[column::date];
  std::vector<Value> levels = own.levels();
  std::vector<std::uint32_t> codes(results.frame.size);
  for (const Source& source : results.sources) {
    for (RowIndex row = source.first_row; row < source.end_row; ++row) {
      codes[row] = own.has(row) ? own.code(row) : static_cast<std::uint32_t>(levels.size());
    }
    const auto date = std::ranges::find(source.context, "/date", &Context::value_type::first);
    levels.push_back(date == source.context.end() ? Value{} : date->second);
  }
  results.frame.set({{column::date, Kind::context}, std::move(levels), std::move(codes)});
}

std::vector<Rows> runs_in_order(const Frame& frame) {
  struct Run {
    std::optional<std::time_t> date;
    std::string file;
    Rows rows;
  };
  const Series& dates = frame[column::date];
  std::vector<Run> runs;
  for (Rows& rows : group_rows(frame.all_rows(), {&frame[file_number], &dates})) {
    const std::string file = frame[column::file].text(rows.front());
    runs.push_back({seconds_of(dates.text(rows.front()), file), file, std::move(rows)});
  }
  // By name, run-9 comes before run-10.
  std::ranges::stable_sort(runs, [](const Run& left, const Run& right) {
    return left.date != right.date ? left.date < right.date
                                   : strverscmp(left.file.c_str(), right.file.c_str()) < 0;
  });
  // The ranks of one command each write a file, and start within moments of each other.
  constexpr std::time_t same_command_seconds = 60;
  const Series& ranks = frame[column::rank];
  std::vector<Rows> ordered;
  std::set<double> ranks_so_far;
  std::time_t start = 0;
  for (const Run& run : runs) {
    const double rank = run.date ? ranks.number(run.rows.front()) : NAN;
    if (std::isnan(rank) || ranks_so_far.empty() || ranks_so_far.contains(rank) ||
        run.date.value_or(0) - start > same_command_seconds) {
      ordered.emplace_back();
      ranks_so_far.clear();
      start = run.date.value_or(0);
    }
    if (!std::isnan(rank)) {
      ranks_so_far.insert(rank);
    }
    ordered.back().insert(ordered.back().end(), run.rows.begin(), run.rows.end());
  }
  return ordered;
}

} // namespace gbench::analyze
