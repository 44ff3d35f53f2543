#pragma once

// The tables that `analyze print` shows to people.

#include "analyze/glossary.hpp"
#include "analyze/query/arrange.hpp"
#include "results/page.hpp"

namespace gbench {

/// Rates are in GB/s. Unless the user groups or selects, each family of benchmarks gets a table, in
/// which the result directly follows what tells the rows apart.
void print_tables(analyze::Frame frame, const analyze::Arrangement& how,
                  const analyze::Glossary& glossary, Page& page);

} // namespace gbench
