#pragma once

#include "gbench/point.hpp"
#include "gbench/program.hpp"

#include <map>
#include <string>
#include <string_view>

namespace gbench {

/// Returns the files of kernels/ by relative path. It is defined in a file that the build
/// generates.
const std::map<std::string_view, std::string_view>& embedded_kernels();

/// Returns the program as one self-contained text: its constants, then its file with the kernel
/// headers that it includes in place. Follows the point's --kernel-dir. Throws PointFailure.
std::string program_source(const Program& program, const Point& point);

/// Notes each file of the program that the point's --kernel-dir lacks, and that therefore comes
/// from the binary. Throws InvalidPoint if the folder has no kernel at all.
void check_kernel_dir(const Program& program, const Point& point);

} // namespace gbench
