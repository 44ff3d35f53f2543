#pragma once

// This file holds what latency and bandwidth have in common: the working set, where it lies, and
// which cache the device's own figures say that it fits.

#include "gbench/benchmark.hpp"

namespace gbench::memory {

extern const Integer size;

/// How much of a working set each cache level holds, from the first on. It is 0 for a level that
/// has no part.
using Capacities = std::vector<std::uint64_t>;
using CapacitiesOf = Capacities (*)(const Point&, const DeviceInfo&);

/// Returns the first level that holds that much, counted from 0, or else the number of levels.
std::size_t level_of(std::uint64_t bytes, const Capacities& capacities);

/// Rounds the size down to a multiple of `unit`, and checks that it is `least` or more. The plan
/// has no cases yet. Throws InvalidPoint.
Plan plan_working_set(Point point, const DeviceInfo& device, std::uint64_t unit,
                      std::uint64_t least);

/// Allocates the working set with the pages that the options ask for.
Buffer allocate_working_set(const Point& point, Device& device, std::uint64_t bytes);

/// Returns the values of the columns that `with_working_set` declares.
Results describe_working_set(const Point& point, Device& device, const std::byte* memory,
                             const Capacities& capacities);

Program verifier_program();

/// Adds the options, the default sweep and the columns.
Benchmark with_working_set(Benchmark benchmark, CapacitiesOf capacities_of);

} // namespace gbench::memory
