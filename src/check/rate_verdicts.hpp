#pragma once

// The tests that hold a rate or a latency against limits.

#include "check/verdict.hpp"

namespace gbench::check {

/// Returns a verdict for each figure that the device has of that test, and at least one. Of a GPU's
/// peers, only the worst gives a verdict.
Verdicts judge_rates(const Subject& subject, const std::string& test);

/// Compares the GPU with the others of its model in the node.
Verdict judge_same_model(const Subject& subject);

} // namespace gbench::check
