#pragma once

// Checks that an edited kernel file has the functions that its benchmark calls.

#include "gbench/program.hpp"

#include <string_view>

namespace gbench {

/// Returns source text to append to the program's own. It does not compile if an entry point takes
/// another argument. It is empty unless the point has a --kernel-dir.
std::string argument_checks(const Program& program, const Point& point);

/// Returns a message that names the first entry point that the compiled program lacks, or nothing.
/// The image may be PTX, an ELF file, or a bundle that holds one.
std::string missing_entry_point(const Program& program, std::string_view image);

} // namespace gbench
