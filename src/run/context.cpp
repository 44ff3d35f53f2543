#include "run/context.hpp"

#include "backends/cpu/topology.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "results/outputs.hpp"
#include "run/version.hpp"

#include <unistd.h>

namespace gbench {
namespace {

void add_device(Context& context, const std::string& place, const DeviceInfo& device) {
  context.insert(context.end(),
                 {{place + "/name", device.name},
                  {place + "/architecture", device.architecture},
                  {place + "/memory-bytes", known(device.memory_bytes)},
                  {place + "/last-level-cache-bytes", known(device.last_level_cache_bytes)},
                  {place + "/clock-hertz", known(device.clock_hertz)}});
}

void add_gpu(Context& context, const std::string& place, const DeviceInfo& gpu) {
  context.insert(context.end(),
                 {{place + "/backend", gpu.backend}, {place + "/id", std::int64_t{gpu.id}}});
  add_device(context, place, gpu);
  context.insert(context.end(),
                 {{place + "/memory-clock-hertz", known(gpu.memory_clock_hertz)},
                  {place + "/peak-bytes-per-second", known(gpu.peak_bytes_per_second)},
                  {place + "/multiprocessors", known(gpu.units)},
                  {place + "/driver", gpu.driver}});
}

void add_topology(Context& context) {
  Tuple caches;
  for (const std::uint64_t bytes : topology().cache_bytes()) {
    caches.push_back(static_cast<std::int64_t>(bytes));
  }
  context.insert(context.end(),
                 {{"/topology/packages", known(topology().packages())},
                  {"/topology/numa-nodes", known(topology().numa_nodes())},
                  {"/topology/cores", known(topology().cores())},
                  {"/topology/hardware-threads", known(topology().hardware_threads())},
                  {"/topology/cache-bytes", caches},
                  {"/topology/affinity", topology().affinity()}});
}

Names openmp_settings() {
  Names settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (setting.starts_with("OMP_") || setting.starts_with("GOMP_") ||
        setting.starts_with("KMP_")) {
      settings.emplace_back(setting);
    }
  }
  return settings;
}

} // namespace

void Inventory::add(const Benchmark& benchmark, const CheckedPoint& checked) {
  if (checked.backend == nullptr) {
    return;
  }
  devices.try_emplace({checked.device.backend, checked.device.id}, checked.device);
  const Point& point = checked.plan.point;
  if (const std::string name =
          point[options::compiler] + point.value_or(options::python, "") + benchmark.framework;
      !compilers.contains(name)) {
    compilers[name] = [checked, program = Program{.file = "", .code = benchmark.code}] {
      return checked.backend->compiler(program, checked.plan.point).version;
    };
  }
}

Context run_context(const Names& command_line, const Inventory& inventory, Machine& machine) {
  Context context{{"/command-line", command_line},
                  {"/date", command_date()},
                  {"/host", host_name()},
                  {"/gbench-version", std::string(version())}};
  add_device(context, "/cpu", machine.backend(cpu_backend_name).devices().front());
  add_topology(context);
  context.emplace_back("/gpus", Names{});
  int gpus = 0;
  for (const auto& [key, device] : inventory.devices) {
    if (device.kind == DeviceKind::gpu) {
      add_gpu(context, fmt::format("/gpus/{}", gpus++), device);
    }
  }
  Names compilers;
  for (const auto& [name, ask_version] : inventory.compilers) {
    try {
      compilers.push_back(ask_version());
    } catch (const PointFailure&) {
      compilers.emplace_back("unknown"); // the rows say why it does not answer
    }
  }
  context.insert(context.end(), {{"/compilers", compilers}, {"/openmp", openmp_settings()}});
  return context;
}

} // namespace gbench
