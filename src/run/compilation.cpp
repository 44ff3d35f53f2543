#include "run/compilation.hpp"

#include "backends/compile/entry_points.hpp"
#include "backends/compile/inputs.hpp"
#include "backends/compile/sources.hpp"
#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/topology.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <unistd.h>

namespace gbench {
namespace {

std::vector<Program> compiled_programs(const Benchmark& benchmark, const CheckedPoint& checked) {
  std::vector<Program> programs = benchmark.programs(checked.plan);
  std::ranges::copy(checked.backend->own_programs(), std::back_inserter(programs));
  std::erase_if(programs, [](const Program& program) { return program.code == Code::python; });
  return programs;
}

std::string settings_of(const Program& program, const CheckedPoint& checked) {
  std::string text = identity_of(program) + '\n' + checked.device.backend;
  for (const Parameter* option : compiler_parameters()) {
    (text += '\0') += to_text(checked.plan.point.value(*option));
  }
  for (const EntryPoint& entry : program.entry_points) {
    (text += '\0') += entry.name;
  }
  return digest(text);
}

NamedPoint compiler_options_of(const Point& point) {
  Point options;
  for (const Parameter* option : compiler_parameters()) {
    options.set(*option, point.value(*option));
  }
  return named(options);
}

/// A worker ends a compiler that is a program of its own. This later limit is for one that is a
/// library within the worker.
double compile_time_limit() {
  return compile_seconds() + 2;
}

} // namespace

std::size_t most_compilers() {
  // nvcc takes about this much for a vendor's library.
  constexpr std::uint64_t bytes_of_each = std::uint64_t{512} << 20U;
  static const std::uint64_t count =
      std::clamp<std::uint64_t>(free_host_memory() / bytes_of_each, 1,
                                static_cast<std::uint64_t>(topology().hardware_threads()));
  return count;
}

Compilation::~Compilation() {
  cancel();
}

void Compilation::cancel() {
  for (const Running& one : running_) {
    one.worker->dismiss();
    entries_.erase(one.cache_name);
  }
  running_.clear();
}

void Compilation::start(const Benchmark& benchmark, const CheckedPoint& checked) {
  for (const Program& program : compiled_programs(benchmark, checked)) {
    try_to_start(checked, program);
  }
}

bool Compilation::start_without_waiting(const Benchmark& benchmark, const CheckedPoint& checked) {
  for (const Program& program : compiled_programs(benchmark, checked)) {
    if (running_.size() < most_compilers()) {
      try_to_start(checked, program);
    }
  }
  return running_.size() < most_compilers();
}

bool Compilation::is_ready(const Benchmark& benchmark, const CheckedPoint& checked) {
  const auto has_replied = [](const Running& one) { return one.worker->has_replied(); };
  while (std::ranges::any_of(running_, has_replied)) {
    wait_for_one();
  }
  return std::ranges::all_of(compiled_programs(benchmark, checked), [&](const Program& program) {
    return try_to_start(checked, program);
  });
}

bool Compilation::try_to_start(const CheckedPoint& checked, const Program& program) {
  try {
    const Entry& entry = start(checked, program);
    return !entry.file.empty() || !entry.failure.empty();
  } catch (const PointFailure&) {
    return true; // images_of meets it again, when the point has its turn
  }
}

const Compilation::Entry& Compilation::start(const CheckedPoint& checked, const Program& program) {
  // Someone may clear the cache during a sweep.
  const auto is_current = [&](const std::string& name) {
    const auto known = entries_.find(name);
    return known != entries_.end() &&
           (known->second.file.empty() || fs::exists(known->second.file));
  };
  std::string& name = cache_name_of_settings_[settings_of(program, checked)];
  if (is_current(name)) {
    return entries_.at(name);
  }
  const Point& point = checked.plan.point;
  const Compiler compiler = checked.backend->compiler(program, point);
  std::string source = program_source(program, point) + argument_checks(program, point);
  // An edit to the user's kernel must not cost a new build of the reference in the same file.
  name = cache_name(program.code == Code::host ? without_places(source) : source, compiler);
  if (is_current(name)) {
    return entries_.at(name);
  }
  const std::optional<fs::path> cached = find_cached(name);
  if (!cached) {
    std::unique_ptr<Worker> worker = take_worker();
    worker->send(order::Compile{checked.device.backend, compiler_options_of(point), program,
                                std::move(source)},
                 compile_time_limit());
    running_.push_back({std::move(worker), name, compiler.name, program});
  }
  return entries_[name] = {cached.value_or(""), ""};
}

std::unique_ptr<Worker> Compilation::take_worker() {
  if (running_.size() == most_compilers()) {
    wait_for_one();
  }
  std::erase_if(idle_, [](const auto& worker) { return !worker->is_usable(); });
  if (idle_.empty()) {
    return workers_.start_process();
  }
  std::unique_ptr<Worker> worker = std::move(idle_.back());
  idle_.pop_back();
  return worker;
}

void Compilation::wait_for_one() {
  if (running_.empty()) {
    return;
  }
  std::vector<Worker*> busy;
  std::ranges::transform(running_, std::back_inserter(busy),
                         [](const Running& one) { return one.worker.get(); });
  const auto [place, reply] = Worker::receive_any(busy);
  Running done = std::move(running_[place]);
  running_.erase(running_.begin() + static_cast<std::ptrdiff_t>(place));
  idle_.push_back(std::move(done.worker));
  Entry& entry = entries_.at(done.cache_name);
  const std::string& user_file = done.program.user_file;
  const std::string failed = fmt::format("{} could not compile {}", done.compiler,
                                         user_file.empty() ? done.program.file : user_file);
  if (const auto* failure = std::get_if<reply::Failure>(&reply)) {
    if (contains(failure->reason, "--hang-timeout")) {
      entry.failure = failed + ": " + timeout_message("it", compile_seconds());
    } else {
      entry.failure =
          failure->ends_worker ? failed + ": it has crashed or was killed" : failure->reason;
    }
  } else if (const auto& compiled = std::get<Compiled>(reply); compiled.image.empty()) {
    const fs::path log =
        store_log(fs::path(done.cache_name).replace_extension("log"), compiled.log);
    entry.failure =
        fmt::format("{}; its output is in {}\n{}", failed, log.string(), compiled.first_error);
  } else if (std::string missing = missing_entry_point(done.program, compiled.image);
             !missing.empty()) {
    entry.failure = std::move(missing);
  } else {
    // The name stands for files as they were. If one has changed, no later run may find the image.
    const std::string prefix = have_inputs_changed() ? fmt::format("{}-", getpid()) : "";
    entry.file = store_cached(prefix + done.cache_name, compiled.image);
  }
}

void Compilation::finish() {
  while (!running_.empty()) {
    wait_for_one();
  }
  std::ranges::for_each(idle_, &Worker::dismiss);
  idle_.clear();
}

Images Compilation::images_of(const Benchmark& benchmark, const CheckedPoint& checked) {
  start(benchmark, checked);
  const bool has_cores_to_spare = checked.device.kind == DeviceKind::gpu;
  while (!(has_cores_to_spare && is_ready(benchmark, checked)) && !running_.empty()) {
    wait_for_one();
  }
  Images images;
  for (const Program& program : compiled_programs(benchmark, checked)) {
    const Entry& entry = start(checked, program);
    if (!entry.failure.empty()) {
      throw PointFailure("{}", entry.failure);
    }
    images.add(program, entry.file);
  }
  return images;
}

} // namespace gbench
