#pragma once

// This file is shared with the host.

#include "common/types.hpp"

namespace partition {

struct State {
  /// The first release's kernels count their progress here, and look for `is_spread` behind it.
  u8 released_progress[1792];
  /// Whether the samples are sorted into buckets. Otherwise histogram_count does the work.
  u32 is_spread;
};

} // namespace partition
