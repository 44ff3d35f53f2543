#pragma once

#include "benchmarks/stencils/strategy.hpp"

namespace gbench::stencils::gpu {

extern const Runner runner;

/// The block's size along i, j and k. Advection's block has no k.
extern const Option<Tuple> block_size;
extern const Option<Tuple> column_block_size;

/// Returns enough blocks to cover the domain, with x, y and z along the axes in this order.
Triple blocks_over(const Problem& problem, const Triple& tile,
                   const std::array<std::size_t, 3>& order = {0, 1, 2});

/// The loop in which each thread takes a brick of adjacent points.
namespace bricks {
extern const Option<Tuple> threads_per_block;
extern const Integer band;
void tune(Point& point, const Problem& problem, const DeviceInfo& device);
Recipe recipe(const Point& point, const Problem& problem);
} // namespace bricks

} // namespace gbench::stencils::gpu
