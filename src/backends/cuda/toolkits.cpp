#include "backends/cuda/toolkits.hpp"

#include "backends/compile/compiler.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <cuda.h>
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace gbench::cuda {
namespace {

/// NVRTC's functions are the same in all of these, so the build's own is only the first choice.
Names nvrtc_names() {
  constexpr int built = CUDA_VERSION / 1000;
  Names names{fmt::format("libnvrtc.so.{}", built)};
  for (int major = std::max(built, 13) + 1; major >= oldest_release / 1000; --major) {
    if (major != built) {
      names.push_back(fmt::format("libnvrtc.so.{}", major));
    }
  }
  return names;
}

/// Returns the names and paths to try for a library of one of those names, in the order of
/// preference.
Names library_candidates(const Names& names) {
  Names folders = split(environment("LD_LIBRARY_PATH"), ':');
  std::erase(folders, "");
  for (const fs::path& root : toolkit_roots()) {
    folders.insert(folders.end(), {root / "lib64", root / "lib", root / "extras/CUPTI/lib64"});
  }
  Names candidates;
  for (const std::string& folder : folders) {
    for (const std::string& name : names) {
      std::error_code missing;
      const std::string file = fs::canonical(fs::path(folder) / name, missing);
      if (!missing && std::ranges::count(candidates, file) == 0) {
        candidates.push_back(file);
      }
    }
  }
  // The loader looks for these in the binary's run path and in the system's folders.
  candidates.insert(candidates.end(), names.begin(), names.end());
  return candidates;
}

} // namespace

std::string release_name(Release release) {
  return fmt::format("{}.{}", release / 1000, release % 1000 / 10);
}

Release release_after(std::string_view word, const std::string& text) {
  const std::size_t place = text.rfind(word);
  int major = 0;
  char dot = 0;
  int minor = 0;
  if (place != std::string::npos) {
    std::istringstream(text.substr(place + word.size())) >> major >> dot >> minor;
  }
  return (1000 * major) + (10 * minor);
}

std::vector<fs::path> toolkit_roots() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"}) {
    if (!environment(variable).empty()) {
      roots.emplace_back(environment(variable));
    }
  }
  if (const std::string nvcc = find_program("nvcc"); !nvcc.empty()) {
    roots.push_back(fs::canonical(nvcc).parent_path().parent_path());
  }
  roots.emplace_back(GBENCH_CUDA_ROOT);
  std::ranges::copy(files_starting_with("/usr/local", "cuda"), std::back_inserter(roots));
  return roots;
}

Names nvrtc_candidates() {
  return library_candidates(nvrtc_names());
}

SharedLibrary load_toolkit_library(const std::string& stem) {
  const std::string name = fmt::format("{}.so.{}", stem, CUDA_VERSION / 1000);
  for (const std::string& candidate : library_candidates({name})) {
    try {
      return SharedLibrary(candidate);
    } catch (const PointFailure&) {
      continue;
    }
  }
  throw PointFailure("{} is not found; load the module of CUDA {}, or set CUDA_HOME or "
                     "LD_LIBRARY_PATH",
                     name, CUDA_VERSION / 1000);
}

} // namespace gbench::cuda
