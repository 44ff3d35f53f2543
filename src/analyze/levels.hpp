#pragma once

#include "analyze/frame.hpp"

namespace gbench::analyze {

/// Finds the cache levels in rows of `memory` that have one name. Each level comes with the rows of
/// its typical size.
std::vector<std::pair<std::string, Rows>> levels_in(const Frame& frame, Rows rows);

} // namespace gbench::analyze
