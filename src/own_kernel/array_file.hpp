#pragma once

// The .npy files of a user's arrays.

#include "own_kernel/instance.hpp"

namespace gbench::own {

/// `name` is relative to the file that has the line. Throws InvalidPoint.
Tuple shape_of_array_file(const Location& where, const std::string& name);

/// Reads the header alone. Throws InvalidPoint if the file cannot be this array's.
void check_array_file(const ArgumentInstance& array, const std::string& file);

/// Returns the values in host memory, in C's order and in the array's type. Only expected results
/// are rounded to that type; an input that would change is refused with a UsageError.
Buffer read_array_file(const ArgumentInstance& array, const std::string& file, bool may_round);

} // namespace gbench::own
