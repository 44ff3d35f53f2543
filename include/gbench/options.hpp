#pragma once

// The options that benchmarks and back ends have in common.

#include "gbench/parameter.hpp"

namespace gbench::options {

extern const Integer seed;
extern const Integer device;
extern const Text compiler;
extern const Text compiler_flags;
extern const Text kernel_dir;
extern const Flag print_code;
extern const Flag verify;

/// Only the benchmarks that time the launch path have this option.
extern const Integer iters;

/// Only the benchmarks that list this option have it.
extern const Integer memory_node;

/// Only sustained benchmarks have these two options.
extern const Real duration;
extern const Real interval;

// CPU back ends
extern const Integer threads;
extern const Text platform_preset;
/// Only the benchmarks that list this option have it.
extern const Integer cpu_node;
/// Only the benchmarks that list this option have it. They need a column named counter.
extern const Text perf_counter;

// Python
extern const Text python;
extern const Text platform;
extern const Flag print_jaxpr;

// GPU back ends
extern const Text backend;
extern const Text gpu_architecture;
extern const Flag telemetry;
extern const Flag counters;
extern const Option<Names> metrics;

} // namespace gbench::options
