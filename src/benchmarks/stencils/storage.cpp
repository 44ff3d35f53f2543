#include "benchmarks/stencils/storage.hpp"

#include "benchmarks/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace gbench::stencils {

namespace option {

const Integer storage_block_size{{.name = "storage-block-size",
                                  .unit = "points",
                                  .help = "Points along i in a chunk",
                                  .when_unset = "a cache line, or a vector",
                                  .minimum = 1,
                                  .maximum = 1 << 16,
                                  .tries = {"[4-64:*2]"}}};

} // namespace option

namespace {

/// Addresses this far apart share a set of a first-level cache.
constexpr std::int64_t set_period_bytes = 4096;
constexpr auto guard_bytes = static_cast<std::int64_t>(field_guard_bytes);

} // namespace

void choose_storage(Point& point, const Problem& problem, const DeviceInfo& device) {
  const bool gpu = device.kind == DeviceKind::gpu;
  if (point.choose(field_option::alignment, gpu ? 2 * line_bytes : line_bytes) %
          problem.element_bytes() !=
      0) {
    point.refuse(field_option::alignment,
                 fmt::format("it must be a multiple of the {} bytes of a {}", problem.type.bytes,
                             problem.type.name));
  }
  if (point.choose(field_option::huge_pages, gpu ? "none" : "transparent") != "none" && gpu) {
    point.refuse(field_option::huge_pages,
                 "the fields are made on the GPU, whose driver chooses the pages");
  }
  point.choose(field_option::offset_allocations, !gpu);
}

Storage::Storage(const Problem& problem, const Point& point)
    : problem_(problem), chunk_(point.value_or(option::storage_block_size, 1)),
      alignment_(
          std::max<std::int64_t>(point[field_option::alignment] / problem.element_bytes(), 1)),
      displacement_(point[field_option::offset_allocations]
                        ? round_up(line_bytes / problem.element_bytes(), alignment_)
                        : 0),
      lead_(problem.halo) {
  const bool blocked = point.has(option::storage_block_size);
  lead_[0] = ceil_div(lead_[0], chunk_);
  elements_ = blocked ? round_up(chunk_, alignment_) : 1;
  for (const std::size_t axis : problem.order) {
    extent_.at(axis) =
        ceil_div(problem.size.at(axis), axis == 0 ? chunk_ : 1) + (2 * lead_.at(axis));
    strides_.at(axis) = elements_;
    corner_to_interior_ += lead_.at(axis) * elements_;
    elements_ = round_up(elements_ * extent_.at(axis), alignment_);
  }
}

Geometry Storage::geometry() const {
  Geometry geometry{};
  std::ranges::copy(problem_.size, std::begin(geometry.size));
  std::ranges::copy(strides_, std::begin(geometry.stride));
  std::ranges::copy(lead_, std::begin(geometry.lead));
  geometry.chunk = chunk_;
  geometry.nesting.start = -corner_to_interior_;
  for (std::uint32_t rank = 0; rank < 3; ++rank) {
    const std::size_t axis = problem_.order.at(2 - rank);
    geometry.nesting.strides[rank] = strides_.at(axis);
    geometry.nesting.ranks[axis] = rank;
  }
  return geometry;
}

std::int64_t Storage::offset(const Triple& point) const {
  return (point[0] / chunk_ * strides_[0]) + (point[0] % chunk_) + (point[1] * strides_[1]) +
         (point[2] * strides_[2]);
}

std::int64_t Storage::flat_size() const {
  return offset({problem_.size[0] - 1, problem_.size[1] - 1, problem_.size[2] - 1}) + 1;
}

std::int64_t Storage::period_of(std::size_t axis) const {
  const auto* const slower = std::ranges::find(problem_.order, axis) + 1;
  return slower == problem_.order.end() ? 0 : strides_.at(*slower);
}

std::int64_t Storage::allocation() const {
  return elements_ + alignment_ +
         (((2 * guard_bytes) + set_period_bytes) / problem_.element_bytes());
}

std::int64_t Storage::origin(const std::byte* memory, int number) const {
  const std::int64_t bytes = problem_.element_bytes();
  const std::int64_t start = std::bit_cast<std::int64_t>(memory) / bytes;
  const std::int64_t places =
      ceil_div(set_period_bytes / bytes, std::max<std::int64_t>(displacement_, 1));
  return round_up(start + (guard_bytes / bytes) + corner_to_interior_, alignment_) - start +
         (number % places * displacement_);
}

std::string Storage::describe(std::int64_t offset) const {
  std::int64_t rest = offset + corner_to_interior_;
  if (rest < 0 || rest >= elements_) {
    return rest < 0 ? "before the field" : "after the field";
  }
  Triple point{};
  bool in_padding = false;
  bool in_halo = false;
  for (const std::size_t axis : {problem_.order[2], problem_.order[1], problem_.order[0]}) {
    in_padding = in_padding || rest / strides_.at(axis) >= extent_.at(axis);
    point.at(axis) = (rest / strides_.at(axis)) - lead_.at(axis);
    rest %= strides_.at(axis);
  }
  point[0] = (point[0] * chunk_) + rest;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    in_halo = in_halo || point.at(axis) < 0 || point.at(axis) >= problem_.size.at(axis);
  }
  if (in_padding || rest >= chunk_) {
    return "in the padding";
  }
  return fmt::format("at ({}, {}, {}){}", point[0], point[1], point[2],
                     in_halo ? ", in the halo" : "");
}

} // namespace gbench::stencils
