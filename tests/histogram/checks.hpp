#pragma once

// What every native histogram must get right: on the CPU, the emulator and a GPU.

#include "backends/gpu/gpu_backend.hpp"
#include "support/run.hpp"

namespace gbench::test {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Runs the command with --save-counts. Gives the bins that are not empty, as "bin:count".
std::string counts_of(Sandbox& sandbox, const std::string& command);

/// `backend` is openmp or cuda-hip.
void check_known_counts(Sandbox& sandbox, const std::string& backend, const std::string& options);
void check_random_problems(Sandbox& sandbox, const std::string& backend,
                           const std::string& options);
/// A GPU's buckets, with most samples in one of them, several chunks, and several channels.
void check_uneven_buckets(Sandbox& sandbox, const std::string& options);
/// A GPU's interpolation, with levels that no line fits.
void check_interpolation(Sandbox& sandbox, const std::string& options);

void check_planted_gpu_histograms(Sandbox& sandbox, const std::string& options);

/// Runs several problems at once through one loaded kernel for each device, each on its own thread
/// and stream, and then in turn from one thread. Gives how many calls were wrong.
int wrong_concurrent_calls(Machine& machine, const std::string& backend,
                           const fs::path& kernel_dir);

} // namespace gbench::test
