#pragma once

#include "sweep/sweep.hpp"

#include <optional>

namespace gbench::check {

/// What is to be measured, as the command line gave it.
struct Options {
  /// The level is quick or long.
  std::string level;
  /// The time of both burns together, in a long check.
  double burn_seconds = 0;
  /// The share of the free memory that the memory test takes.
  std::optional<double> fraction{};
  std::optional<std::int64_t> expected_gpus{};
  bool tests_cpu = true;
  bool tests_gpus = true;
  /// If this is empty, the back end that has a GPU is used.
  std::string backend{};
  /// If this is empty, all GPUs are tested, or under a launcher those of this rank.
  std::vector<std::int64_t> gpu_ids{};
  /// A call to a GPU has hung after this long. Starting the driver may take twice as long.
  double hang_seconds = 0;
  /// Each benchmark gets these settings too.
  Settings passed_on{};

  [[nodiscard]] bool is_long() const { return level == "long"; }
};

} // namespace gbench::check
