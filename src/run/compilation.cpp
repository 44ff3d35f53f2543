#include "run/compilation.hpp"

#include "backends/compile/sources.hpp"
#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/topology.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <cmath>

namespace gbench {
namespace {

std::size_t most_compilers() {
  // nvcc takes about this much for a vendor's library.
  constexpr std::uint64_t bytes_of_each = std::uint64_t{512} << 20U;
  static const std::uint64_t count =
      std::clamp<std::uint64_t>(free_host_memory() / bytes_of_each, 1,
                                static_cast<std::uint64_t>(topology().hardware_threads()));
  return count;
}

std::vector<Program> compiled_programs(const Benchmark& benchmark, const CheckedPoint& checked) {
  std::vector<Program> programs = benchmark.programs(checked.plan);
  std::ranges::copy(checked.backend->own_programs(), std::back_inserter(programs));
  std::erase_if(programs, [](const Program& program) { return program.code == Code::python; });
  return programs;
}

std::string settings_of(const Program& program, const CheckedPoint& checked) {
  std::string text = identity_of(program) + '\n' + checked.device.backend;
  for (const Text* option : {&options::compiler, &options::compiler_flags, &options::kernel_dir,
                             &options::platform_preset, &options::gpu_architecture}) {
    (text += '\0') += checked.plan.point.value_or(*option, "");
  }
  return digest(text);
}

} // namespace

Compilation::~Compilation() {
  for (const Running& one : running_) {
    one.worker->dismiss();
  }
}

void Compilation::start(const Benchmark& benchmark, const CheckedPoint& checked) {
  for (const Program& program : compiled_programs(benchmark, checked)) {
    try_to_start(benchmark, checked, program);
  }
}

bool Compilation::start_without_waiting(const Benchmark& benchmark, const CheckedPoint& checked) {
  for (const Program& program : compiled_programs(benchmark, checked)) {
    if (running_.size() < most_compilers()) {
      try_to_start(benchmark, checked, program);
    }
  }
  return running_.size() < most_compilers();
}

void Compilation::try_to_start(const Benchmark& benchmark, const CheckedPoint& checked,
                               const Program& program) {
  try {
    start(benchmark, checked, program);
  } catch (const PointFailure&) {
    return; // images_of meets it again, when the point has its turn
  }
}

const Compilation::Entry& Compilation::start(const Benchmark& benchmark,
                                             const CheckedPoint& checked, const Program& program) {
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
  std::string source = program_source(program, point);
  name = cache_name(source, compiler);
  if (is_current(name)) {
    return entries_.at(name);
  }
  const std::optional<fs::path> cached = find_cached(name);
  if (!cached) {
    std::unique_ptr<Worker> worker = take_worker();
    worker->send(order::Compile{checked.device.backend, benchmark.path, named(point), program,
                                std::move(source)},
                 HUGE_VAL);
    running_.push_back({std::move(worker), name, compiler.name, program.file});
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
  std::vector<Worker*> busy;
  std::ranges::transform(running_, std::back_inserter(busy),
                         [](const Running& one) { return one.worker.get(); });
  const auto [place, reply] = Worker::receive_any(busy);
  Running done = std::move(running_[place]);
  running_.erase(running_.begin() + static_cast<std::ptrdiff_t>(place));
  idle_.push_back(std::move(done.worker));
  Entry& entry = entries_.at(done.cache_name);
  const std::string failed =
      fmt::format("{} could not compile {}", done.compiler, done.source_file);
  if (const auto* failure = std::get_if<reply::Failure>(&reply)) {
    entry.failure =
        failure->ends_worker ? failed + ": it has crashed or was killed" : failure->reason;
  } else if (const auto& compiled = std::get<Compiled>(reply); compiled.image.empty()) {
    const fs::path log =
        store_log(fs::path(done.cache_name).replace_extension("log"), compiled.log);
    entry.failure =
        fmt::format("{}; its output is in {}\n{}", failed, log.string(), compiled.first_error);
  } else {
    entry.file = store_cached(done.cache_name, compiled.image);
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
  while (!running_.empty()) {
    wait_for_one();
  }
  Images images;
  for (const Program& program : compiled_programs(benchmark, checked)) {
    const Entry& entry = start(benchmark, checked, program);
    if (!entry.failure.empty()) {
      throw PointFailure("{}", entry.failure);
    }
    images.add(program, entry.file);
  }
  return images;
}

} // namespace gbench
