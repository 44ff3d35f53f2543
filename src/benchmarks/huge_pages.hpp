#pragma once

#include "gbench/device.hpp"

namespace gbench {

/// This option serves the benchmarks that choose the page size only on the CPU.
inline const Text cpu_huge_pages{
    {.name = "huge-pages",
     .help = "Page size: small, huge where offered, or from the reserved pool",
     .fallback = "transparent",
     .choices = {{"none"}, {"transparent"}, {"explicit"}}}};

/// Converts a value of a --huge-pages option.
inline HugePages huge_pages_named(const std::string& name) {
  const HugePages huge = name == "explicit" ? HugePages::reserved : HugePages::transparent;
  return name == "none" ? HugePages::none : huge;
}

} // namespace gbench
