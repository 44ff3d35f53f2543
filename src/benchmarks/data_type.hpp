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

  /// The float or unsigned type of this width in kernels/common/types.hpp.
  [[nodiscard]] std::string kernel_type() const;
  /// The same with the sign that an integer has.
  [[nodiscard]] std::string signed_kernel_type() const;
  /// An element's value for a message; integers wider than 64 bits in hexadecimal.
  [[nodiscard]] std::string format(const std::byte* element) const;
};

const DataType& data_type(const std::string& name);

/// For a --dtype option.
std::vector<Choice> data_type_choices(const Names& names);

} // namespace gbench
