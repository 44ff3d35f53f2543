#include "backends/hip/api.hpp"

#include "gbench/errors.hpp"

namespace gbench::hip {

// Structures change between major versions, so only the headers' own will do.
const SharedLibrary& runtime_library() {
  static const SharedLibrary library(fmt::format("libamdhip64.so.{}", HIP_VERSION_MAJOR));
  return library;
}

const SharedLibrary& compiler_library() {
  static const SharedLibrary library(
      fmt::format("lib{}.so.{}", HIP_VERSION_MAJOR < 6 ? "amdhip64" : "hiprtc", HIP_VERSION_MAJOR));
  return library;
}

void check(hipError_t result, const char* call) {
  if (result != hipSuccess) {
    throw PointFailure("{}: {}", call, HIP_FUNCTION(hipGetErrorString)(result));
  }
}

} // namespace gbench::hip
