#include "analyze/plot/peaks.hpp"

#include <algorithm>

namespace gbench::analyze {

std::vector<Reference> peaks_of(const Frame& frame, const Series& rates) {
  const Series& share = frame[column::percent_of_peak];
  const Series& device = frame[column::device_name];
  const bool is_bandwidth = rates.name() == column::bandwidth;
  Rows rows = frame.all_rows();
  // Where a row has both rates, the share is that of its throughput.
  std::erase_if(rows, [&, &throughput = frame[column::throughput]](RowIndex row) {
    return !(share.number(row) > 0) || throughput.has(row) == is_bandwidth;
  });
  const std::string only_label = is_bandwidth ? "memory peak" : "peak";
  std::vector<Reference> peaks;
  for (const Rows& group : group_rows(rows, {&device})) {
    std::vector<double> values;
    for (const RowIndex row : group) {
      values.push_back(100 * rates.number(row) / share.number(row));
    }
    // The peak of operations depends on the point, for example on its type.
    peaks.push_back({device.levels().size() > 1 ? device.text(group[0]) + " peak" : only_label,
                     is_bandwidth ? values.front() : std::ranges::max(values)});
  }
  return peaks;
}

} // namespace gbench::analyze
