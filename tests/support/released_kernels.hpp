#pragma once

#include "support/catch.hpp"
#include "support/run.hpp"

namespace gbench::test {

/// Each smoke test of the first release's families must verify with that release's kernels/, and
/// take no file from the binary.
inline void check_released_kernels(Sandbox& sandbox, DeviceKind device, Code code,
                                   const std::string& options) {
  const std::string with_copy = options + sandbox.released_kernels();
  const std::set<std::string> families{"histogram", "launch-latency", "sleep",
                                       "stencils",  "stream",         "unstructured"};
  for (const std::string& command : smoke_tests(device, code)) {
    if (families.contains(split(command, ' ').front())) {
      const Result result = sandbox.run(command + with_copy);
      INFO(command << '\n' << result.err);
      CHECK(result.code == 0);
      CHECK(!contains(result.err, "gbench's own is used"));
    }
  }
}

} // namespace gbench::test
