#include "benchmarks/catalogue.hpp"

#include "benchmarks/launch/launch.hpp"
#include "benchmarks/stream/stream.hpp"

namespace gbench {

const Catalogue& catalogue() {
  static const Catalogue all{
      .benchmarks =
          {
              stream::gpu_native(),
              stream::gpu_vendor(),
              stream::cpu_native(),
              stream::cpu_original(),
              launch::gpu_latency(),
              launch::cpu_latency(),
              launch::gpu_sleep(),
              launch::cpu_sleep(),
          },
      .groups = {
          {"stream", "Sustained memory bandwidth"},
          {"stream cuda-hip", "STREAM on NVIDIA and AMD GPUs"},
          {"stream mc-calpin", "STREAM on the CPU, with OpenMP"},
          {"launch-latency", "What it costs to start work"},
          {"sleep", "A kernel of known duration, which shows what timing adds"},
      }};
  return all;
}

} // namespace gbench
