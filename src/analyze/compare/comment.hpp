#pragma once

#include "analyze/compare/comparison.hpp"

namespace gbench::analyze {

/// Writes Markdown for a pull request: the verdict, the rows that changed, and the rest folded
/// away.
void write_comment(const Comparison& comparison, const Both<std::string>& files, Sink& sink);

} // namespace gbench::analyze
