#include "check/figures.hpp"

#include "check/columns.hpp"
#include "check/host_links.hpp"
#include "check/tests.hpp"
#include "gbench/pcie_text.hpp"
#include "gbench/peaks.hpp"

#include <algorithm>

namespace gbench::check {
namespace {

/// A check sizes its own problems. Those of other commands may be too small to reach the full rate.
bool can_reach_peak(const Cells& cells, const std::string& test) {
  if (cells.is_on(column::in_cache)) {
    return false;
  }
  if (cells.has(column::check)) {
    return true;
  }
  const double bytes = cells.number(column::bytes);
  if (test == test::vector_rate || test == test::matrix_rate) {
    const bool is_slower_instruction = cells.text("instruction") == "mma.sync" &&
                                       compute_capability(cells.text("gpu-architecture")) == 90;
    return cells.number(column::time) >= 200e-6 && !is_slower_instruction;
  }
  if (test == test::h2d_bandwidth || test == test::d2h_bandwidth) {
    // GPUs that copy at the same time may share a link.
    return bytes >= 0x1p26 && !cells.is_on(column::together);
  }
  return test == test::launch_latency ||
         bytes >= (test == test::memory_bandwidth ? 0x1p30 : 0x1p28);
}

std::optional<Figure> copy_figure(const Cells& cells) {
  const std::string direction = cells.text("direction");
  if (direction == "peer" && cells.has(column::check)) {
    return Figure{.test = test::peer_bandwidth,
                  .part = cells.text("peer"),
                  .kind = cells.text(column::peer_link),
                  .peak = cells.number(column::peer_link_rate) / 1e9};
  }
  if ((direction == "h2d" || direction == "d2h") && cells.text("host-memory") != "pageable") {
    return Figure{.test = direction == "h2d" ? test::h2d_bandwidth : test::d2h_bandwidth};
  }
  return std::nullopt;
}

double gigabytes_per_second_of(const Cells& cells) {
  return cells.number(column::bandwidth) / (cells.text(column::bandwidth_unit) == "MB/s" ? 1e3 : 1);
}

double value_of(const Cells& cells, const RateTest& test) {
  if (test.is_latency) {
    return cells.number(column::time) * (test.unit == "ns" ? 1e9 : 1e6);
  }
  return test.unit == "GB/s" ? gigabytes_per_second_of(cells) : cells.number(column::throughput);
}

} // namespace

std::optional<Figure> figure_of(const Cells& cells, const std::string& benchmark) {
  const auto threads = [&] { return cells.text("threads") + " threads"; };
  if (benchmark == path::transfer) {
    return copy_figure(cells);
  }
  const std::string name = cells.text(column::name);
  if (benchmark == path::gpu_stream && name == "triad") {
    return Figure{test::memory_bandwidth};
  }
  if (benchmark == path::cpu_stream && name == "triad") {
    return Figure{.test = test::cpu_bandwidth, .kind = "triad, " + threads()};
  }
  if ((benchmark == path::vector || benchmark == path::matrix) &&
      cells.text(column::dtype) == (benchmark == path::vector ? "float32" : "float16")) {
    return Figure{benchmark == path::vector ? test::vector_rate : test::matrix_rate};
  }
  if ((benchmark == path::cpu_bandwidth || benchmark == path::cpu_latency) &&
      cells.has(column::check)) {
    const bool is_latency = benchmark == path::cpu_latency;
    return Figure{is_latency ? test::cpu_latency : test::cpu_bandwidth, cells.text("cpu-node"),
                  is_latency ? "" : threads()};
  }
  if ((benchmark == path::gpu_launch || benchmark == path::cpu_launch) &&
      (name == "kernel" || name == "parallel-region") && cells.text(column::metric) == "sync" &&
      !(cells.number("timer") > 0)) {
    return Figure{.test = test::launch_latency, .kind = name == "kernel" ? "" : threads()};
  }
  return std::nullopt;
}

void add_figure(DeviceRecord& record, const Cells& cells, Figure row, const std::string& state,
                const std::string& reason) {
  const auto known = std::ranges::find_if(record.figures, [&](const Figure& other) {
    return other.test == row.test && other.part == row.part;
  });
  Figure& figure = known != record.figures.end() ? *known : record.figures.emplace_back(row);
  if (state != status::ok) {
    figure.worst_status.add(state, reason);
    return;
  }
  if (!can_reach_peak(cells, row.test)) {
    figure.worst_status.add(status::skipped, "the problem was too small to reach the full rate");
    return;
  }
  const RateTest& test = *rate_test(row.test);
  row.value = value_of(cells, test);
  row.bytes = std::fmax(cells.number(column::bytes), 0);
  const bool is_better = test.is_latency ? row.value < figure.value : row.value > figure.value;
  if (!(row.value > 0) || (!std::isnan(figure.value) && row.bytes <= figure.bytes &&
                           (row.bytes < figure.bytes || !is_better))) {
    return;
  }
  if (test.host_noise == 0) {
    row.peak = 100 * row.value / cells.number(column::percent_of_peak);
    record.capability = compute_capability(cells.text("gpu-architecture"));
  }
  row.is_contended = cells.has("direction") && cells.is_on(column::together);
  row.worst_status = figure.worst_status;
  figure = std::move(row);
  if (cells.has("link-hops")) {
    add_hops(record, parse_hops(cells.text("link-hops")));
  }
}

} // namespace gbench::check
