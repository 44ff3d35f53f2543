#pragma once

#include "benchmarks/stencils/strategy.hpp"

namespace gbench::stencils::cpu {

extern const Runner runner;
extern const Runner blocked_runner;

/// The block's size along i, j and k. Advection's block has no k.
extern const Option<Tuple> block_size;
extern const Option<Tuple> column_block_size;
extern const Integer vector_size;
extern const Flag streaming_stores;
extern const Integer prefetch_bytes;

/// Chooses --vector-size, and an alignment to match. Vectors along an axis that is not contiguous
/// are gathered element by element, so none are chosen there.
void choose_vectors(Point& point, const Problem& problem, const DeviceInfo& device,
                    bool contiguous);

bool exceeds_caches(const Problem& problem, const DeviceInfo& device);

/// Chooses --streaming-stores, after the vectors and the tile, whose rows are `row_points` long.
void choose_streaming(Point& point, const Problem& problem, const DeviceInfo& device,
                      std::size_t lane_axis, std::int64_t row_points);

/// Chooses a tile of whole rows along `lane_axis`, as far as `max_row` allows, and `rows` of them
/// along `across`. Gives the length of its rows.
std::int64_t choose_tile(Point& point, const Problem& problem, std::size_t lane_axis,
                         std::int64_t max_row, std::size_t across, std::int64_t rows);

/// Returns a recipe with the point's tile, cut to the domain, and with its vectors along
/// `lane_axis`.
Recipe recipe_of(const std::string& file, const Point& point, const Problem& problem,
                 std::size_t lane_axis);

/// Returns the bytes that the kernels' Buffers need for that many rows.
std::int64_t buffer_bytes(const Point& point, const Problem& problem, std::int64_t rows,
                          std::int64_t width);
/// Returns the bytes that the kernels' Climb needs for that many columns.
std::int64_t climb_bytes(const Point& point, const Problem& problem, std::int64_t columns);

} // namespace gbench::stencils::cpu
