#pragma once

// Which rows and columns of a frame a chart draws.

#include "analyze/glossary.hpp"
#include "analyze/query/arrange.hpp"

namespace gbench::analyze {

/// What runs along x, what tells the curves apart, and what varies besides.
struct Roles {
  const Series* along = nullptr;
  Keys apart{};
  Keys pooled{};
};

Roles find_roles(const Frame& frame, const Glossary& glossary, const Arrangement& arrangement);

/// A file of several benchmarks has no one x axis, so its longest sweep is drawn: of rates, if any.
Rows longest_sweep(const Frame& frame);

/// What runs along y. Throws UsageError.
const Series& plotted_column(const Frame& frame, const Glossary& glossary,
                             const Arrangement& arrangement);

} // namespace gbench::analyze
