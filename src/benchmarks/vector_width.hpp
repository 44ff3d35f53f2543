#pragma once

#include "gbench/device.hpp"
#include "gbench/options.hpp"

namespace gbench {

/// Before AVX2 only floats have vectors of 32 bytes.
inline std::int64_t widest_vector_bytes(const DeviceInfo& cpu, bool floating) {
  if (cpu.has(Feature::avx512)) {
    return 64;
  }
  return cpu.has(floating ? Feature::avx : Feature::avx2) ? 32 : 16;
}

/// Returns the widest vector that the point's --platform-preset compiles for.
inline std::int64_t widest_vector_bytes(const Point& point, const DeviceInfo& cpu, bool floating) {
  return point[options::platform_preset] == "native" ? widest_vector_bytes(cpu, floating) : 16;
}

} // namespace gbench
