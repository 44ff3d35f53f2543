#pragma once

#include "backends/compile/compiler.hpp"

#include <vector>

namespace gbench::cuda {

/// Gives machine code for an sm_ target, and PTX for a compute_ one. Throws PointFailure.
Compiler nvrtc_compiler(const Names& flags, bool ptx);

/// Compute capabilities, such as 90, that the toolkit compiles for.
const std::vector<int>& supported_capabilities();

} // namespace gbench::cuda
