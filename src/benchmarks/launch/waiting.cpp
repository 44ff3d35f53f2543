#include "benchmarks/launch/waiting.hpp"

#include "benchmarks/launch/timed_kernel.hpp"
#include "gbench/options.hpp"

#include <fmt/core.h>

namespace gbench::launch {
namespace {

Program kernel_program(DeviceKind kind, bool is_built_in) {
  return {.file = kind == DeviceKind::gpu ? "launch/gpu.cu" : "launch/cpu.cpp",
          .trusted = is_built_in};
}

/// Without these options the tested kernel is the built-in one.
bool needs_comparison(const Point& point) {
  return point[options::verify] && (!point.value_or(options::kernel_dir, "").empty() ||
                                    !point.value_or(options::compiler_flags, "").empty());
}

bool needs_team_probe(const Point& point) {
  return needs_comparison(point) && point.value_or(options::threads, 1) > 1;
}

Mismatch check_count(const TimedKernel& kernel, const std::function<void()>& launch,
                     std::uint64_t expected) {
  u64 count = 0;
  kernel.device.upload(kernel.counter.get(), &count, sizeof count);
  launch();
  kernel.device.download(&count, kernel.counter.get(), sizeof count);
  if (count == expected) {
    return std::nullopt;
  }
  return fmt::format("{} were launched, but {} ran", expected, count);
}

} // namespace

std::vector<Program> waiting_programs(const Point& point, DeviceKind kind, const Names& kernels) {
  std::vector programs{kernel_program(kind, false)};
  for (const std::string& kernel : kernels) {
    std::vector<EntryPoint>& entries = programs.front().entry_points;
    entries.push_back({kernel, "WaitArguments", kernel == "empty" ? 0 : sizeof(WaitArguments)});
    entries.push_back({kernel + "_counted", "WaitArguments", sizeof(WaitArguments)});
  }
  if (needs_comparison(point)) {
    programs.push_back(kernel_program(kind, true));
  }
  if (needs_team_probe(point)) {
    programs.push_back(team_probe_program());
  }
  return programs;
}

Case make_waiting_case(const Point& point, Device& device, const Waiting& waiting) {
  const auto twins_of = [&](bool is_built_in) {
    const Program program = kernel_program(device.info().kind, is_built_in);
    return Twins{device.load(program, waiting.kernel),
                 device.load(program, waiting.kernel + "_counted")};
  };
  const TimedKernel kernel{
      .device = device,
      .tested = twins_of(false),
      .built_in = needs_comparison(point) ? std::optional(twins_of(true)) : std::nullopt,
      .team_probe = needs_team_probe(point) ? std::optional(TeamProbe(device)) : std::nullopt,
      .counter = device.allocate(sizeof(u64), HugePages::none),
      .seconds = waiting.microseconds / 1e6,
      .repeats = waiting.repeats};
  const auto arranged = [&](const Kernel& entry, const WaitArguments& arguments) {
    return waiting.arrange([entry, arguments] { entry(Shape{}, arguments); });
  };
  const std::uint64_t repeats = waiting.repeats.value_or(1);
  // The wait is checked on the timed kernel, so the twin need not repeat it.
  const auto counting =
      arranged(kernel.tested.counted, {0, repeats, reinterpret_cast<u64*>(kernel.counter.get())});
  // An empty GPU kernel does nothing that could be observed.
  const bool can_wait = waiting.kernel != "empty";
  return {.launch =
              arranged(kernel.tested.timed, {ticks_for(device, kernel.seconds), repeats, nullptr}),
          .check_behaviour = [=, expected = waiting.expected_count](const TimeOf& time_of) {
            const Mismatch mismatch = check_count(kernel, counting, expected);
            return mismatch || !time_of || !can_wait ? mismatch
                                                     : check_timed_kernel(kernel, time_of);
          }};
}

} // namespace gbench::launch
