#pragma once

// The PCIe links between a GPU and its host, as its rows have read them.

#include "check/record.hpp"

namespace gbench::check {

/// A link may still be waking up at the first reading, so each one's best counts.
void add_hops(DeviceRecord& record, std::vector<PcieHop> hops);

/// Call this after the last row. The link's rate is that of the slowest hop, as it should have
/// trained.
void set_link_peaks(DeviceRecord& record);

} // namespace gbench::check
