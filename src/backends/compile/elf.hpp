#pragma once

// These functions read the few parts of a compiler's ELF output that gbench needs.

#include <set>
#include <string>
#include <string_view>

namespace gbench::elf {

/// Returns the ELF file that the image is or that it bundles, or nothing for any other image.
std::string_view file_within(std::string_view image);

std::set<std::string> exported_names(std::string_view file);

/// Returns the symbol of the function whose address the variable holds, or nothing.
std::string function_in_variable(std::string_view file, const std::string& variable);

} // namespace gbench::elf
