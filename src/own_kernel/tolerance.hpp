#pragma once

// These functions decide how far a kernel's results may be from the right ones.
// docs/kernel-files.md explains the rules.

#include "own_kernel/problem_data.hpp"

namespace gbench::own {

/// Sets the allowed errors of `data.first`. Throws UsageError if zeros or an empty kernel
/// would pass, or nearly.
void judge_first_results(const Instance& instance, ProblemData& data);
/// Sets the allowed errors of all results, once the other data sets' results are known too.
void judge_later_results(const Instance& instance, ProblemData& data);

/// Names the tolerance that would have passed, for the message of a result whose largest error is
/// `worst`.
std::string tolerance_advice(const Instance& instance, const ArgumentInstance& array,
                             const RightResult& result, double worst);

} // namespace gbench::own
