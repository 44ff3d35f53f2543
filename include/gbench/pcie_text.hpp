#pragma once

#include "gbench/device.hpp"

namespace gbench {

/// Formats the column `link-hops`. Each hop is a word such as ADDRESS=4x8/5x16, which gives the
/// trained generation and width, and then those that both ends allow, if they are known.
std::string hops_text(const std::vector<PcieHop>& hops);
/// Parses that format, and skips the words that it cannot read.
std::vector<PcieHop> parse_hops(const std::string& text);

} // namespace gbench
