#include "base/launcher.hpp"
#include "benchmarks/burn/burn.hpp"
#include "benchmarks/burn/sweeps.hpp"
#include "benchmarks/byte_size.hpp"
#include "benchmarks/verification.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <bit>

namespace gbench::burn {
namespace {

const Real fraction{{.name = "fraction",
                     .role = Role::problem,
                     .help = "The share of the free memory that is tested. The ranks of one host "
                             "divide the CPU's among them",
                     .fallback = "0.9",
                     .maximum = 1}};

constexpr std::uint64_t tile_bytes = burn_tile_words * sizeof(u64);

/// Returns the bytes that one launch covers. Rounding the memory down to whole segments leaves out
/// a 64th at most.
std::uint64_t segment_bytes(std::uint64_t bytes, const DeviceInfo& device) {
  const std::uint64_t most = (device.kind == DeviceKind::gpu ? 1024 : 256) * mebibyte;
  return std::clamp(std::bit_floor(bytes / 64), tile_bytes, most);
}

Program burn_program(DeviceKind kind) {
  return {.file = kind == DeviceKind::gpu ? "burn/gpu_memory.cu" : "burn/cpu_memory.cpp",
          .entry_points = {{"burn_memory", "BurnArguments", sizeof(BurnArguments)}}};
}

Program checking_program() {
  return {.file = "burn/verifier.cpp", .trusted = true};
}

/// Each launch checks one segment and writes the next pattern into it. A word is read only after
/// all of the memory has been written, so that no cache still holds it, and so that a write to a
/// wrong address shows.
class MemoryWalk : public BurnChecker {
public:
  MemoryWalk(const Plan& plan, Device& device)
      : device_(device), seed_(plan.point.count(options::seed)),
        segment_words_(segment_bytes(plan.memory_bytes, device.info()) / sizeof(u64)),
        segments_(plan.memory_bytes / sizeof(u64) / segment_words_),
        kernel_(device.load(burn_program(device.info().kind), "burn_memory")),
        compare_(device.load(checking_program(), "compare_words")),
        wrong_(device.allocate(sizeof(WrongWords), HugePages::none)),
        memory_(device.allocate(plan.memory_bytes, HugePages::transparent)) {
    forget_wrong_words();
    const Kernel fill = device.load(checking_program(), "fill_words");
    for (std::uint64_t segment = 0; segment < segments_; ++segment) {
      fill(checking_shape(), arguments(segment, 0, 0));
    }
  }

  [[nodiscard]] std::uint64_t launch_bytes() const { return segment_words_ * sizeof(u64); }

  [[nodiscard]] Results results() const {
    const std::uint64_t bytes = segments_ * launch_bytes();
    Results results{
        {"whole-passes", static_cast<std::int64_t>(launches_ / segments_ / sweeps_of_pass)},
        {"tested-bytes", static_cast<std::int64_t>(bytes)}};
    if (const std::uint64_t total = device_.info().memory_bytes; total > 0) {
      results.emplace_back("coverage", static_cast<double>(bytes) / static_cast<double>(total));
    }
    return results;
  }

  void launch() {
    const std::uint64_t sweep = sweep_of(launches_);
    kernel_({.grid = {static_cast<u32>(segment_words_ / burn_tile_words), 1, 1},
             .block = {burn_block_size, 1, 1}},
            arguments(segment_of(launches_), sweep - 1, sweep));
    ++launches_;
  }

  /// The kernel counts the wrong words on the device.
  Faults check_launch() override { return {}; }

  Faults check_interval(bool is_last, const std::function<void()>& note_progress) override {
    Faults faults = take_faults();
    faults.add(test_injected_fault());
    // The kernel reads back only what it has written itself, so other code looks at that too.
    for (std::uint64_t place = 0; place < (is_last ? segments_ : 1); ++place) {
      const std::uint64_t segment = (segment_of(launches_ - 1) + place) % segments_;
      const std::uint64_t sweep = latest_sweep_of(segment);
      compare_(checking_shape(), arguments(segment, sweep, sweep));
      device_.wait_for(Streams::own);
      note_progress();
    }
    faults.add(take_faults());
    return faults;
  }

private:
  [[nodiscard]] std::uint64_t sweep_of(std::uint64_t launch) const {
    return 1 + (launch / segments_);
  }

  /// Returns the segment at that place in a sweep's order. The mapping is its own inverse, so it
  /// also gives the place of a segment.
  [[nodiscard]] std::uint64_t in_order_of(std::uint64_t sweep, std::uint64_t place) const {
    return sweep_number(sweep, seed_).descends ? segments_ - 1 - place : place;
  }

  [[nodiscard]] std::uint64_t segment_of(std::uint64_t launch) const {
    return in_order_of(sweep_of(launch), launch % segments_);
  }

  [[nodiscard]] std::uint64_t latest_sweep_of(std::uint64_t segment) const {
    const std::uint64_t sweep = sweep_of(launches_);
    return in_order_of(sweep, segment) < launches_ % segments_ ? sweep : sweep - 1;
  }

  [[nodiscard]] u64* words() const { return reinterpret_cast<u64*>(memory_.get()); }
  [[nodiscard]] Shape checking_shape() const { return threads_for(device_.info(), segment_words_); }

  [[nodiscard]] BurnArguments arguments(std::uint64_t segment, std::uint64_t before,
                                        std::uint64_t after) const {
    const Sweep next = sweep_number(after, seed_);
    return {.words = words(),
            .begin = segment * segment_words_,
            .count = segment_words_,
            .before = sweep_number(before, seed_).pattern,
            .after = next.pattern,
            .sweep = before,
            .wrong = reinterpret_cast<WrongWords*>(wrong_.get()),
            .descends = next.descends};
  }

  void forget_wrong_words() {
    const WrongWords none{};
    device_.upload(wrong_.get(), &none, sizeof none);
  }

  WrongWords take_wrong_words() {
    WrongWords wrong{};
    device_.download(&wrong, wrong_.get(), sizeof wrong);
    if (wrong.count > 0) {
      forget_wrong_words();
    }
    return wrong;
  }

  [[nodiscard]] Faults faults_of(const WrongWords& wrong) const {
    const std::span kept(std::data(wrong.first), std::min(wrong.count, most_wrong_words));
    return {wrong.count,
            kept.empty() ? "" : describe_wrong_words(kept, segments_ * segment_words_)};
  }

  Faults take_faults() { return faults_of(take_wrong_words()); }

  /// A kernel that checks nothing would find nothing. So one more launch meets a flipped bit.
  Faults test_injected_fault() {
    const u64 draw = mixed_seed(seed_, launches_);
    const u64 index = (segment_of(launches_) * segment_words_) + (draw % segment_words_);
    const u64 flipped = burn_word(sweep_number(sweep_of(launches_) - 1, seed_).pattern, index) ^
                        (u64{1} << (draw >> 58U));
    device_.upload(words() + index, &flipped, sizeof flipped);
    launch();
    WrongWords wrong = take_wrong_words();
    if (wrong.count > most_wrong_words) {
      return faults_of(wrong);
    }
    const std::span kept(std::data(wrong.first), wrong.count);
    const auto planted = std::ranges::find(kept, index, &WrongWord::index);
    if (planted == kept.end()) {
      Faults faults = faults_of(wrong);
      faults.add({1, fmt::format("the kernel has missed a bit that gbench flipped at byte {:#x}",
                                 index * sizeof(u64))});
      return faults;
    }
    *planted = kept.back();
    --wrong.count;
    return faults_of(wrong);
  }

  Device& device_;
  std::uint64_t seed_;
  std::uint64_t segment_words_;
  std::uint64_t segments_;
  Kernel kernel_;
  Kernel compare_;
  Buffer wrong_;
  Buffer memory_;
  std::uint64_t launches_ = 0;
};

std::vector<PlannedCase> memory_rows(const Point& point) {
  return {{"memory", point}};
}

Plan check_memory(const Point& point, const DeviceInfo& device) {
  if (point[fraction] == 0) {
    point.refuse(fraction, "that leaves nothing to test");
  }
  const std::uint64_t free = available_bytes_for_rank(device);
  const auto wanted = static_cast<std::uint64_t>(point[fraction] * static_cast<double>(free));
  const std::uint64_t segment = segment_bytes(wanted, device);
  return {.point = point,
          .memory_bytes = std::max<std::uint64_t>(wanted / segment, 1) * segment,
          .cases = memory_rows(point)};
}

std::vector<Case> prepare_memory(const Plan& plan, Device& device) {
  const auto walk = std::make_shared<MemoryWalk>(plan, device);
  return {{.launch = [walk] { walk->launch(); },
           .burn = walk,
           .results = [walk] { return walk->results(); },
           .bytes = 2 * walk->launch_bytes(),
           .footprint = plan.memory_bytes}};
}

} // namespace

Benchmark memory_burn(DeviceKind kind) {
  return {.path = kind == DeviceKind::gpu ? "burn cuda-hip memory" : "burn openmp memory",
          .summary = "Tests nearly all of the memory with address, moving-inversion and random "
                     "patterns",
          .work = memory_traffic("A launch reads one segment of the memory and writes it again. "
                                 "bandwidth is both, over the interval's median time, in GB/s."),
          .example = "--duration 10m --fraction 0.95",
          .device = kind,
          .is_sustained = true,
          .parameters = {&options::duration, &options::interval, &fraction},
          .columns = {{.name = "whole-passes"},
                      {.name = "tested-bytes", .unit = Unit::bytes},
                      {.name = "coverage", .unit = Unit::fraction}},
          .table_columns = {"elapsed", "bandwidth", "percent-of-peak", "errors", "whole-passes"},
          .smoke_tests = {"--duration 0.2 --interval 0.1 --fraction 0.0001"},
          .rows = memory_rows,
          .check = check_memory,
          .programs =
              [kind](const Plan&) { return std::vector{burn_program(kind), checking_program()}; },
          .prepare = prepare_memory};
}

} // namespace gbench::burn
