#include "analyze/frame_output.hpp"
#include "analyze/meaning.hpp"
#include "analyze/report/summary.hpp"
#include "backends/cpu/cpu_conditions.hpp"
#include "backends/cpu/team.hpp"
#include "backends/gpu/gpu_conditions.hpp"
#include "base/console.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "cli/analysis.hpp"
#include "cli/arguments.hpp"
#include "cli/burn_request.hpp"
#include "cli/run_options.hpp"
#include "cli/tree.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "measure/sampling.hpp"
#include "suite/suites.hpp"

#include <algorithm>
#include <unistd.h>

namespace gbench {
namespace {

const Text only{{.name = "only",
                 .role = Role::run,
                 .help = "Leave out the other kind of device",
                 .choices = {{"cpu"}, {"gpu"}}}};

const Benchmark& any_benchmark(const Catalogue& catalogue, DeviceKind kind) {
  return *std::ranges::find(catalogue.benchmarks, kind, &Benchmark::device);
}

bool is_typed(const Invocation& call, const Parameter& parameter) {
  return find_setting(call.settings, parameter) != nullptr;
}

/// Returns every GPU, unless --device chooses some or the host has other ranks.
std::vector<DeviceInfo> chosen_gpus(const Invocation& call, const Request& request) {
  Settings settings;
  std::ranges::copy_if(call.settings, std::back_inserter(settings), [](const Setting& setting) {
    return setting.name == options::device.name || setting.name == options::backend.name;
  });
  const bool is_asked_for = !settings.empty() || call.options.has(only);
  if (!is_typed(call, options::device) && takes_every_gpu(request)) {
    settings.push_back({options::device.name, {"all"}});
  }
  std::vector<DeviceInfo> gpus;
  try {
    const Job job(any_benchmark(call.catalogue, DeviceKind::gpu), settings, call.machine,
                  Mode::measure);
    for (std::uint64_t index = 0; index < job.size(); ++index) {
      gpus.push_back(job.device_for(job.point(index)));
    }
  } catch (const NoDevice&) {
    if (is_asked_for) {
      throw;
    }
    console::note(call.machine.no_gpu_note("the suite runs on the CPU alone"));
  }
  return gpus;
}

std::vector<DeviceInfo> chosen_devices(const Invocation& call, const Request& request) {
  const std::string kind = call.options.value_or(only, "");
  for (const Parameter* option :
       Parameters{&options::threads, &options::device, &options::backend, &options::telemetry}) {
    if (is_typed(call, *option) && kind == (option == &options::threads ? "gpu" : "cpu")) {
      throw UsageError("--{} cannot act with --only {}", option->name, kind);
    }
  }
  std::vector<DeviceInfo> devices =
      kind == "cpu" ? std::vector<DeviceInfo>{} : chosen_gpus(call, request);
  if (kind != "gpu") {
    devices.insert(devices.begin(), call.machine.device(cpu_backend_name, 0));
  }
  return devices;
}

/// The device comes first, then what the user typed, and the suite's own options fill in the rest.
Settings settings_for(const Benchmark& benchmark, const suite::Entry& entry,
                      const DeviceInfo& device, const Settings& typed) {
  Settings settings{{options::device.name, {std::to_string(device.id)}}};
  if (device.kind == DeviceKind::gpu) {
    settings.push_back({options::backend.name, {device.backend}});
  }
  for (const Settings& more :
       {typed, parse_arguments(split_words(entry.options), parameters_of(benchmark)).settings}) {
    std::ranges::copy_if(more, std::back_inserter(settings), [&](const Setting& setting) {
      return std::ranges::count(settings, setting.name, &Setting::name) == 0;
    });
  }
  return settings;
}

Warnings warnings_for(const DeviceInfo& device, const Invocation& call) {
  if (device.kind == DeviceKind::gpu) {
    return gpu_warnings(device);
  }
  const Sweep counts({&options::threads}, call.settings);
  std::int64_t threads = 0;
  for (std::uint64_t index = 0; index < counts.size(); ++index) {
    const Point point = counts.point(index);
    threads = std::max(threads, point.has(options::threads) ? point[options::threads]
                                                            : default_thread_count());
  }
  return cpu_warnings(threads);
}

std::string suite_named(const Names& operands) {
  std::string name = operands.empty() ? suite::names.front() : lower(operands.front());
  if (std::ranges::count(suite::names, name) == 0) {
    throw UsageError("there is no suite '{}'; there are: {}", operands.front(),
                     join(suite::names, ", "));
  }
  return name;
}

void print_summary(const Invocation& call, const std::string& name, const Spool& rows,
                   const Names& warnings, Format format) {
  const analyze::Glossary glossary = glossary_of(call.catalogue);
  analyze::Frame frame =
      analyze::frame_of([&](const RowVisitor& visit) { rows.replay_by_point(visit); }, glossary);
  if (frame.size == 0 || (!is_for_people(format) && call.is_on(options::quiet))) {
    return;
  }
  standardize(frame);
  Sink sink = is_for_people(format) ? Sink() : Sink::standard_error();
  const std::unique_ptr<Page> page = analyze::page_for(format, sink);
  page->title(fmt::format("gbench suite {} on {}", name, host_name()));
  print_figures(frame, glossary, *page);
  print_failures_and_warnings(frame, glossary, warnings, *page);
}

int run_suite(const Invocation& call) {
  const std::string name = suite_named(call.operands);
  defer_signals();
  set_state_of_results("no results were written");
  Request request = make_request(call.settings, call.command_line, call.catalogue);
  request.skip_unsupported = true;
  for (const DeviceInfo& device : chosen_devices(call, request)) {
    std::size_t number = 0;
    for (const suite::Entry& entry : suite::entries(name, device)) {
      for (const Benchmark* benchmark : benchmarks_below(call.catalogue, split(entry.path, ' '))) {
        request.tasks.push_back(
            {benchmark, settings_for(*benchmark, entry, device, request.settings),
             device.kind == DeviceKind::gpu ? std::optional(number++) : std::nullopt});
      }
    }
    std::ranges::transform(warnings_for(device, call), std::back_inserter(request.warnings),
                           &Warning::text);
  }
  if (request.mode != Mode::measure) {
    return run(request, call.machine, call.workers);
  }

  // The summary takes the place of stdout's table, and goes to stderr where stdout has other work.
  const auto out = std::ranges::find(request.destinations, fs::path(), &Destination::path);
  const Format format = out->format;
  if (is_for_people(format) && !is_typed(call, options::report) &&
      !is_typed(call, options::columns)) {
    request.destinations.erase(out);
  }
  Spool rows;
  request.copy_of_rows = &rows;
  const auto sum_up = [&] { print_summary(call, name, rows, request.warnings, format); };
  int code = 0;
  try {
    code = run(request, call.machine, call.workers);
  } catch (const std::exception&) {
    sum_up();
    throw;
  }
  sum_up();
  return code;
}

} // namespace

Command suite_command() {
  Parameters parameters{
      &only,          &options::device,     &options::backend, &options::threads,
      &options::seed, &options::kernel_dir, &options::verify,  &options::telemetry};
  std::ranges::copy_if(run_parameters(), std::back_inserter(parameters),
                       [](const Parameter* parameter) {
                         return !parameter->name.starts_with("tune") && parameter != &options::help;
                       });
  return {.path = "suite",
          .operands = "[quick|full|stencils]",
          .summary = "Run a chosen set of benchmarks on the CPU and each GPU, and sum them up",
          .example = "quick -o '{host}.json'",
          .parameters = parameters,
          .run = run_suite};
}

} // namespace gbench
