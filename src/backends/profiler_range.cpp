#include "backends/profiler_range.hpp"

#ifdef GBENCH_CUDA_ROOT
#include <nvtx3/nvToolsExt.h>
#endif

namespace gbench {

#ifdef GBENCH_CUDA_ROOT
ProfilerRange::ProfilerRange(const std::string& name) {
  nvtxRangePushA(name.c_str());
}
ProfilerRange::~ProfilerRange() {
  nvtxRangePop();
}
#else
ProfilerRange::ProfilerRange(const std::string& /*name*/) {}
ProfilerRange::~ProfilerRange() = default;
#endif

} // namespace gbench
