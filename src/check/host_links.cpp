#include "check/host_links.hpp"

#include "check/columns.hpp"
#include "check/tests.hpp"

#include <algorithm>

namespace gbench::check {

void add_hops(DeviceRecord& record, std::vector<PcieHop> hops) {
  for (PcieHop& hop : hops) {
    const auto earlier = std::ranges::find(record.hops, hop.address, &PcieHop::address);
    if (earlier != record.hops.end() &&
        earlier->trained.bytes_per_second() > hop.trained.bytes_per_second()) {
      hop = *earlier;
    }
  }
  record.hops = std::move(hops);
}

void set_link_peaks(DeviceRecord& record) {
  double fastest = 0;
  for (const std::string* test : {&test::h2d_bandwidth, &test::d2h_bandwidth}) {
    const Figure* figure = record.figure(*test);
    fastest = std::fmax(fastest, figure != nullptr ? 1e9 * figure->value : 0);
  }
  // A link that has carried more than it can was read after it had slowed down again.
  for (PcieHop& hop : record.hops) {
    while (hop.trained.bytes_per_second() < fastest &&
           hop.trained.generation < hop.allowed.generation) {
      ++hop.trained.generation;
    }
  }
  // A link may also be a dummy. If the GPU's own link is one, the GPU is not on PCIe.
  const auto is_dummy = [&](const PcieHop& hop) {
    return hop.trained.bytes_per_second() < fastest &&
           (hop.trained.lanes == 1 || hop.allowed.bytes_per_second() < fastest);
  };
  if (!record.hops.empty() && is_dummy(record.hops.front())) {
    record.hops.clear();
  }
  std::erase_if(record.hops, is_dummy);
  double slowest = NAN;
  for (const PcieHop& hop : record.hops) {
    slowest = std::fmin(slowest,
                        std::max(hop.trained.bytes_per_second(), hop.allowed.bytes_per_second()));
  }
  for (Figure& figure : record.figures) {
    if (figure.test == test::h2d_bandwidth || figure.test == test::d2h_bandwidth ||
        figure.kind == pcie_switch) {
      figure.peak = slowest / 1e9;
    }
  }
}

} // namespace gbench::check
