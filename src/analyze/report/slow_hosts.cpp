#include "analyze/report/slow_hosts.hpp"

#include "analyze/meaning.hpp"
#include "analyze/outliers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::analyze {
namespace {

bool has_two_devices_of_one_model(const Frame& frame) {
  const Rows rows = frame.all_rows();
  Keys keys = device_keys(frame);
  // A file that names no host counts as a host of its own.
  if (!std::ranges::all_of(
          rows, [&hosts = frame[column::host]](RowIndex row) { return hosts.has(row); })) {
    keys.push_back(&frame[file_number]);
  }
  return group_rows(rows, keys).size() >
         group_rows(rows, {&frame[column::device_name], &frame[column::backend]}).size();
}

} // namespace

void print_slow_hosts(const Frame& frame, const std::vector<Source>& sources,
                      const Glossary& glossary, Page& page) {
  // This is also the default of `analyze outliers --threshold`.
  constexpr double threshold = 0.05;
  constexpr std::size_t most_named = 32;
  if (frame.find(column::time) == nullptr || !has_two_devices_of_one_model(frame)) {
    return;
  }
  Frame scaled = frame;
  scale_to_equal_work(scaled, glossary);
  Fleet fleet = find_outliers(std::move(scaled), sources, {}, glossary, threshold);
  std::vector<SlowDevice>& slow = fleet.slow_devices;
  if (slow.empty()) {
    if (fleet.compared_devices > 0) {
      page.paragraph(
          fmt::format("No host is slow: {} devices were compared with others of the same model.",
                      fleet.compared_devices),
          Style::good);
    }
    return;
  }
  std::ranges::stable_sort(slow, std::ranges::greater{}, &SlowDevice::slowdown);
  Names items;
  for (const SlowDevice& device : std::span(slow).first(std::min(slow.size(), most_named))) {
    items.push_back(fmt::format("{} takes {:.0f}% longer than others of its model: {}", device.name,
                                100 * device.slowdown, device.detail));
  }
  if (slow.size() > most_named) {
    items.push_back(fmt::format("and {} more; gbench analyze outliers lists them all",
                                slow.size() - most_named));
  }
  page.list(fmt::format("Slow hosts: {} of {} devices", slow.size(), fleet.compared_devices), items,
            Style::bad);
}

} // namespace gbench::analyze
