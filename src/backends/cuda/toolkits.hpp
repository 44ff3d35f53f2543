#pragma once

// These functions find the CUDA Toolkits on this machine. It need not be the machine that built
// gbench.

#include "base/files.hpp"
#include "base/shared_library.hpp"
#include "gbench/value.hpp"

#include <vector>

namespace gbench::cuda {

/// A CUDA release as the driver counts it: 12040 is 12.4.
using Release = int;

inline constexpr Release oldest_release = 12000;

std::string release_name(Release release);
/// Returns the release that follows `word` in the text, as in "release 12.4", or 0.
Release release_after(std::string_view word, const std::string& text);

/// Returns the folders of toolkits, with the user's choice first. Some may not exist.
std::vector<fs::path> toolkit_roots();

/// Returns the library names and paths to try for NVRTC, in the order of preference. Some may not
/// load.
Names nvrtc_candidates();

/// Loads a library such as "libcupti", of the major release whose headers gbench was built with.
/// Throws PointFailure, with the way to get it.
SharedLibrary load_toolkit_library(const std::string& stem);

} // namespace gbench::cuda
