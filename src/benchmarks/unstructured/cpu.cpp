#include "benchmarks/data_type.hpp"
#include "benchmarks/fields.hpp"
#include "benchmarks/rotation.hpp"
#include "benchmarks/unstructured/mesh_data.hpp"
#include "benchmarks/unstructured/unstructured.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <bit>
#include <memory>

namespace gbench::unstructured {
namespace {

const Integer tile_levels{{.name = "tile-levels",
                           .help = "Levels that share one look-up of the neighbours",
                           .when_unset = "chosen for the stencil and the layout",
                           .minimum = 1,
                           .maximum = 1e9,
                           .tries = {"[1-16:*2]"}}};

const Integer vector_size{{.name = "vector-size",
                           .unit = "elements",
                           .help = "The SIMD length that the innermost loop is asked for",
                           .when_unset = "32 bytes where that loop is contiguous, else 1",
                           .minimum = 1,
                           .maximum = 64,
                           .tries = {"[1-16:*2]"}}};

const Flag streaming_stores{{.name = "streaming-stores",
                             .help = "Write the outputs past the caches",
                             .when_unset = "true for a copy beyond the caches",
                             .tries = {"[false,true]"}}};

Dense dense_in(const Mesh& mesh, const Point& point) {
  const auto all_fields = [&](const auto& test) {
    return std::ranges::all_of(
        mesh.parts, [&](const Mesh::Part& part) { return part.is_table() || test(part.shape); });
  };
  const std::int64_t block = point[option::nproma];
  if (all_fields([&](const MeshField& field) {
        return field.block_stride == block && (block == 1 || field.position_stride == 1);
      })) {
    return Dense::elements;
  }
  if (all_fields([](const MeshField& field) { return field.level_stride <= 1; })) {
    return Dense::levels;
  }
  return block > 1 && mesh.parts.back().shape.position_stride == 1 ? Dense::positions
                                                                   : Dense::nothing;
}

/// A short block that lies together with all its levels is finished before the next. Otherwise
/// reading the tables again for each level is faster than keeping the neighbours.
std::int64_t usual_tile_levels(const Mesh& mesh, const Point& point) {
  constexpr std::int64_t short_block = 64;
  const MeshField& output = mesh.parts.back().shape;
  const bool copies = mesh.stencil == MeshStencil::copy;
  if (output.level_stride == 1 || (output.level_stride < output.block_stride &&
                                   (copies || point[option::nproma] <= short_block))) {
    return output.levels;
  }
  return copies || dense_in(mesh, point) != Dense::nothing ? 1 : 4;
}

Plan check(MeshStencil stencil, const std::string& name, Point point, const DeviceInfo& device) {
  point.choose(field_option::alignment, 0);
  point.choose(field_option::huge_pages, "transparent");
  point.choose(field_option::offset_allocations, true);
  const Mesh mesh(stencil, point);
  const Dense dense = dense_in(mesh, point);
  const bool copies = stencil == MeshStencil::copy;
  const bool is_flat = point.choose(tile_levels, usual_tile_levels(mesh, point)) == 1;
  const bool copies_across_blocks =
      dense == Dense::nothing && mesh.parts.back().shape.block_stride == 1 &&
      !keeps_earlier_kernel(point, "unstructured/cpu.cpp", "unstructured/copy.hpp");
  const bool has_vectors = (copies && (dense == Dense::positions || copies_across_blocks)) ||
                           (is_flat ? copies && dense == Dense::elements : dense == Dense::levels);
  point.choose(vector_size, has_vectors ? static_cast<std::int64_t>(
                                              32 / data_type(point[field_option::dtype]).bytes)
                                        : 1);
  if (!std::has_single_bit(point.count(vector_size))) {
    point.refuse(vector_size, "a vector's size is a power of two");
  }
  const bool can_stream = device.has(Feature::sse2);
  const bool is_faster =
      copies && has_vectors && mesh.credited_bytes() > device.last_level_cache_bytes;
  if (point.choose(streaming_stores, can_stream && is_faster) && !can_stream) {
    point.refuse(streaming_stores, "only x86 has a streaming store of one element");
  }
  const double bytes = static_cast<double>(point[field_option::data_sets]) *
                       static_cast<double>(mesh.memory_bytes(point) + mesh.verifier_bytes(point));
  Plan plan{point, static_cast<std::uint64_t>(std::min(bytes, 0x1p62)), {{name, point}}};
  if (copies) {
    for (const Parameter* unused :
         Parameters{&option::skip_values, &option::table_layout, &option::table_type}) {
      plan.idle_options.push_back({unused, "copy has no edges and no neighbour table"});
    }
  }
  return plan;
}

Program kernel_program(MeshStencil stencil, const Point& point) {
  Program program = program_of("cpu.cpp", point);
  program.entry_points = {{"mesh_kernel", "MeshArguments", sizeof(MeshArguments)}};
  program.constants.insert(
      program.constants.end(),
      {{"STENCIL", Names{"copy", "edge_sum", "nabla"}.at(static_cast<std::size_t>(stencil))},
       {"NPROMA", point[option::nproma]},
       {"SKIP_VALUES", point[option::skip_values]},
       {"DENSE", Names{"elements", "positions", "levels", "nothing"}.at(
                     static_cast<std::size_t>(dense_in(Mesh(stencil, point), point)))},
       {"LEVELS", point[tile_levels]},
       {"VECTOR_SIZE", point[vector_size]},
       {"STREAMING_STORES", point[streaming_stores]}});
  return program;
}

Case make_case(MeshStencil stencil, const Point& point, Device& device) {
  const Mesh mesh(stencil, point);
  const Kernel kernel = device.load(kernel_program(stencil, point), "mesh_kernel");
  const auto sets =
      std::make_shared<Rotation<MeshData>>(point[field_option::data_sets], [&](int number) {
        return MeshData(mesh, point, device, number);
      });
  return {.launch = [=] { kernel({}, sets->take_next()); },
          .verifier = sets,
          .bytes = mesh.credited_bytes(),
          .footprint = point.count(field_option::data_sets) * mesh.memory_bytes(point)};
}

Benchmark declare(MeshStencil stencil, const std::string& name, const std::string& summary) {
  Benchmark benchmark{
      .path = "unstructured openmp basic " + name,
      .summary = summary,
      .work = memory_traffic(
          "Each field once, without the neighbour tables. bandwidth is those bytes over the "
          "median time, in GB/s."),
      .example = "--domain 512 512 80 --nproma '[1-64:*4]' --layout 2 0 1",
      .headline = {.averages_rate = true},
      .parameters = {&field_option::domain, &option::skip_values, &field_option::dtype,
                     &option::layout, &option::nproma, &option::table_layout, &option::table_type,
                     &tile_levels, &vector_size, &streaming_stores, &options::perf_counter,
                     &field_option::alignment, &field_option::huge_pages,
                     &field_option::offset_allocations, &field_option::data_sets},
      .columns = {{"counter"}},
      .smoke_tests = {"--domain 71 31 5 --dtype float32"}};
  benchmark.rows = [name](const Point& point) { return std::vector<PlannedCase>{{name, point}}; };
  benchmark.check = [=](Point point, const DeviceInfo& device) {
    return check(stencil, name, std::move(point), device);
  };
  benchmark.programs = [=](const Plan& plan) {
    return std::vector{program_of("verifier.cpp", plan.point), kernel_program(stencil, plan.point)};
  };
  benchmark.prepare = [=](const Plan& plan, Device& device) {
    return std::vector{make_case(stencil, plan.point, device)};
  };
  return benchmark;
}

} // namespace

std::vector<Benchmark> cpu_benchmarks() {
  return {declare(MeshStencil::copy, "copy", "Each vertex's value, with no table"),
          declare(MeshStencil::edge_sum, "edge-sum", "The sum over each vertex's edges"),
          declare(MeshStencil::nabla, "nabla",
                  "A gradient: onto the edges, and back onto the vertices")};
}

} // namespace gbench::unstructured
