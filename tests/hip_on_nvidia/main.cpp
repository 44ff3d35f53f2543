// gbench with its HIP back end built for HIP's NVIDIA platform, and no CUDA back end: the one way
// to run the HIP host code on hardware without an AMD GPU.

#include "backends/hip/hip_backend.hpp"
#include "cli/cli.hpp"
#include "gbench/errors.hpp"

int main(int argc, char** argv) {
  gbench::Machine machine;
  machine.replace("hip", gbench::make_hip_backend);
  machine.replace("cuda", []() -> std::unique_ptr<gbench::Backend> {
    throw gbench::NoDevice("this build reaches NVIDIA's GPUs through HIP");
  });
  return gbench::run_command_line({argv, argv + argc}, gbench::catalogue(), machine);
}
