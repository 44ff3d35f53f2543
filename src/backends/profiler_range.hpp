#pragma once

#include <string>

namespace gbench {

/// An NVTX range, by which a profiler finds one launch. Without the CUDA Toolkit there is none.
class ProfilerRange {
public:
  explicit ProfilerRange(const std::string& name);
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange();
};

} // namespace gbench
