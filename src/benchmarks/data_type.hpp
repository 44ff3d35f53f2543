#pragma once

#include "gbench/parameter.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gbench {

struct DataType {
  std::string name;
  Names aliases;
  std::uint64_t bytes = 0;
  bool floating = false;
  bool is_signed = true;

  /// Returns the float or unsigned type of this width in kernels/common/types.hpp.
  [[nodiscard]] std::string kernel_type() const;
  /// Returns the same type, but signed if this is a signed integer.
  [[nodiscard]] std::string signed_kernel_type() const;
  /// Formats an element for a message. Integers wider than 64 bits are in hexadecimal.
  [[nodiscard]] std::string format(const std::byte* element) const;
};

const DataType& data_type(const std::string& name);

/// Returns the choices of a --dtype option.
std::vector<Choice> data_type_choices(const Names& names);

} // namespace gbench
