#pragma once

// The worker's side of the channel.

#include "backends/machine.hpp"
#include "base/channel.hpp"
#include "gbench/benchmark.hpp"

namespace gbench {

/// This is the first argument of a gbench that was started as a worker. The second is its channel.
inline const std::string worker_argument = "--internal-worker";

/// Where a worker finds the benchmark that an order names.
struct KnownBenchmarks {
  const std::vector<Benchmark>& listed;
  /// Gives the benchmark that has this Benchmark::file.
  std::function<Benchmark(const std::string&)> from_file;
};

/// Carries out orders until the channel closes.
void serve(const Channel& channel, const KnownBenchmarks& benchmarks, Machine& machine);

/// This is the main function of a worker process. Returns its exit code.
int run_as_worker(const Names& command_line, const KnownBenchmarks& benchmarks, Machine& machine);

} // namespace gbench
