#pragma once

// The timer sees only what runs in gbench's stream. A launcher could put its work elsewhere, and
// would then seem to take no time.

#include "own_kernel/workspace.hpp"

namespace gbench::own {

/// Returns the program whose kernel holds the stream back.
Program delay_program();

/// Implements Case::probe_host_code. `verifier` is null with --no-verify.
bool probe_launcher(Workspace& workspace, Verifier* verifier);

} // namespace gbench::own
