#include "benchmarks/catalogue.hpp"

#include "benchmarks/histogram/histogram.hpp"
#include "benchmarks/launch/launch.hpp"
#include "benchmarks/stream/stream.hpp"

namespace gbench {
namespace {

void add_histograms(Catalogue& all) {
  using histogram::Kind;
  all.groups.insert({{"histogram", "Counting samples into bins"},
                     {"histogram cuda-hip", "Histograms on NVIDIA and AMD GPUs"},
                     {"histogram openmp", "Histograms on the CPU"}});
  for (const auto& [kind, summary] :
       {std::pair{Kind::even, "Bins of equal width"},
        {Kind::range, "Bins between given levels"},
        {Kind::multi_even, "Bins of equal width, for interleaved channels"},
        {Kind::multi_range, "Bins between given levels, for interleaved channels"}}) {
    for (const auto declaration :
         {histogram::gpu_native, histogram::gpu_vendor, histogram::cpu_native}) {
      const std::string& path = all.benchmarks.emplace_back(declaration(kind)).path;
      all.groups.emplace(path.substr(0, path.rfind(' ')), summary);
    }
  }
}

Catalogue make_catalogue() {
  Catalogue all{.benchmarks =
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
  add_histograms(all);
  return all;
}

} // namespace

const Catalogue& catalogue() {
  static const Catalogue all = make_catalogue();
  return all;
}

} // namespace gbench
