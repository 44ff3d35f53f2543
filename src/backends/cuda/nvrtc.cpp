#include "backends/cuda/nvrtc.hpp"

#include "base/shared_library.hpp"
#include "gbench/errors.hpp"

#include <cuda.h>
#include <nvrtc.h>

#include <memory>

#define NVRTC_FUNCTION(function) GBENCH_SYMBOL(nvrtc(), function)
#define NVRTC_CALL(function, ...) check(NVRTC_FUNCTION(function)(__VA_ARGS__), #function)

namespace gbench::cuda {
namespace {

const SharedLibrary& nvrtc() {
  // The binary's run path holds the toolkit that it was built with.
  static const SharedLibrary library(fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000));
  return library;
}

void check(nvrtcResult result, const char* call) {
  if (result != NVRTC_SUCCESS) {
    throw PointFailure("{}: {}", call, NVRTC_FUNCTION(nvrtcGetErrorString)(result));
  }
}

template <class GetSize, class Get>
std::string fetch(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size), "reading NVRTC's output");
  std::string bytes(size, '\0');
  check(get(program, bytes.data()), "reading NVRTC's output");
  return bytes;
}

Outcome compile(const std::string& source, const Names& flags, bool ptx, const fs::path& output) {
  nvrtcProgram program = nullptr;
  NVRTC_CALL(nvrtcCreateProgram, &program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const std::shared_ptr<nvrtcProgram> owner(&program, NVRTC_FUNCTION(nvrtcDestroyProgram));
  std::vector<const char*> options;
  for (const std::string& flag : flags) {
    options.push_back(flag.c_str());
  }
  const auto count = static_cast<int>(options.size());
  if (NVRTC_FUNCTION(nvrtcCompileProgram)(program, count, options.data()) != NVRTC_SUCCESS) {
    const std::string log =
        fetch(program, NVRTC_FUNCTION(nvrtcGetProgramLogSize), NVRTC_FUNCTION(nvrtcGetProgramLog));
    return {.status = 1, .output = log.substr(0, log.find('\0'))};
  }
  write_file(
      output,
      ptx ? fetch(program, NVRTC_FUNCTION(nvrtcGetPTXSize), NVRTC_FUNCTION(nvrtcGetPTX))
          : fetch(program, NVRTC_FUNCTION(nvrtcGetCUBINSize), NVRTC_FUNCTION(nvrtcGetCUBIN)));
  return {};
}

} // namespace

Compiler nvrtc_compiler(const Names& flags, bool ptx) {
  int major = 0;
  int minor = 0;
  NVRTC_CALL(nvrtcVersion, &major, &minor);
  return {.name = "nvrtc",
          .version = fmt::format("NVRTC {}.{}", major, minor),
          .flags = flags,
          .output_extension = ptx ? ".ptx" : ".cubin",
          .run = [=](const std::string& source, const fs::path& output) {
            return compile(source, flags, ptx, output);
          }};
}

const std::vector<int>& supported_capabilities() {
  static const std::vector<int> capabilities = [] {
    int count = 0;
    NVRTC_CALL(nvrtcGetNumSupportedArchs, &count);
    std::vector<int> found(static_cast<std::size_t>(count));
    NVRTC_CALL(nvrtcGetSupportedArchs, found.data());
    return found;
  }();
  return capabilities;
}

} // namespace gbench::cuda
