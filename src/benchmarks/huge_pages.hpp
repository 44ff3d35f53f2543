#pragma once

#include "gbench/device.hpp"

namespace gbench {

/// For a value of a --huge-pages option.
inline HugePages huge_pages_named(const std::string& name) {
  const HugePages huge = name == "explicit" ? HugePages::reserved : HugePages::transparent;
  return name == "none" ? HugePages::none : huge;
}

} // namespace gbench
