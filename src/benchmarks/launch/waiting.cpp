#include "benchmarks/launch/waiting.hpp"

#include "launch/arguments.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gbench::launch {

Program waiting_program(DeviceKind kind) {
  return {.file = kind == DeviceKind::gpu ? "launch/gpu.cu" : "launch/cpu.cpp"};
}

Case make_waiting_case(Device& device, const Waiting& waiting) {
  const Program program = waiting_program(device.info().kind);
  const auto arranged = [&](const std::string& entry, const WaitArguments& arguments) {
    return waiting.arrange(
        [kernel = device.load(program, entry), arguments] { kernel(Shape{}, arguments); });
  };
  const double ticks =
      waiting.microseconds > 0 ? waiting.microseconds * device.wall_clock_rate() / 1e6 : 0;
  const WaitArguments timed{static_cast<u64>(std::ceil(ticks)), waiting.repeats, nullptr};
  // The wait is checked on the timed samples, so the twin need not repeat it.
  const Buffer counter = device.allocate(sizeof(u64), HugePages::none);
  const WaitArguments counted{0, waiting.repeats, reinterpret_cast<u64*>(counter.get())};
  const auto check = [&device, counter, expected = waiting.expected_count,
                      launch = arranged(waiting.kernel + "_counted", counted)]() -> Mismatch {
    u64 count = 0;
    device.upload(counter.get(), &count, sizeof count);
    launch();
    device.download(&count, counter.get(), sizeof count);
    if (count == expected) {
      return std::nullopt;
    }
    return fmt::format("{} were launched, but {} ran", expected, count);
  };
  return {.launch = arranged(waiting.kernel, timed), .check = check};
}

} // namespace gbench::launch
