#pragma once

// These functions derive what sbench's files do not say from its names of benchmarks.

#include <string>

namespace gbench::analyze::sbench {

/// Turns sbench's name of a class into a path such as "stencils openmp basic copy". Any other name
/// stays as it is.
std::string path_of(const std::string& benchmark_name);

/// Returns the kernel's name for a row that has none, or an empty text if the path does not give
/// it.
std::string name_in_path(const std::string& path);

bool runs_on_gpu(const std::string& path);

/// Returns the unit of `bandwidth` for a row that has none.
std::string bandwidth_unit(const std::string& benchmark_name);

} // namespace gbench::analyze::sbench
