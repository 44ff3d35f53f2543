#pragma once

// The tests' names, as the verdicts and a file of limits have them.

#include "base/text.hpp"

namespace gbench::check {

namespace test {
inline const std::string finished = "finished";
inline const std::string gpus = "gpus";
inline const std::string network = "network";
inline const std::string usable = "usable";
inline const std::string memory_bandwidth = "memory-bandwidth";
inline const std::string vector_rate = "vector-rate";
inline const std::string matrix_rate = "matrix-rate";
inline const std::string same_model = "same-model";
inline const std::string h2d_bandwidth = "h2d-bandwidth";
inline const std::string d2h_bandwidth = "d2h-bandwidth";
inline const std::string host_link = "host-link";
inline const std::string peer_bandwidth = "peer-bandwidth";
inline const std::string nvlinks = "nvlinks";
inline const std::string ecc_errors = "ecc-errors";
inline const std::string row_remaps = "row-remaps";
inline const std::string slowdown = "slowdown";
inline const std::string memory_test = "memory-test";
inline const std::string sustained_compute = "sustained-compute";
inline const std::string cpu_bandwidth = "cpu-bandwidth";
inline const std::string cpu_latency = "cpu-latency";
inline const std::string launch_latency = "launch-latency";
inline const std::string conditions = "conditions";
inline const std::string other_results = "other-results";
} // namespace test

/// The benchmarks that the tests run.
namespace path {
inline const std::string gpu_stream = "stream cuda-hip native";
inline const std::string cpu_stream = "stream mc-calpin native";
inline const std::string vector = "compute cuda-hip vector";
inline const std::string matrix = "compute cuda-hip matrix";
inline const std::string transfer = "transfer cuda-hip copy-engine";
inline const std::string cpu_bandwidth = "memory openmp bandwidth";
inline const std::string cpu_latency = "memory openmp latency";
inline const std::string gpu_launch = "launch-latency cuda-hip";
inline const std::string cpu_launch = "launch-latency openmp";
inline const std::string gpu_memory_burn = "burn cuda-hip memory";
inline const std::string cpu_memory_burn = "burn openmp memory";
inline const std::string gpu_compute_burn = "burn cuda-hip compute";
inline const std::string cpu_compute_burn = "burn openmp compute";
} // namespace path

/// A test whose figure is a rate or a latency.
struct RateTest {
  std::string name;
  std::string unit;
  /// What a failure tells the user to look at.
  std::string advice;
  bool is_latency = false;
  /// How far a figure that depends on the host may move between two runs, as a fraction. It is 0
  /// for one that depends on the GPU alone.
  double host_noise = 0;
  /// Other load on the host moves it so much that it is no reason to take a node out of service.
  bool only_warns = false;
};

const std::vector<RateTest>& rate_tests();
/// Returns null for any other test.
const RateTest* rate_test(const std::string& name);

/// CUDA puts the profile into an instance's name.
inline bool is_mig_instance(const std::string& model) {
  return contains(model, " MIG ");
}

} // namespace gbench::check
