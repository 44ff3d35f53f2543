#pragma once

#include "benchmarks/stream/arrays.hpp"

namespace gbench::stream {

struct Launch {
  Shape shape{};
  std::uint64_t tiles_per_block = 1;
};

/// What sets one implementation apart once its options are chosen.
struct Implementation {
  std::function<Program(const Point&)> program;
  std::function<Placement(const Point&)> placement;
  /// This is empty where the kernel shapes its own work.
  std::function<Launch(const Point&, const Traffic&)> launch{};
};

/// Completes a declaration with the problem and with the implementation's programs and cases.
Benchmark declare(Benchmark benchmark, const Implementation& implementation);

} // namespace gbench::stream
