#pragma once

// This file defines where the elements of a field lie, and how results are stored. The constants
// are those of cpu.cpp.

#include "common/cpu_vector.hpp"
#include "unstructured/arguments.hpp"

using Real = REAL;

constexpr Dense dense = Dense::DENSE;
constexpr i64 tile_elements = LEVELS > 16 ? 128 : 2048;

class Field {
public:
  MEMBER explicit Field(const MeshField& field) : field_(field) {}

  [[nodiscard]] MEMBER i64 offset(i64 element) const {
    const auto n = static_cast<u64>(element);
    return dense == Dense::elements ? element
                                    : (static_cast<i64>(n % NPROMA) * field_.position_stride) +
                                          (static_cast<i64>(n / NPROMA) * field_.block_stride);
  }

  [[nodiscard]] MEMBER Real* first() const { return static_cast<Real*>(field_.first); }
  [[nodiscard]] MEMBER Real* column(i64 element) const { return first() + offset(element); }

  [[nodiscard]] MEMBER i64 level(i64 k) const {
    return dense == Dense::levels ? k : k * field_.level_stride;
  }

private:
  MeshField field_;
};

DEVICE void store(Real* to, Real value) {
#ifdef __x86_64__
  if constexpr (STREAMING_STORES) {
    asm("movnti %1, %0"
        : "=m"(*to)
        : "r"(load_vector<Select<sizeof(Real) == 4, u32, u64>>(&value)));
    return;
  }
#endif
  *to = value;
}
