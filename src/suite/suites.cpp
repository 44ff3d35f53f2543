#include "suite/suites.hpp"

#include "base/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

namespace gbench::suite {
namespace {

/// {backend} is the path's word for the device, and {stream} that of STREAM's. The sizes are below.
const std::map<std::string, std::vector<Entry>> suites{
    {"quick",
     {{"stream {stream} native",
       "--kernels [triad] --array-size [{small}-{half}:*2] --timeout {briefest}"},
      {"stream {stream} native", "--kernels [triad] --array-size {large} --timeout {brief}"},
      {"stream {stream} native", "--kernels [copy] --array-size {large} --timeout {brief}"},
      {"launch-latency {backend}", "--wall --iters 200"},
      {"sleep {backend}", "--duration-us 50 --timeout 0.1"},
      {"stencils {backend} basic laplacian", "--domain {n} {n} 80 --timeout {brief}"},
      {"stencils {backend} horizontal-diffusion tuned", "--domain {n} {n} 80 --timeout {brief}"},
      {"stencils {backend} vertical-advection tuned", "--domain {n} {n} 80 --timeout {brief}"},
      {"histogram {backend} even native", "--elements {large} --timeout {brief}"},
      {"transfer {backend} copy-engine", "--direction [h2d,d2h] --size 64MiB --timeout 0.1"},
      {"memory {backend}", "--size levels --timeout 0.04"},
      {"compute {backend} vector", "--dtype [float64,float32] --timeout 0.05 --no-batch"},
      {"compute {backend} matrix", "--dtype float16 --timeout 0.05 --no-batch"}}},
    {"full",
     {{"stream {stream} native", "--kernels [copy,scale,add,triad,dot,read,write] --array-size "
                                 "[{small}-{large}:*2] --timeout 0.3"},
      {"launch-latency {backend}", ""},
      {"sleep {backend}", "--duration-us [0-100:+25]"},
      {"stencils {backend} basic copy", "--domain [n=64-{n}:*2] [n=] 80 --dtype [float32,float64]"},
      {"stencils {backend} basic laplacian",
       "--domain [n=64-{n}:*2] [n=] 80 --dtype [float32,float64]"},
      {"stencils {backend} horizontal-diffusion tuned",
       "--domain [n=64-{n}:*2] [n=] 80 --dtype [float32,float64]"},
      {"stencils {backend} vertical-advection tuned",
       "--domain [n=64-{n}:*2] [n=] 80 --dtype [float32,float64]"},
      {"histogram {backend} even native", "--elements {large} --bins [32-131072:*8]"},
      {"histogram {backend} range native", "--elements {large} --bins [32-131072:*8]"},
      {"histogram {backend} multi-even native", "--elements {pixels} --bins [32-2048:*8]"},
      {"histogram {backend} multi-range native", "--elements {pixels} --bins [32-2048:*8]"},
      {"transfer {backend}", ""},
      {"transfer {backend} copy-engine", "--direction [h2d,d2h] --size [4-16Mi:*4] --timeout 0.1"},
      {"memory {backend} latency", ""},
      {"memory {backend} bandwidth", ""},
      {"compute {backend}", "{types}"}}},
    {"stencils",
     {{"stream {stream} native", "--kernels [triad] --array-size {large}"},
      {"stencils {backend}", "--domain [n=32-{widest}:*2] [n=] 80 --dtype float32 --timeout 0.5"},
      {"stencils {backend}-blocked",
       "--domain [n=32-{widest}:*2] [n=] 80 --dtype float32 --timeout 0.5"}}}};

/// Returns the widest domain of 80 levels, up to `most`, at which twenty fields fit. Advection and
/// its verifier need fewer.
std::uint64_t widest_domain(std::uint64_t most, std::uint64_t element_bytes, std::uint64_t memory) {
  while (most > 64 && most * most * 80 * element_bytes * 20 > memory) {
    most /= 2;
  }
  return most;
}

} // namespace

std::vector<Entry> entries(const std::string& name, const DeviceInfo& device) {
  const bool gpu = device.kind == DeviceKind::gpu;
  // Sizes are powers of two, so that nodes of the same kind get the same sizes.
  const std::uint64_t memory = available_bytes_for_rank(device);
  // Each array of doubles is four times the cache or more, and the three take under half the
  // memory.
  const std::uint64_t beyond_cache = std::bit_ceil(
      std::max<std::uint64_t>(device.last_level_cache_bytes / 2, gpu ? 1U << 28 : 1U << 25));
  const std::uint64_t large =
      std::min(beyond_cache, std::bit_floor(std::max<std::uint64_t>(memory / 64, 1U << 16)));
  const std::uint64_t small =
      std::min(large / 2, std::bit_ceil(static_cast<std::uint64_t>(device.units) * 512));
  const std::uint64_t cpu_domain = device.units >= 8 ? 512 : 256;
  // A CPU's samples seldom converge, so its rows take their whole time-out, and more for checking.
  const double brief = gpu ? 0.3 : 0.1;
  const double briefest = gpu ? 0.15 : 0.03;
  const auto fill = [&](const std::string& text) {
    return fmt::format(fmt::runtime(text), fmt::arg("backend", gpu ? "cuda-hip" : "openmp"),
                       fmt::arg("stream", gpu ? "cuda-hip" : "mc-calpin"), fmt::arg("small", small),
                       fmt::arg("types", gpu ? "" : "--dtype [float64,float32,int32]"),
                       fmt::arg("large", large), fmt::arg("half", large / 2),
                       fmt::arg("brief", brief), fmt::arg("briefest", briefest),
                       fmt::arg("pixels", large / 4),
                       fmt::arg("n", widest_domain(gpu ? 1024 : cpu_domain, 8, memory)),
                       fmt::arg("widest", widest_domain(1024, 4, memory)));
  };
  std::vector<Entry> filled;
  for (const auto& [path, options] : suites.at(name)) {
    filled.push_back({fill(path), fill(options)});
  }
  return filled;
}

} // namespace gbench::suite
