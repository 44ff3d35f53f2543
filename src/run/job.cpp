#include "run/job.hpp"

#include "backends/compile/sources.hpp"
#include "backends/cpu/numa.hpp"
#include "base/console.hpp"
#include "base/launcher.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "measure/sampling.hpp"
#include "run/counters.hpp"

#include <algorithm>
#include <array>

namespace gbench {
namespace {

/// Returns the back end that the options name or imply, or nothing.
std::string named_backend(const Point& point) {
  std::string name = point.value_or(options::backend, "");
  const auto follow = [&](const Text& option, const std::string& implied) {
    if (!name.empty() && !implied.empty() && implied != name) {
      point.refuse(option, fmt::format("that is for {}, but the back end is {}", implied, name));
    }
    name = name.empty() ? implied : name;
  };
  follow(options::compiler, backend_of_compiler(point.value_or(options::compiler, "")));
  const std::string target = point.value_or(options::gpu_architecture, "");
  if (backend_of_architecture(target).empty()) {
    point.refuse(options::gpu_architecture, "a target looks like sm_90 or gfx90a");
  }
  follow(options::gpu_architecture, backend_of_architecture(target));
  return name;
}

/// A sweep is often planned on a login node. Its points are then listed for a GPU of no particular
/// architecture, which can do all that the back end's best can.
DeviceInfo planning_device(const std::string& backend) {
  DeviceInfo device{
      .backend = backend, .name = "", .architecture = "", .features = {Feature::known_clock}};
  device.max_shared_bytes = (backend == "hip" ? 64 : 227) * 1024;
  if (backend != "hip") {
    device.features.insert({Feature::ptx, Feature::bulk_prefetch, Feature::dependent_launch});
  }
  if (backend != "cuda") {
    device.features.insert(Feature::launch_events);
  }
  return device;
}

bool stands_for(const Setting& setting, const DeviceRange& range) {
  return setting.name == range.option->name && lower(trim(setting.words.front())) == range.word;
}

} // namespace

Parameters device_parameters(DeviceKind kind) {
  Parameters parameters{&options::device};
  if (kind == DeviceKind::cpu) {
    parameters.insert(parameters.end(), {&options::threads, &options::platform_preset});
  } else {
    parameters.insert(parameters.end(),
                      {&options::backend, &options::gpu_architecture, &options::telemetry,
                       &options::counters, &options::metrics});
  }
  parameters.insert(parameters.end(), {&options::compiler, &options::compiler_flags,
                                       &options::kernel_dir, &options::print_code, &options::seed});
  return parameters;
}

Parameters device_parameters(const Benchmark& benchmark) {
  Parameters parameters = device_parameters(benchmark.device);
  std::erase_if(parameters, [&](const Parameter* parameter) {
    return benchmark.is_sustained &&
           (parameter == &options::counters || parameter == &options::metrics);
  });
  return parameters;
}

Parameters measuring_parameters(const Benchmark& benchmark) {
  return benchmark.is_sustained ? Parameters{} : measuring_parameters();
}

const Parameters& compiler_parameters() {
  static const Parameters all{&options::compiler, &options::compiler_flags, &options::kernel_dir,
                              &options::platform_preset, &options::gpu_architecture};
  return all;
}

std::string typed_path(const Benchmark& benchmark) {
  return benchmark.file.empty()
             ? benchmark.path
             : split(benchmark.path, ' ').front() + " " + shell_word(benchmark.file);
}

Parameters parameters_of(const Benchmark& benchmark) {
  Parameters all = benchmark.parameters;
  for (const Parameters& more : {device_parameters(benchmark), measuring_parameters(benchmark)}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

Job::Job(const Benchmark& benchmark, const Settings& settings, Machine& machine, Mode mode,
         double share_of_duration)
    : benchmark_(&benchmark), machine_(&machine), mode_(mode),
      share_of_duration_(share_of_duration),
      settings_(with_device_ranges(with_device_of_rank(with_devices_listed(settings)))),
      sweep_(parameters_of(benchmark), settings_) {
  announce_devices();
}

/// Each GPU takes a good part of a second to open, so all of them begin at once.
void Job::announce_devices() const {
  if (benchmark_->device != DeviceKind::gpu || mode_ != Mode::measure) {
    return;
  }
  try {
    for (const std::uint64_t index : on_each_device(0)) {
      const Point first = point(index);
      check_bounds(first);
      machine_->expect_use(backend_for(first), static_cast<int>(first[options::device]));
    }
  } catch (const Error&) {
    return; // checking the point reports it
  }
}

std::vector<std::uint64_t> Job::on_each_device(std::uint64_t index) const {
  return sweep_.along(options::device, index);
}

std::uint64_t Job::first_rival(std::uint64_t index) const {
  const auto choice = std::ranges::find_if(benchmark_->parameters, &Parameter::names_row);
  return choice == benchmark_->parameters.end() ? index : sweep_.along(**choice, index).front();
}

/// A launcher that binds GPUs leaves each rank just one to see, whatever its local rank.
Settings Job::with_device_of_rank(Settings settings) const {
  const std::optional<Rank> rank = launcher_rank();
  if (!rank || benchmark_->device != DeviceKind::gpu || mode_ != Mode::measure ||
      find_setting(settings, options::device) != nullptr) {
    return settings;
  }
  const Point first = first_point(settings);
  const std::int64_t gpus = std::ssize(machine_->devices(backend_for(first)));
  const bool is_bound =
      std::ranges::any_of(std::array{"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                     "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"},
                          [](const char* name) { return !environment(name).empty(); });
  if (rank->local_number >= gpus && (gpus > 1 || !is_bound)) {
    console::note(fmt::format("warning: local rank {} shares GPU {} with another, unless the "
                              "launcher gave it its own; start one rank for each GPU",
                              rank->local_number, rank->local_number % gpus));
  }
  settings.push_back({options::device.name, {std::to_string(rank->local_number % gpus)}});
  return settings;
}

/// Turns `--device all` and `--device 0,1` into ranges.
Settings Job::with_devices_listed(Settings settings) const {
  const auto setting = std::ranges::find(settings, options::device.name, &Setting::name);
  if (setting == settings.end()) {
    return settings;
  }
  std::string& word = setting->words.front();
  if (lower(word) == "all") {
    word = "0";
    const Point first = first_point(settings);
    word = fmt::format("[0-{}]", machine_->devices(backend_for(first)).size() - 1);
  } else if (!word.starts_with('[') && word.find_first_of(",-:", 1) != std::string::npos) {
    word = "[" + word + "]";
  }
  return settings;
}

/// Leaves out the options that are typed as a word such as `all`, whose values are not known yet.
Point Job::first_point(Settings settings) const {
  for (const DeviceRange& range : benchmark_->device_ranges) {
    std::erase_if(settings, [&](const Setting& setting) { return stands_for(setting, range); });
  }
  return Sweep(parameters_of(*benchmark_), settings).point(0);
}

/// The ranges are those of the sweep's first device.
Settings Job::with_device_ranges(Settings settings) {
  if (benchmark_->device_ranges.empty()) {
    return settings;
  }
  Typed typed{first_point(settings)};
  for (const Parameter* parameter : parameters_of(*benchmark_)) {
    const Setting* setting = find_setting(settings, *parameter);
    if (setting != nullptr &&
        (!typed.point.has(*parameter) || setting->words.front().starts_with('['))) {
      typed.swept.insert(parameter);
    }
  }
  CheckedPoint first;
  try {
    check_bounds(typed.point);
    first = with_backend(typed.point, listed_device(typed.point));
  } catch (const InvalidPoint&) {
    first.device = planning_device(""); // checking the point reports it
  }
  for (const DeviceRange& range : benchmark_->device_ranges) {
    const auto setting = std::ranges::find(settings, range.option->name, &Setting::name);
    if (setting == settings.end() ? !range.is_default : !stands_for(*setting, range)) {
      continue;
    }
    device_ranges_.insert(range.option);
    const Names word{"[" + join(range.values(typed, first.device), ",") + "]"};
    if (setting != settings.end()) {
      setting->words = word;
    } else {
      // Numbers vary fastest, so that each curve's rows stay together.
      settings.insert(range.option->is_numeric() ? settings.end() : settings.begin(),
                      {range.option->name, word});
    }
  }
  return settings;
}

bool Job::has_chosen(const Unsupported& point) const {
  return device_ranges_.contains(point.option);
}

std::string Job::describe(std::uint64_t index) const {
  return std::string(trim(benchmark_->path + " " + sweep_.describe(index)));
}

std::string Job::backend_for(const Point& point) const {
  if (benchmark_->device == DeviceKind::cpu) {
    if (backend_of_compiler(point.value_or(options::compiler, "")) == "cuda") {
      point.refuse(options::compiler,
                   "that compiles for GPUs; use g++ or clang++, or the path cuda-hip");
    }
    return benchmark_->code == Code::python ? benchmark_->framework : cpu_backend_name;
  }
  const std::string named = named_backend(point);
  return named.empty() ? machine_->present_gpu_backend() : named;
}

DeviceInfo Job::device_for(const Point& point) const {
  if (mode_ != Mode::measure && point.has(options::gpu_architecture)) {
    return machine_->backend(backend_for(point)).stand_in(lower(point[options::gpu_architecture]));
  }
  try {
    return machine_->device(backend_for(point), static_cast<int>(point[options::device]));
  } catch (const NoDevice& error) {
    const bool lacks_gpu = benchmark_->device == DeviceKind::gpu && point[options::device] == 0;
    if (mode_ == Mode::measure || !lacks_gpu) {
      throw;
    }
    if (mode_ == Mode::compile_only) {
      throw NoDevice("{}\nwithout a GPU, --compile-only needs --gpu-architecture",
                     split(error.what(), '\n').front());
    }
    return planning_device(named_backend(point));
  }
}

CheckedPoint Job::check(Point point) const {
  check_bounds(point);
  DeviceInfo device = device_for(point);
  return plan_for(std::move(point), std::move(device));
}

/// Describes the device without waiting for a GPU to open. All of its memory is taken to be free.
DeviceInfo Job::listed_device(const Point& point) const {
  if (mode_ == Mode::measure) {
    for (DeviceInfo device : machine_->devices(backend_for(point))) {
      if (device.id == point[options::device]) {
        device.free_memory_bytes = device.memory_bytes;
        return device;
      }
    }
  }
  return device_for(point);
}

std::optional<CheckedPoint> Job::check_provisionally(std::uint64_t index) const {
  try {
    const Point typed = point(index);
    check_bounds(typed);
    return plan_for(typed, listed_device(typed));
  } catch (const Error&) {
    return std::nullopt; // `check` reports it
  }
}

/// The result has no plan yet.
CheckedPoint Job::with_backend(Point& point, DeviceInfo device) const {
  if (std::ranges::count(benchmark_->parameters, &options::memory_node) > 0) {
    device.numa_nodes = numa_nodes();
    device.nearest_node = device.kind == DeviceKind::gpu ? node_nearest_to(device.address) : 0;
  }
  CheckedPoint checked{.device = std::move(device), .plan = {}};
  if (!checked.device.architecture.empty()) {
    checked.backend = &machine_->backend(checked.device.backend);
    checked.backend->choose_options(
        point, checked.device, benchmark_->code_at ? benchmark_->code_at(point) : benchmark_->code);
    checked.device = checked.backend->device_in_use(point, checked.device);
  }
  return checked;
}

CheckedPoint Job::plan_for(Point point, DeviceInfo device) const {
  CheckedPoint checked = with_backend(point, std::move(device));
  if (benchmark_->is_nvidia_only && checked.device.backend == "hip") {
    throw Unsupported(nullptr, fmt::format("`{}` needs CUDA. It has no code for AMD's GPUs, since "
                                           "none was at hand to test it on",
                                           benchmark_->path));
  }
  if (benchmark_->needs_blas && checked.backend != nullptr) {
    checked.backend->require_blas();
  }
  check_counter_options(point, checked.device);
  if (benchmark_->is_sustained) {
    point.set(options::duration, point[options::duration] * share_of_duration_);
    if (checked.device.kind == DeviceKind::gpu) {
      point.choose(options::telemetry, true);
    }
  } else {
    choose_measuring_options(point, benchmark_->sampling_defaults(point), checked.device);
  }
  checked.plan = benchmark_->check(std::move(point), checked.device);
  if (checked.plan.point.has(options::kernel_dir)) {
    for (const Program& program : benchmark_->programs(checked.plan)) {
      check_kernel_dir(program, checked.plan.point);
    }
  }
  check_memory(checked);
  return checked;
}

void Job::check_memory(CheckedPoint& checked) const {
  Plan& plan = checked.plan;
  const DeviceInfo& device = checked.device;
  if (sampling_of(plan.point).cold) {
    plan.memory_bytes += eviction_factor * device.last_level_cache_bytes;
  }
  // The free memory is unknown for a GPU that does not open. Its rows will give that reason.
  const bool is_known = device.free_memory_bytes > 0 || device.kind == DeviceKind::cpu;
  if (mode_ == Mode::measure && is_known && plan.memory_bytes > device.free_memory_bytes) {
    const std::string reason =
        fmt::format("it needs {} of memory, and {} has {} free; choose a smaller size",
                    human_bytes(static_cast<double>(plan.memory_bytes)), device.name,
                    human_bytes(static_cast<double>(device.free_memory_bytes)));
    if (plan.sized_by != nullptr) {
      throw Unsupported(plan.sized_by, reason);
    }
    throw InvalidPoint("{}", reason);
  }
}

} // namespace gbench
