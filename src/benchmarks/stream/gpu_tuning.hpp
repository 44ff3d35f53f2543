#pragma once

// The tuning options of the GPU's native STREAM, and how the unset ones are chosen.

#include "benchmarks/stream/problem.hpp"

namespace gbench::stream::gpu {

extern const Integer block_size;
extern const Integer vector_size;
extern const Integer unroll_factor;
extern const Text axis;
extern const Flag explicit_vectorization;
extern const Flag launch_bounds;
extern const Text index_type;
extern const Integer prefetch_distance;
extern const Integer shared_memory;
extern const Flag pdl;

/// The most blocks along y or z, and the most that a reduction uses.
inline constexpr std::uint64_t max_grid = 65535;

Parameters tuning_parameters();
/// The point's size must be resolved. Throws InvalidPoint.
Plan tune(Point point, const DeviceInfo& device);

std::size_t axis_index(const Point& point);
/// Returns the value of --shared-memory that gbench chooses where it limits the blocks that run at
/// once.
std::int64_t usual_padding(const Traffic& kernel);
std::uint64_t tile_count(const Point& point);
std::string load_hint(const Point& point);
std::string store_hint(const Point& point);

} // namespace gbench::stream::gpu
