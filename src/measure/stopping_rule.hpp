#pragma once

#include "measure/sampling.hpp"

#include <functional>
#include <span>

namespace gbench {

/// A rule is called after each sample with all samples so far, and returns whether they are enough.
using StoppingRule = std::function<bool(std::span<const double> samples)>;

/// Returns the sampling's criterion, which is not met before the minimum number of samples and the
/// minimum time.
StoppingRule make_stopping_rule(const Sampling& sampling,
                                const std::function<double()>& timer_step);

} // namespace gbench
