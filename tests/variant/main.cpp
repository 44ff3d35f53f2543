// gbench with the back ends and benchmarks that a test names in the environment. Its workers
// inherit that, and so are the same variant.

#include "base/text.hpp"
#include "cli/cli.hpp"
#include "gbench/errors.hpp"
#include "variant/own_benchmarks.hpp"

#ifdef GBENCH_EMULATOR
#include "emulator/emulator.hpp"
#endif

namespace gbench::test {
namespace {

/// The CPU, on which another process takes all memory once the sweep's first point has started.
class Crowded : public Backend {
public:
  const std::vector<DeviceInfo>& devices() override { return cpu_.devices(); }
  std::uint64_t free_memory(int id) override { return is_crowded_ ? 0 : cpu_.free_memory(id); }
  DeviceInfo stand_in(const std::string& name) override { return cpu_.stand_in(name); }
  void choose_options(Point& point, const DeviceInfo& device, Code code) override {
    cpu_.choose_options(point, device, code);
  }
  Compiler compiler(const Program& program, const Point& point) override {
    return cpu_.compiler(program, point);
  }
  std::unique_ptr<OpenDevice> open(const Point& point, const Images& images) override {
    is_crowded_ = true;
    return cpu_.open(point, images);
  }

private:
  Machine real_;
  Backend& cpu_ = real_.backend(cpu_backend_name);
  bool is_crowded_ = false;
};

void change_machine(Machine& machine) {
  if (!environment("VARIANT_CROWDED").empty()) {
    machine.replace(cpu_backend_name, [] { return std::make_unique<Crowded>(); });
  }
  for (const std::string& name : gpu_backend_names) {
    machine.replace(name, []() -> std::unique_ptr<Backend> { throw NoDevice("none here"); });
  }
#ifdef GBENCH_EMULATOR
  for (const std::string& name : split_words(environment("VARIANT_EMULATED"))) {
    const Schedule schedule{static_cast<unsigned>(std::stoul(environment("EMULATOR_WARP_SIZE"))),
                            !environment("EMULATOR_REVERSED").empty()};
    machine.replace(name, [=] { return make_emulated_backend(name, schedule); });
  }
#endif
}

} // namespace
} // namespace gbench::test

int main(int argc, char** argv) {
  gbench::Machine machine;
  gbench::test::change_machine(machine);
  gbench::Catalogue catalogue = gbench::catalogue();
  gbench::test::add_own_benchmarks(catalogue);
  return gbench::run_command_line({argv, argv + argc}, catalogue, machine);
}
