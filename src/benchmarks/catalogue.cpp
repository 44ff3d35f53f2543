#include "benchmarks/catalogue.hpp"

#include "benchmarks/stream/stream.hpp"

namespace gbench {

const Catalogue& catalogue() {
  static const Catalogue all{.benchmarks =
                                 {
                                     stream::gpu_native(),
                                     stream::gpu_vendor(),
                                     stream::cpu_native(),
                                     stream::cpu_original(),
                                 },
                             .groups = {
                                 {"stream", "Sustained memory bandwidth"},
                                 {"stream cuda-hip", "STREAM on NVIDIA and AMD GPUs"},
                                 {"stream mc-calpin", "STREAM on the CPU, with OpenMP"},
                             }};
  return all;
}

} // namespace gbench
