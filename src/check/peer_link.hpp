#pragma once

#include "check/gpu_survey.hpp"

namespace gbench::check {

/// Returns the cells that say what connects two GPUs: its kind, and the rate of its active NVLinks.
Results peer_link_cells(const GpuSurvey::Gpu& from, const GpuSurvey::Gpu& to);

} // namespace gbench::check
