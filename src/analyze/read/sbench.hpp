#pragma once

// What sbench's files leave unsaid, and what follows from its names of benchmarks.

#include <string>

namespace gbench::analyze::sbench {

/// "stencils openmp basic copy" for sbench's name of that class; any other name as it is.
std::string path_of(const std::string& benchmark_name);

/// The kernel's name, for a row that has none. Empty if the path does not tell it.
std::string name_in_path(const std::string& path);

bool runs_on_gpu(const std::string& path);

/// The unit of `bandwidth`, for a row that has none.
std::string bandwidth_unit(const std::string& benchmark_name);

} // namespace gbench::analyze::sbench
