#pragma once

// The programs that are made from a user's file.

#include "own_kernel/instance.hpp"

namespace gbench::own {

/// The symbol of every program that a host compiler builds. It takes a gbench_own::Call.
inline const std::string entry_name = "gbench_entry";

/// Returns why a `kernel` line needs nvcc or hipcc, with the line that says so. The result is empty
/// if the far quicker NVRTC or hiprtc can compile it.
std::string why_host_compiler(const KernelFile& file, const Rival& rival);

/// `code` is Code::vendor_library for what nvcc or hipcc builds, and else Code::kernels.
Program kernel_program(const Instance& instance, const Point& point, Code code);
Program reference_program(const KernelFile& file, const Point& point);

} // namespace gbench::own
