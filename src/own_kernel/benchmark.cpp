#include "own_kernel/benchmark.hpp"

#include "backends/cpu/host_memory.hpp"
#include "base/text.hpp"
#include "gbench/options.hpp"
#include "gbench/peaks.hpp"
#include "measure/sampling.hpp"
#include "own_kernel/array_file.hpp"
#include "own_kernel/defaults.hpp"
#include "own_kernel/launcher_probe.hpp"
#include "own_kernel/programs.hpp"
#include "own_kernel/verifier.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::own {
namespace {

const std::vector<ExtraColumn> resource_columns{{"registers"},
                                                {"spill-bytes", Unit::bytes},
                                                {"shared-bytes", Unit::bytes},
                                                {"occupancy", Unit::fraction}};

Results resource_results(const Workspace& workspace) {
  const KernelResources used = workspace.resources();
  if (used.registers == 0) {
    return {};
  }
  const Shape& shape = workspace.instance().shape;
  const DeviceInfo& device = workspace.memory().device().info();
  const double warps = std::ceil(static_cast<double>(shape.threads()) / device.warp_size);
  return {{"registers", std::int64_t{used.registers}},
          {"spill-bytes", std::int64_t{used.local_bytes}},
          {"shared-bytes", std::int64_t{used.static_shared_bytes} + shape.shared_bytes},
          {"occupancy", used.resident_blocks * warps * device.warp_size / device.max_unit_threads}};
}

std::string why_no_batches(const KernelFile& file) {
  const bool has_expect = std::ranges::any_of(
      file.arguments, [](const Argument& one) { return !one.expected_file.empty(); });
  for (const Argument& array : file.arguments) {
    if (array.is_restored() && (array.access != Access::inout || has_expect)) {
      return fmt::format("{} must get its first contents again before each launch", array.name);
    }
  }
  return "";
}

DataNeeds needs_of(const Point& point) {
  return {point[options::verify], sampling_of(point).batches};
}

std::uint64_t array_bytes(const Instance& instance) {
  std::uint64_t bytes = 0;
  for (const ArgumentInstance& argument : instance.arguments) {
    bytes += argument.declared->is_array() ? guarded_bytes(argument) : 0;
  }
  return bytes;
}

std::vector<Program> array_programs(const Instance& instance, bool verifies) {
  const bool is_gpu = instance.file.device == DeviceKind::gpu;
  std::set<std::tuple<const ElementType*, std::string, bool>> needed;
  for (const ArgumentInstance& array : instance.arguments) {
    if (!array.declared->is_array()) {
      continue;
    }
    for (const bool on_gpu : {is_gpu, is_gpu && !(verifies && instance.file.needs_reference())}) {
      needed.insert({{array.type, "fill", on_gpu}, {array.type, "compare_contents", on_gpu}});
    }
    if (verifies && array.declared->is_result()) {
      needed.insert({{array.type, "spoil", is_gpu}, {array.type, "survey", false}});
    }
  }
  std::vector<Program> programs;
  programs.reserve(needed.size());
  for (const auto& [type, entry, on_gpu] : needed) {
    programs.push_back(array_program(*type, entry, on_gpu));
  }
  return programs;
}

/// The benchmark's functions, which share the file.
class FileBenchmark {
public:
  FileBenchmark(std::shared_ptr<const KernelFile> file, const Text& choice)
      : file_(std::move(file)), choice_(choice) {
    for (const Rival& rival : file_->rivals) {
      host_code_[&rival] = file_->device == DeviceKind::gpu && !rival.is_launcher
                               ? why_host_compiler(*file_, rival)
                               : "";
    }
  }

  [[nodiscard]] const Rival& rival_at(const Point& point) const {
    return *std::ranges::find(file_->rivals, point.value_or(choice_, file_->rivals.front().name),
                              &Rival::name);
  }

  [[nodiscard]] std::vector<PlannedCase> rows(const Point& point) const {
    const Rival& rival = rival_at(point);
    return {{.name = rival.name, .point = point, .origin = rival.where.text()}};
  }

  [[nodiscard]] Code code_at(const Point& point) const {
    const Rival& rival = rival_at(point);
    const std::string compiler = point.value_or(options::compiler, "");
    const bool needs_host = compiler.empty() ? !host_code_.at(&rival).empty()
                                             : compiler != "nvrtc" && compiler != "hiprtc";
    return file_->device == DeviceKind::gpu && (rival.is_launcher || needs_host)
               ? Code::vendor_library
               : Code::kernels;
  }

  [[nodiscard]] Plan check(Point point, const DeviceInfo& device) const {
    point.refuse(options::kernel_dir, "`gbench kernel` runs none of gbench's own kernels");
    const Rival& rival = rival_at(point);
    const Instance instance = choose_options(*file_, rival, point, device);
    const DataNeeds needs = needs_of(point);
    Plan plan{point, array_bytes(instance) + stored_bytes(instance, needs), rows(point)};
    add_files(plan, instance);
    plan.notes = file_->notes;
    if (const std::string& cause = host_code_.at(&rival);
        !cause.empty() && code_at(point) != Code::kernels) {
      plan.notes.push_back(cause +
                           ", so kernels take seconds to compile; to avoid that, put host code "
                           "under #ifdef GBENCH_LAUNCHER or #ifdef GBENCH_REFERENCE");
    }
    for (const DeclaredOption& option : file_->options) {
      if (!point.has(*option.parameter)) {
        plan.idle_options.push_back({option.parameter.get(), rival.name + " does not use it"});
      }
    }
    if (needs.verifies) {
      plan_verification(plan, instance, device);
    }
    return plan;
  }

  [[nodiscard]] std::vector<Program> programs(const Plan& plan) const {
    const Point& point = plan.point;
    const Instance instance = instance_at(*file_, rival_at(point), point);
    std::vector<Program> all{kernel_program(instance, point, code_at(point))};
    if (point[options::verify] && file_->needs_reference()) {
      all.push_back(reference_program(*file_, point));
    }
    std::ranges::move(array_programs(instance, point[options::verify]), std::back_inserter(all));
    if (instance.rival.is_launcher) {
      all.push_back(delay_program());
    }
    return all;
  }

  [[nodiscard]] std::vector<Case> prepare(const Plan& plan, Device& device) {
    const Point& point = plan.point;
    const Instance instance = instance_at(*file_, rival_at(point), point);
    const auto workspace = std::make_shared<Workspace>(
        instance, kernel_program(instance, point, code_at(point)),
        cache_.data_for(instance, point, needs_of(point), device), device);
    Case work{.launch = [workspace] { workspace->launch(); },
              .reset = [workspace] { workspace->reset(); },
              .verifier = point[options::verify] ? make_verifier(workspace) : nullptr,
              .results = [workspace] { return resource_results(*workspace); },
              .bytes = instance.bytes,
              .operations = instance.operations,
              .is_users_own = true};
    std::uint64_t widest_float = 0;
    for (const ArgumentInstance& argument : instance.arguments) {
      work.footprint += argument.bytes();
      if (argument.declared->is_array() && argument.type->is_float()) {
        widest_float = std::max<std::uint64_t>(widest_float, argument.type->bytes);
      }
    }
    if (file_->operations) {
      work.operations_unit = {widest_float > 0 ? "GFLOP/s" : "GOP/s", 1e9};
      // A kernel on smaller floats may use tensor cores or not, so its peak is unknown.
      if (widest_float >= 4) {
        work.peak_operations = peak_operations(device.info(), Pipeline::vector,
                                               widest_float == 8 ? "float64" : "float32");
      }
    }
    if (instance.rival.is_launcher) {
      work.probe_host_code = [workspace, verifier = work.verifier] {
        return probe_launcher(*workspace, verifier.get());
      };
    }
    return {work};
  }

private:
  void add_files(Plan& plan, const Instance& instance) const {
    std::set<std::string> files{file_->name};
    for (const auto& [part, view] : file_->views) {
      files.insert(view.files.begin(), view.files.end());
    }
    for (const ArgumentInstance& array : instance.arguments) {
      for (const std::string& file : {array.declared->file, array.declared->expected_file}) {
        if (!file.empty()) {
          check_array_file(array, file);
          files.insert(file);
        }
      }
    }
    plan.input_files = {files.begin(), files.end()};
  }

  void plan_verification(Plan& plan, const Instance& instance, const DeviceInfo& device) const {
    const auto unjudged = std::ranges::find_if(file_->arguments, [&](const Argument& one) {
      return one.is_result() && one.expected_file.empty() && !file_->reference;
    });
    if (unjudged != file_->arguments.end()) {
      unjudged->where.fail(
          "nothing says what {} should be; write a function `reference` under #ifdef "
          "GBENCH_REFERENCE, add expect \"FILE.npy\", or pass --no-verify",
          unjudged->name);
    }
    if (std::ranges::none_of(file_->arguments, &Argument::is_result)) {
      instance.rival.where.fail(
          "there is no result to verify; declare an `out` or `inout` array, or pass --no-verify");
    }
    // A login node has no GPU, and its memory says nothing of the node that will run the point.
    static const std::uint64_t host_bytes = free_host_memory();
    if (device.kind == DeviceKind::gpu && plan.memory_bytes <= device.free_memory_bytes &&
        plan.memory_bytes > host_bytes) {
      throw InvalidPoint(
          "verifying it needs {} of the host's memory, which has {} free; choose a smaller size",
          human_bytes(static_cast<double>(plan.memory_bytes)),
          human_bytes(static_cast<double>(host_bytes)));
    }
    if (const std::optional<Location>& where = file_->reference;
        where && file_->needs_reference()) {
      // A plain loop nest that misses the cache is this slow, and it may run three times.
      constexpr double operations_per_second = 100e6 / 3;
      const bool has_default_integers =
          std::ranges::any_of(instance.arguments, [](const ArgumentInstance& one) {
            return one.declared->is_input() && !one.declared->states_contents() &&
                   !one.type->is_float();
          });
      plan.set_up_code = {where->text() + ": the reference",
                          has_default_integers
                              ? "; integers are random unless their line says otherwise, and also "
                                "negative in the second data set, so an array of indices needs = "
                                "random(0, SIZE) or a file"
                              : "",
                          static_cast<double>(instance.operations) / operations_per_second};
    }
  }

  std::shared_ptr<const KernelFile> file_;
  const Text& choice_;
  /// The result of `why_host_compiler` for each rival.
  std::map<const Rival*, std::string> host_code_;
  ProblemCache cache_;
};

} // namespace

Benchmark make_benchmark(std::shared_ptr<const KernelFile> file) {
  const std::optional<Expression>& bytes = file->bytes;
  Benchmark benchmark{
      .path = "kernel " + fs::path(file->name).filename().string(),
      .summary = "Times and verifies the kernels of " + file->name,
      .work = memory_traffic(
          bytes ? bytes->text() : "Each `in` and `out` array once, and each `inout` array twice."),
      .example = "--tune",
      .device = file->device,
      .is_made_at_run_time = true,
      .file = file->name,
      .source_hash = file->hash,
      .rows_are_rivals = true};
  for (const DeclaredOption& option : file->options) {
    benchmark.own_options.push_back(option.parameter);
    benchmark.parameters.push_back(option.parameter.get());
  }
  Parameter choice{.name = rival_option,
                   .help = "The `kernel` or `launcher` line to run, by its name or its number",
                   .when_unset = "each in turn",
                   .names_row = true};
  for (const Rival& rival : file->rivals) {
    choice.choices.push_back(
        {rival.name,
         {std::to_string(choice.choices.size() + 1), rival.name.substr(0, rival.name.find('<'))}});
  }
  if (std::ranges::none_of(file->options, &DeclaredOption::is_tuning)) {
    benchmark.example = "-o results.csv";
  }
  benchmark.work.also_counts_operations = file->operations.has_value();
  benchmark.headline.column = file->operations ? "throughput" : "";
  benchmark.table_columns = {"throughput", "bandwidth",  "percent-of-peak", "time",
                             "noise",      "batch-time", "registers",       "occupancy"};
  if (file->device == DeviceKind::gpu) {
    benchmark.columns = resource_columns;
  }
  benchmark.sampling_defaults = [reason = why_no_batches(*file)](const Point&) {
    return SamplingDefaults{.why_no_batches = reason};
  };
  const auto shared =
      std::make_shared<FileBenchmark>(std::move(file), benchmark.add_option<std::string>(choice));
  benchmark.code_at = std::bind_front(&FileBenchmark::code_at, shared);
  benchmark.rows = std::bind_front(&FileBenchmark::rows, shared);
  benchmark.check = std::bind_front(&FileBenchmark::check, shared);
  benchmark.programs = std::bind_front(&FileBenchmark::programs, shared);
  benchmark.prepare = std::bind_front(&FileBenchmark::prepare, shared);
  return benchmark;
}

} // namespace gbench::own
