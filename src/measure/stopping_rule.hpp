#pragma once

#include "measure/sampling.hpp"

#include <functional>
#include <span>

namespace gbench {

/// Called after each sample with all samples so far. Says whether they are enough.
using StoppingRule = std::function<bool(std::span<const double> samples)>;

/// The sampling's criterion, held back by its least number of samples and least time.
StoppingRule make_stopping_rule(const Sampling& sampling,
                                const std::function<double()>& timer_step);

} // namespace gbench
