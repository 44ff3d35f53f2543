#pragma once

// The files that a compiler reads. They are found without running it, since that would cost each
// cached kernel most of the time that the cache saves.

#include "backends/compile/compiler.hpp"

namespace gbench {

/// Returns a digest that changes with the compiler's flags and inputs, with each file that they
/// name, and with each header that `source` may include. Conditions are not evaluated, so it covers
/// more headers than the compiler reads. Throws PointFailure if the compiler does not answer.
std::string digest_of_inputs(const std::string& source, const Compiler& compiler);

/// Whether a file has changed since it went into a digest. A process reads each file only once.
bool have_inputs_changed();

} // namespace gbench
