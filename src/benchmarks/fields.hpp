#pragma once

// Structured and unstructured stencils share these options for their fields.

#include "gbench/parameter.hpp"

namespace gbench {

namespace field_option {
extern const Option<Tuple> domain;
extern const Text dtype;
extern const Integer alignment;
extern const Text huge_pages;
extern const Flag offset_allocations;
extern const Integer data_sets;
} // namespace field_option

inline constexpr std::int64_t line_bytes = 64;
inline constexpr std::int64_t page_bytes = 4096;

} // namespace gbench
