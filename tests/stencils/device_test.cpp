// These run on the GPU that gbench finds.

#include "stencils/properties.hpp"
#include "support/catch.hpp"

namespace gbench::test {
namespace {

void check_round(unsigned round) {
  Sandbox sandbox;
  check_stencil_properties(sandbox, "stencils cuda-hip", round, "--profile");
}

TEST_CASE("every stencil verifies on random problems on a GPU", "[gpu][sanitizer]") {
  check_round(0);
}

TEST_CASE("every stencil verifies with random blocks on a GPU, or says why not",
          "[gpu][sanitizer]") {
  check_round(1);
}

TEST_CASE("every stencil runs on 70,000 levels", "[gpu]") {
  run_ok("stencils cuda-hip all --profile --domain 4 4 70000");
}

TEST_CASE("stencils verify with several data sets and the host's clock", "[gpu]") {
  run_ok("stencils cuda-hip vertical-advection --data-sets 3 --timers [gpu,wall] --all-components");
}

} // namespace
} // namespace gbench::test
