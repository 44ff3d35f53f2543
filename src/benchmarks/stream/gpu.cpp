#include "benchmarks/arithmetic.hpp"
#include "benchmarks/stream/cases.hpp"
#include "benchmarks/stream/gpu_tuning.hpp"
#include "benchmarks/stream/stream.hpp"

#include <algorithm>
#include <limits>

namespace gbench::stream {
namespace {

using namespace gpu;

Placement placement(const Point& point) {
  const bool reduces = std::ranges::any_of(
      point[kernels], [](const std::string& name) { return !traffic_of(name).writes_a; });
  // There is room for a partial sum from each of our blocks, or from each 1024 elements for a
  // vendor's.
  const std::uint64_t partial_sums = max_grid + 1 + (size_of(point) / 1024);
  return {.scratch_bytes = reduces ? partial_sums * sizeof(u128) : 0};
}

Plan with_scratch(Plan plan) {
  plan.memory_bytes += placement(plan.point).scratch_bytes;
  return plan;
}

Plan check_native(Point point, const DeviceInfo& device) {
  resolve_size(point, device);
  Plan plan = with_scratch(tune(point, device));
  if (plan.point[vector_size] == 1) {
    plan.idle_options.push_back({&explicit_vectorization, "a vector has only one element"});
  }
  return plan;
}

Program native_program(const Point& point) {
  const std::string& index = point[index_type];
  return {.file = "stream/gpu_native.cu",
          .constants = {{"ELEMENT", type_of(point).kernel_type()},
                        {"INDEX", index.front() + index.substr(index.size() - 2)},
                        {"AXIS", point[axis]},
                        {"FOLD_AXIS", std::string("yzx").substr(axis_index(point), 1)},
                        {"BLOCK_SIZE", point[block_size]},
                        {"VECTOR_SIZE", point[vector_size]},
                        {"UNROLL", point[unroll_factor]},
                        {"EXPLICIT_VECTORS", point[explicit_vectorization]},
                        {"LAUNCH_BOUNDS", point[launch_bounds]},
                        {"LOAD_HINT_NAME", load_hint(point)},
                        {"STORE_HINT_NAME", store_hint(point)},
                        {"PREFETCH_BYTES", point[prefetch_distance]},
                        {"DEPENDENT_LAUNCH", point[pdl]}}};
}

Launch native_launch(const Point& point, const Traffic& kernel) {
  const std::uint64_t tiles = tile_count(point);
  const auto threads = static_cast<std::uint32_t>(point[block_size]);
  Launch launch{.shape = {.shared_bytes = static_cast<std::uint32_t>(point[shared_memory]),
                          .shared_is_padding = point[shared_memory] == usual_padding(kernel),
                          .dependent_launch = point[pdl]}};
  if (!kernel.writes_a) {
    // Several tiles share the cost of a block's sum, once there are blocks enough to fill a GPU.
    launch.tiles_per_block =
        std::max(std::clamp<std::uint64_t>(tiles / 1024, 1, 4), ceil_div(tiles, max_grid));
  }
  const std::uint64_t blocks = ceil_div(tiles, launch.tiles_per_block);
  // Along x CUDA allows 2^31 - 1 blocks, and HIP 2^32 - 1 threads.
  const std::size_t along = axis_index(point);
  const std::uint64_t longest =
      along == 0 ? std::numeric_limits<std::uint32_t>::max() / std::max(threads, 2U) : max_grid;
  const std::uint64_t folds = ceil_div(blocks, longest);
  launch.shape.block.at(along) = threads;
  launch.shape.grid.at(along) = static_cast<std::uint32_t>(ceil_div(blocks, folds));
  launch.shape.grid.at((along + 1) % 3) = static_cast<std::uint32_t>(folds);
  return launch;
}

Plan check_vendor(Point point, const DeviceInfo& device) {
  resolve_size(point, device);
  return with_scratch(plan_kernels(point));
}

Program vendor_program(const Point& point) {
  return {.file = "stream/gpu_vendor.cu",
          .constants = {{"ELEMENT", type_of(point).kernel_type()}},
          .code = Code::vendor_library};
}

} // namespace

Benchmark gpu_native() {
  return declare(
      {.path = "stream cuda-hip native",
       .summary = "gbench's own kernels, with every knob",
       .example = "--array-size '[1024-268435456:*2]' > results.csv",
       .device = DeviceKind::gpu,
       .fastest = true,
       .parameters = tuning_parameters(),
       .smoke_tests =
           {"--array-size 5003 --dtype [f32,i8,i16,i32,i64,i128] --streaming-loads "
            "--streaming-stores",
            "--array-size 70001 --dtype f32 --axis [n=x,y,z] --block-size [n=100,192,64] "
            "--vector-size [n=3,1,8] --unroll-factor [n=2,3,1] --index-type [n=int32,uint32,int64] "
            "--explicit-vectorization=[n=true,true,false]"},
       .check = check_native},
      {.program = native_program, .placement = placement, .launch = native_launch});
}

Benchmark gpu_vendor() {
  return declare({.path = "stream cuda-hip vendor",
                  .summary = "CUB's or rocPRIM's transform and reduce",
                  .example = "--kernels '[triad,dot]' --dtype '[float32,float64]'",
                  .device = DeviceKind::gpu,
                  .code = Code::vendor_library,
                  .check = check_vendor},
                 {.program = vendor_program, .placement = placement});
}

} // namespace gbench::stream
