#pragma once

#include "emulator/scheduler.hpp"
#include "support/run.hpp"

namespace gbench::test {

std::unique_ptr<Backend> make_emulated_backend(const std::string& name, Schedule schedule);

/// A sandbox whose `hip` back end is two emulated GPUs, "Emulated 0" and "Emulated 1", and which
/// has no `cuda`. They run the real kernel sources on the CPU. Like some AMD cards, they do not
/// report the rate of their wall clock.
struct EmulatedSandbox : Sandbox {
  explicit EmulatedSandbox(Schedule schedule = {});
};

/// The emulator has finished a kernel when its launch returns, so it cannot wait behind a gate.
inline const std::string ungated = quickly + "--disable-blocking-kernel ";

} // namespace gbench::test
