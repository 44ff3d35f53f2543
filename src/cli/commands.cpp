#include "cli/commands.hpp"

#include "backends/compile/kernel_cache.hpp"
#include "base/console.hpp"
#include "base/text.hpp"
#include "cli/run_options.hpp"
#include "gbench/errors.hpp"

#include <cmath>

namespace gbench {
namespace {

const Text device_format{{.name = "format",
                          .role = Role::run,
                          .help = "The format of stdout",
                          .fallback = "table",
                          .choices = {{"table"}, {"csv"}, {"json"}, {"markdown", {"md"}}}}};

void list_benchmarks(const Invocation& call) {
  Sink out;
  for (const Benchmark& benchmark : call.catalogue.benchmarks) {
    out.write(benchmark.path + '\n');
  }
}

Row device_row(const DeviceInfo& device) {
  Row row;
  row.set("backend", device.backend);
  row.set("id", std::int64_t{device.id});
  row.set("model", device.name);
  row.set("architecture", device.architecture);
  row.set("cores", std::int64_t{device.units});
  row.set("clock-MHz", known(std::round(device.clock_hertz / 1e6)));
  row.set("memory", static_cast<std::int64_t>(device.memory_bytes));
  row.set("last-cache", static_cast<std::int64_t>(device.last_level_cache_bytes));
  row.set("peak-GB/s", known(std::round(device.peak_bytes_per_second / 1e9)));
  row.set("driver", device.driver.empty() ? Value{} : Value{device.driver});
  return row;
}

void list_devices(const Invocation& call) {
  const Schema schema{{.name = "backend"},
                      {.name = "id", .numeric = true},
                      {.name = "model"},
                      {.name = "architecture"},
                      {.name = "cores", .numeric = true},
                      {.name = "clock-MHz", .numeric = true},
                      {.name = "memory", .numeric = true, .unit = Unit::bytes},
                      {.name = "last-cache", .numeric = true, .unit = Unit::bytes},
                      {.name = "peak-GB/s", .numeric = true},
                      {.name = "driver"}};
  Outputs outputs({{format_named(call.options[device_format])}}, schema, Report::full,
                  {.context = [] { return Context{{"/host", host_name()}}; }});
  Names backends = gpu_backend_names;
  backends.insert(backends.begin(), cpu_backend_name);
  Names absent;
  for (const std::string& name : backends) {
    try {
      for (const DeviceInfo& device : call.machine.devices(name)) {
        outputs.add(device_row(device));
      }
    } catch (const NoDevice& error) {
      absent.emplace_back(error.what());
    }
  }
  outputs.finish();
  for (const std::string& reason : absent) {
    console::note(reason);
  }
}

void manage_cache(const Invocation& call) {
  const CacheContent content = inspect_cache();
  const bool clear = call.words.front() == "clear";
  if (clear) {
    clear_cache();
  }
  Sink().write(fmt::format("{}: {}{} files, {}\n", cache_folder().string(), clear ? "removed " : "",
                           content.files, human_bytes(static_cast<double>(content.bytes))));
}

} // namespace

const std::vector<Command>& other_commands() {
  static const std::vector<Command> commands{
      {"list", "list", "Print each benchmark's path", {&options::help}, {}, list_benchmarks},
      {"devices",
       "devices [--format NAME]",
       "List the CPU and the GPUs",
       {&device_format, &options::help},
       {},
       list_devices},
      {"cache",
       "cache info|clear",
       "Show or empty the cache of compiled kernels",
       {&options::help},
       {"info", "clear"},
       manage_cache},
  };
  return commands;
}

} // namespace gbench
