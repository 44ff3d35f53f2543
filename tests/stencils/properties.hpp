#pragma once

#include "support/run.hpp"

namespace gbench::test {

/// Runs every stencil below the path over random small domains, halos and layouts. In round 0 the
/// tuning is left to gbench, and every point must verify. In later rounds it is random, and a point
/// may instead be refused, but each stencil must verify with some tuning. GBENCH_TEST_SEED picks
/// other cases than the usual ones.
void check_stencil_properties(Sandbox& sandbox, const std::string& path, unsigned round,
                              const std::string& options);

} // namespace gbench::test
