#pragma once

#include "gbench/value.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace gbench {

enum class Code : std::uint8_t {
  /// Kernels that gbench launches: `__global__ void f(Arguments)`, or on the CPU
  /// `void f(const Arguments*)`.
  kernels,
  /// Host code that calls a vendor's GPU library: `const char* f(const Arguments*, void* stream)`,
  /// which returns null or an error text.
  vendor_library,
  /// A Python function that takes the constants and returns a kernel, whose argument is Arrays.
  python,
};

/// A file under kernels/ and the constants that specialise it.
struct Program {
  std::string file;
  /// Each becomes a #define. Text goes in as it is, and switches as true or false.
  std::vector<std::pair<std::string, Value>> constants{};
  Names flags{};
  Code code = Code::kernels;
  /// Verifiers and timers are beyond the reach of --kernel-dir and --compiler-flags.
  bool trusted = false;
};

} // namespace gbench
