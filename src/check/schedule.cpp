#include "check/schedule.hpp"

#include "backends/cpu/numa.hpp"
#include "backends/cpu/team.hpp"
#include "backends/gpu/gpu_conditions.hpp"
#include "check/tests.hpp"

#include <algorithm>
#include <bit>

namespace gbench::check {
namespace {

constexpr std::uint64_t mebibytes(std::uint64_t count) {
  return count << 20U;
}

constexpr double usual_fraction = 0.9;

template <class T>
Setting setting(const std::string& name, const T& value) {
  return {name, {fmt::format("{}", value)}};
}

class Schedule {
public:
  Schedule(const Options& options, const std::vector<Benchmark>& benchmarks,
           const std::vector<DeviceInfo>& gpus, const std::optional<DeviceInfo>& cpu)
      : options_(options), benchmarks_(benchmarks), gpus_(gpus), cpu_(cpu) {
    add_gpu_rates();
    add_host_links();
    if (options.is_long()) {
      add_numa_nodes();
      add_burns();
    } else {
      // A GPU wipes the memory that this test frees, and can do so during the CPU's tests.
      add_short_memory_tests();
      add_numa_nodes();
    }
    // A context on a peer would take some of the memory that is to be tested.
    add_peers();
    add_launch_latencies();
  }

  [[nodiscard]] const std::vector<Task>& tasks() const { return tasks_; }

private:
  void add(const std::string& path, const DeviceInfo& device, Settings settings,
           std::optional<std::size_t> group = {}) {
    settings.push_back(setting("device", device.id));
    if (device.kind == DeviceKind::gpu) {
      settings.insert(settings.end(), {{"backend", {device.backend}}, {"telemetry", {"true"}}});
    }
    settings.insert(settings.end(), options_.passed_on.begin(), options_.passed_on.end());
    tasks_.push_back({&*std::ranges::find(benchmarks_, path, &Benchmark::path), settings, group});
  }

  /// No sample is left out for a low clock, since that is what a check is to find. The launches are
  /// long, and so need no gate.
  void add_sampled(const std::string& path, const DeviceInfo& device, int samples,
                   Settings settings, std::optional<std::size_t> group = {}) {
    settings.insert(settings.end(), {setting("ntimes", samples + 1),
                                     {"no-batch", {"true"}},
                                     {"throttle-threshold", {"0"}},
                                     {"disable-blocking-kernel", {"true"}}});
    add(path, device, std::move(settings), group);
  }

  void add_gpu_rates() {
    const std::size_t first = std::exchange(groups_, groups_ + 3);
    for (const DeviceInfo& gpu : gpus_) {
      const std::uint64_t elements =
          std::clamp<std::uint64_t>(std::bit_floor(gpu.available_bytes() / 32), 1024, 1U << 28U);
      add_sampled(path::gpu_stream, gpu, 15,
                  {{"kernels", {"triad"}}, setting("array-size", elements)}, first);
    }
    for (const DeviceInfo& gpu : gpus_) {
      add_sampled(path::vector, gpu, 25, {{"dtype", {"float32"}}}, first + 1);
    }
    for (const DeviceInfo& gpu : gpus_) {
      add_sampled(path::matrix, gpu, 25, {{"dtype", {"float16"}}}, first + 2);
    }
  }

  static Setting copy_size(const DeviceInfo& gpu, std::uint64_t most) {
    return setting(
        "size", std::clamp<std::uint64_t>(std::bit_floor(gpu.available_bytes() / 8), 1024, most));
  }

  /// GPUs may share a switch's link to the CPU, so they take turns.
  void add_host_links() {
    // This short copy comes first, so that GPUs whose copies hang use up one time limit together.
    for (const DeviceInfo& gpu : gpus_) {
      add_sampled(path::transfer, gpu, 1, {{"direction", {"both"}}, copy_size(gpu, mebibytes(1))},
                  groups_);
    }
    ++groups_;
    for (const DeviceInfo& gpu : gpus_) {
      for (const char* direction : {"h2d", "d2h"}) {
        add_sampled(path::transfer, gpu, 7,
                    {{"direction", {direction}}, copy_size(gpu, mebibytes(64))});
      }
    }
  }

  /// A quick check copies one way between each pair, and so that each GPU sends as often as it
  /// gets.
  void add_peers() {
    std::vector<DeviceInfo> whole = gpus_;
    std::erase_if(whole, [](const DeviceInfo& gpu) { return is_mig_instance(gpu.name); });
    const std::size_t count = whole.size();
    for (std::size_t from = 0; from < count; ++from) {
      for (std::size_t step = 1; step <= (options_.is_long() ? count - 1 : count / 2); ++step) {
        add_sampled(path::transfer, whole[from], 5,
                    {{"direction", {"peer"}},
                     setting("peer", whole[(from + step) % count].id),
                     copy_size(whole[from], mebibytes(256))});
      }
    }
  }

  /// Each node's cores read its own memory. All have the same threads and size, so that they can be
  /// compared.
  void add_numa_nodes() {
    std::vector<NumaNode> nodes = cpu_ ? numa_nodes() : std::vector<NumaNode>{};
    std::erase_if(nodes,
                  [](const NumaNode& node) { return node.cores == 0 || node.memory_bytes == 0; });
    if (!cpu_ || nodes.empty()) {
      return;
    }
    const std::int64_t threads =
        std::clamp<std::int64_t>(default_thread_count() / std::ssize(nodes), 1,
                                 std::ranges::min(nodes, {}, &NumaNode::cores).cores);
    const auto beyond = [&](std::uint64_t cache_bytes) {
      return setting("size", std::min(std::bit_ceil(std::max(4 * cache_bytes, mebibytes(256))),
                                      std::bit_floor(cpu_->available_bytes() / nodes.size() / 4)));
    };
    const auto add_for_each_node = [&](const std::string& path, const Settings& settings) {
      for (const NumaNode& node : nodes) {
        Settings own = settings;
        own.insert(own.end(), {setting("cpu-node", node.id), setting("memory-node", node.id)});
        add_sampled(path, *cpu_, 7, own, groups_);
      }
      ++groups_;
    };
    add_for_each_node(path::cpu_bandwidth, {setting("threads", threads),
                                            beyond(cpu_->last_level_cache_bytes / nodes.size())});
    add_for_each_node(path::cpu_latency,
                      {beyond(cpu_->caches.empty() ? 0 : cpu_->caches.back().bytes)});
  }

  static Settings lasting(double seconds, double interval) {
    return {setting("duration", seconds), setting("interval", interval)};
  }

  void add_memory_test(const DeviceInfo& device, Settings settings, double fraction) {
    settings.push_back(setting("fraction", fraction));
    add(device.kind == DeviceKind::gpu ? path::gpu_memory_burn : path::cpu_memory_burn, device,
        std::move(settings), groups_);
  }

  void add_short_memory_tests() {
    for (const DeviceInfo& gpu : gpus_) {
      // Each of seven patterns reads and writes all of it, at a little less than the peak.
      const double one_pass =
          18 * static_cast<double>(gpu.available_bytes()) / gpu.peak_bytes_per_second;
      const double seconds = std::clamp(std::ceil(10 * one_pass) / 10, 0.2, 3.0);
      add_memory_test(gpu, lasting(seconds, seconds), options_.fraction.value_or(usual_fraction));
    }
    ++groups_;
    if (cpu_) {
      // Merely touching all of a host's memory takes minutes. Nodes of the same kind get the same
      // fraction.
      const double sample = static_cast<double>(mebibytes(256)) /
                            static_cast<double>(std::bit_floor(cpu_->available_bytes()));
      add_memory_test(*cpu_, lasting(0.3, 0.3),
                      options_.fraction.value_or(std::min(sample, usual_fraction)));
      ++groups_;
    }
  }

  /// The CPU burns beside the GPUs, since they share a power supply and a cooling.
  void add_burns() {
    const double seconds = options_.burn_seconds / 2;
    const Settings times = lasting(seconds, std::clamp(seconds / 4, 0.01, 1.0));
    for (const DeviceInfo& gpu : gpus_) {
      add(path::gpu_compute_burn, gpu, times, groups_);
    }
    if (cpu_) {
      add(path::cpu_compute_burn, *cpu_, times, groups_);
    }
    ++groups_;
    const double fraction = options_.fraction.value_or(usual_fraction);
    for (const DeviceInfo& gpu : gpus_) {
      add_memory_test(gpu, times, fraction);
    }
    // An integrated GPU has then tested the same memory.
    groups_ += std::ranges::any_of(gpus_, shares_host_memory) ? 1U : 0U;
    if (cpu_) {
      add_memory_test(*cpu_, times, fraction);
    }
    ++groups_;
  }

  void add_launch_latencies() {
    const Settings settings{
        {"kernel", {"true"}}, {"wall", {"true"}}, {"iters", {"200"}}, {"batch", {"10"}}};
    for (const DeviceInfo& gpu : gpus_) {
      add(path::gpu_launch, gpu, settings);
    }
    if (cpu_) {
      add(path::cpu_launch, *cpu_, settings);
    }
  }

  const Options& options_;
  const std::vector<Benchmark>& benchmarks_;
  const std::vector<DeviceInfo>& gpus_;
  const std::optional<DeviceInfo>& cpu_;
  std::vector<Task> tasks_;
  /// The number of the next group.
  std::size_t groups_ = 0;
};

} // namespace

std::vector<Task> schedule(const Options& options, const std::vector<Benchmark>& benchmarks,
                           const std::vector<DeviceInfo>& gpus,
                           const std::optional<DeviceInfo>& cpu) {
  return Schedule(options, benchmarks, gpus, cpu).tasks();
}

} // namespace gbench::check
