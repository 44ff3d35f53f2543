#include "benchmarks/count_of.hpp"
#include "benchmarks/kernel_clock.hpp"
#include "benchmarks/memory/memory.hpp"
#include "benchmarks/memory/working_set.hpp"
#include "benchmarks/verification.hpp"
#include "gbench/options.hpp"
#include "memory/arguments.hpp"
#include "memory/verifier_arguments.hpp"

#include <algorithm>
#include <bit>

namespace gbench::memory {
namespace {

const ExtraColumn cycles_column{.name = "cycles",
                                .unit = Unit::cycles,
                                .value = [](const Point&, const Summary& time, const auto&) {
                                  return time.median * time.clock_hertz;
                                }};

/// One thread has one cache of each level.
Capacities latency_capacities(const Point& /*point*/, const DeviceInfo& device) {
  Capacities capacities;
  std::ranges::transform(device.caches, std::back_inserter(capacities), &CacheLevel::bytes);
  return capacities;
}

/// A sample lasts about a millisecond, so that a launch's own cost is under a hundredth of it.
std::uint64_t loads_in_sample(std::uint64_t bytes, const DeviceInfo& device) {
  const std::size_t level = level_of(bytes, latency_capacities({}, device));
  if (device.kind == DeviceKind::gpu) {
    // The first cache is larger than the device says.
    return level_of(bytes / 2, latency_capacities({}, device)) == 0 ? 1U << 16U : 1U << 12U;
  }
  return std::uint64_t{1} << (level < device.caches.size() ? 19 - (2 * level) : 13);
}

Program chase_program(DeviceKind kind) {
  return {.file = kind == DeviceKind::gpu ? "memory/gpu_latency.cu" : "memory/cpu_latency.cpp",
          .entry_points = {{"chase", "LatencyArguments", sizeof(LatencyArguments)}}};
}

/// A walk through a random cycle, and its replay on the host, which computes each line's place in
/// the cycle and reads none of the links.
class Chase : public UnwarmedVerifier {
public:
  Chase(const Point& point, Device& device, ClockStamps* clocks)
      : device_(device), info_(device.info()), bytes_(point.count(size)),
        loads_(loads_in_sample(bytes_, info_)), lines_(allocate_working_set(point, device, bytes_)),
        walk_(device.allocate(sizeof(Walk), HugePages::none)),
        chase_(device.load(chase_program(info_.kind), "chase")),
        compare_(device.load(verifier_program(), "compare_cycle")),
        touch_(device.load(verifier_program(), "touch_cycle")), inspection_(device),
        clocks_(clocks),
        cycle_{.lines = bytes_ / info_.line_bytes,
               .bits = static_cast<u32>(std::bit_width((bytes_ / info_.line_bytes / 2) - 1)),
               .seed = mixed_seed(point.count(options::seed), 0)},
        replayed_{address_at(0), 0} {
    device.load(verifier_program(), "link_cycle")(threads_for(info_, cycle_.lines),
                                                  cycle_arguments());
    device.upload(walk_.get(), &replayed_, sizeof replayed_);
    if (!point[options::verify]) {
      restore_caches();
    }
  }

  [[nodiscard]] const std::byte* memory() const { return lines_.get(); }
  [[nodiscard]] std::uint64_t loads() const { return loads_; }

  void launch() {
    const bool may_fit_first_cache =
        !info_.caches.empty() && bytes_ <= 2 * info_.caches.front().bytes;
    walked_ += loads_;
    chase_({.block = {256, 1, 1}},
           LatencyArguments{.walk = reinterpret_cast<Walk*>(walk_.get()),
                            .loads = loads_,
                            .first_line = reinterpret_cast<const u8*>(lines_.get()),
                            .lines_to_preload =
                                may_fit_first_cache ? static_cast<u32>(cycle_.lines) : 0,
                            .line_bytes = info_.line_bytes,
                            .clocks = clocks_});
  }

  /// Each launch goes on from another place and adds to the checksum, so no data need to change.
  void prepare(const Preparation& /*preparation*/) override {
    if (std::exchange(are_caches_disturbed_, false)) {
      restore_caches();
    }
  }

  Mismatch check_results(std::int64_t /*launches*/) override {
    replay();
    Walk walk{};
    device_.download(&walk, walk_.get(), sizeof walk);
    if (walk.place != replayed_.place) {
      return fmt::format(
          "after {} loads the walk is at byte {} of the working set, and should be at {}", walked_,
          offset_of(walk.place), offset_of(replayed_.place));
    }
    if (walk.checksum != replayed_.checksum) {
      return fmt::format("after {} loads the walk's checksum is {:#x}, and should be {:#x}",
                         walked_, walk.checksum, replayed_.checksum);
    }
    return std::nullopt;
  }

  Mismatch check_inputs() override {
    are_caches_disturbed_ = true;
    const std::optional<Findings> found = inspection_.run([&](Findings* findings) {
      CycleArguments arguments = cycle_arguments();
      arguments.findings = findings;
      compare_(threads_for(info_, cycle_.lines), arguments);
    });
    if (!found) {
      return std::nullopt;
    }
    return fmt::format("{} in the cycle; the first is at byte {}: expected {:#x}, got {:#x}",
                       count_of(found->mismatches, "changed link"), found->first,
                       static_cast<u64>(found->expected), static_cast<u64>(found->actual));
  }

private:
  /// A sample may be a small part of a lap. So once other code has been over the working set, the
  /// lines are loaded that a long walk would have loaded last. One block does that, as one walks.
  void restore_caches() const {
    const std::uint64_t cache_lines = info_.last_level_cache_bytes / info_.line_bytes;
    CycleArguments arguments = cycle_arguments();
    // Far beyond the caches, it is enough to fill them with the lines that the walk reaches last.
    arguments.count = cycle_.lines <= 4 * cache_lines ? 2 * cycle_.lines : 2 * cache_lines;
    arguments.position = walked_ + (2 * cycle_.lines) - arguments.count;
    touch_({.block = {256, 1, 1}}, arguments);
  }

  [[nodiscard]] CycleArguments cycle_arguments() const {
    return {reinterpret_cast<u8*>(lines_.get()), info_.line_bytes, cycle_, 0, 0, nullptr};
  }

  [[nodiscard]] u64 base() const { return std::bit_cast<u64>(lines_.get()); }
  [[nodiscard]] i64 offset_of(u64 address) const { return static_cast<i64>(address - base()); }

  [[nodiscard]] u64 address_at(u64 position) const {
    return base() + (line_at(cycle_, position % cycle_.lines) * info_.line_bytes);
  }

  void replay() {
    // A whole lap loads the address of every line once.
    const u64 lines = cycle_.lines;
    const u64 laps = (walked_ - replayed_loads_) / lines;
    replayed_.checksum += laps * lines * (base() + ((lines - 1) * (info_.line_bytes / 2)));
    for (replayed_loads_ += laps * lines; replayed_loads_ < walked_;) {
      replayed_.place = address_at(++replayed_loads_);
      replayed_.checksum += replayed_.place;
    }
  }

  Device& device_;
  const DeviceInfo& info_;
  std::uint64_t bytes_;
  std::uint64_t loads_;
  Buffer lines_;
  Buffer walk_;
  Kernel chase_;
  Kernel compare_;
  Kernel touch_;
  Inspection inspection_;
  ClockStamps* clocks_;
  Cycle cycle_;
  Walk replayed_;
  std::uint64_t replayed_loads_ = 0;
  /// The loads of all launches so far.
  std::uint64_t walked_ = 0;
  bool are_caches_disturbed_ = false;
};

std::vector<PlannedCase> latency_rows(const Point& point) {
  return {{"latency", point}};
}

Plan check_latency(Point point, const DeviceInfo& device) {
  const bool has_more_threads = point.value_or(options::threads, 1) != 1;
  if (has_more_threads) {
    point.set(options::threads, std::int64_t{1});
  }
  Plan plan =
      plan_working_set(point, device, device.line_bytes, 2 * std::uint64_t{device.line_bytes});
  plan.cases = latency_rows(plan.point);
  if (has_more_threads) {
    plan.idle_options.push_back({&options::threads, "one thread follows the cycle"});
  }
  return plan;
}

std::vector<Case> prepare_latency(const Plan& plan, Device& device) {
  Case work{.launch = {}, .footprint = plan.point.count(size)};
  const auto chase = std::make_shared<Chase>(plan.point, device, measure_clock(work, device));
  work.launch = [chase] { chase->launch(); };
  work.verifier = chase;
  work.results = [&plan, &device, chase] {
    return describe_working_set(plan.point, device, chase->memory(),
                                latency_capacities(plan.point, device.info()));
  };
  work.loads = chase->loads();
  work.repeats = static_cast<std::int64_t>(work.loads);
  // That would be two cycles at 10 GHz.
  work.impossible_seconds = 2e-10;
  return {work};
}

} // namespace

Benchmark latency(DeviceKind kind) {
  const bool is_gpu = kind == DeviceKind::gpu;
  return with_working_set(
      {.path = is_gpu ? "memory cuda-hip latency" : "memory openmp latency",
       .summary = "One thread follows a random cycle, a cache line a step",
       .work = {WorkKind::loads,
                "One load for each step. time is the seconds of one load, and cycles is the same "
                "in measured clock cycles.",
                {"Mloads/s", 1e6}},
       .example = is_gpu ? "--size '[16KiB-1GiB:*2]'" : "--cpu-node all --memory-node all",
       .device = kind,
       .fastest = true,
       .headline = {.column = "time"},
       .columns = {cycles_column, clock_column},
       .table_columns = {"time", "cycles", "noise", "samples", "cache-level", "page-size"},
       .smoke_tests = {"--size [256,1200,33408,1MiB]"},
       .sampling_defaults =
           [](const Point&) {
             return SamplingDefaults{.cache = Cache::warm,
                                     .why_no_batches = "a sample already holds thousands of loads",
                                     .timeout = 0.04};
           },
       .rows = latency_rows,
       .check = check_latency,
       .programs =
           [kind](const Plan&) { return std::vector{verifier_program(), chase_program(kind)}; },
       .prepare = prepare_latency},
      latency_capacities);
}

} // namespace gbench::memory
