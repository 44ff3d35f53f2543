#pragma once

#include "backends/compile/compiler.hpp"
#include "backends/cuda/toolkits.hpp"
#include "base/shared_library.hpp"

#include <vector>

namespace gbench::cuda {

/// One NVRTC of the machine, loaded.
struct Nvrtc {
  SharedLibrary library;
  fs::path file;
  Release release = 0;
  /// The compute capabilities that it compiles for, such as 90, from the oldest to the newest.
  std::vector<int> capabilities;

  [[nodiscard]] bool knows(int capability) const;
  /// Returns a text such as "CUDA 12.4 in /opt/cuda/lib64".
  [[nodiscard]] std::string describe() const;
};

/// Returns the first NVRTC that is acceptable, or null. Later ones are not loaded. Throws
/// PointFailure if the machine has none at all.
const Nvrtc* find_nvrtc(const std::function<bool(const Nvrtc&)>& is_acceptable);

/// Gives machine code for an sm_ target, and PTX for a compute_ one.
Compiler nvrtc_compiler(const Nvrtc& nvrtc, const Names& flags, bool ptx,
                        const std::string& kernel_expression);

} // namespace gbench::cuda
