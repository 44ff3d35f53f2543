#pragma once

#include "gbench/burn.hpp"
#include "gbench/device.hpp"
#include "gbench/point.hpp"
#include "gbench/program.hpp"
#include "gbench/verifier.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gbench {

/// What one row is about, and the options that it runs with.
struct PlannedCase {
  std::string name;
  Point point;
  /// This distinguishes rows that time the same work in different ways.
  std::string metric{};
  /// The case's FILE:LINE in the user's file. The reason of a row that fails or is wrong starts
  /// with it.
  std::string origin{};
};

/// Code of the user's that runs while a point is set up.
struct SetUpCode {
  /// The message of a crash or a hang uses this name in place of "the kernel".
  std::string name;
  /// This text is appended to that message.
  std::string advice{};
  /// The time that the code may take, on top of the usual limit, before it counts as hung.
  double seconds = 0;
};

/// An option that is accepted at a point, but changes nothing that is measured there.
struct IdleOption {
  const Parameter* option;
  /// This text follows "--NAME has no effect: ".
  std::string reason;
};

/// A valid point with its unset options chosen.
struct Plan {
  Point point;
  std::uint64_t memory_bytes = 0;
  std::vector<PlannedCase> cases{};
  /// The user's files that the point reads.
  Names input_files{};
  /// The option that names the file for Case::save, if it is set.
  const Text* saved_to = nullptr;
  /// An idle option that the user typed gets a note, unless it has an effect at another point of
  /// the run.
  std::vector<IdleOption> idle_options{};
  /// Each note is printed once for the run, however many points have it.
  Names notes{};
  std::optional<SetUpCode> set_up_code{};
  /// If it is set, a point that does not fit the memory is Unsupported, with this as the cause.
  const Parameter* sized_by = nullptr;
  /// The id of another GPU on which the point opens a context.
  std::optional<int> peer{};
};

struct RateUnit {
  std::string_view name;
  /// The work in a second at a rate of 1.
  double size = 1;
};

/// Values by the names of their columns.
using Results = std::vector<std::pair<std::string, Value>>;

enum class Timer : std::uint8_t {
  device,  ///< the device's own timer
  enqueue, ///< the host's clock, until the launch call returns
  sync,    ///< the host's clock, until the device has finished
};

/// Work that is ready to be timed.
struct Case {
  std::function<void()> launch;
  /// This runs untimed before each sample, with or without verification. It may be empty.
  std::function<void()> reset{};
  /// This is null where the work leaves no result.
  std::shared_ptr<Verifier> verifier{};
  /// This replaces the verifier if the benchmark `is_sustained`.
  std::shared_ptr<BurnChecker> burn{};
  /// Judges work that leaves no result by how it behaves, after the samples. It may be empty.
  std::function<Mismatch(const TimeOf&)> check_behaviour{};
  /// Writes what the work computed, piece by piece. It is called only after an ok row.
  std::function<void(const std::function<void(std::string_view)>& write)> save{};
  /// Returns the values of those ExtraColumns that have no function. It is called after the
  /// samples.
  std::function<Results()> results{};
  /// The work of one call of `launch`. The bytes are the compulsory traffic: each needed input
  /// once, and each output once. A multiply-add is two operations.
  std::uint64_t bytes = 0;
  /// What the row reports in place of `bytes`, where the user has chosen another way to count.
  std::optional<std::uint64_t> credited_bytes{};
  std::uint64_t operations = 0;
  std::uint64_t loads = 0;
  /// The number of distinct bytes that a launch touches. It decides the column `in-cache`.
  std::uint64_t footprint = 0;
  /// How often one launch goes over those bytes.
  std::uint64_t passes = 1;
  /// The bytes come from or go to memory outside the device, so its caches and its peak do not
  /// apply.
  bool crosses_link = false;
  /// If this is set, it replaces Work::peak. It is called after `results`.
  std::function<double()> peak{};
  /// The most `operations` that the device can do in a second, or 0 if that is unknown.
  double peak_operations = 0;
  /// No launch that does all of its work can be this short. It catches work that a compiler has
  /// removed without changing the result.
  double impossible_seconds = 0;
  /// Whether Summary::clock_hertz is wanted.
  bool measures_clock = false;
  /// Returns the clock during the latest launch. If it is empty, the clock is read beside the
  /// sample.
  std::function<double()> kernel_clock{};
  Timer timer = Timer::device;
  /// Times are divided by this, where one call of `launch` repeats the thing that is measured.
  std::int64_t repeats = 1;
  /// A time below this is wrong: the kernel has returned early.
  double least_seconds = 0;
  /// How long one call of `launch` waits on purpose, and so does not hang.
  double waiting_seconds = 0;
  /// This is set where the benchmark `also_counts_operations`, or where the unit depends on the
  /// point.
  std::optional<RateUnit> operations_unit{};
  /// The user wrote the kernel and stated its bytes. So the bytes say little about its time, and
  /// only two sets of inputs have known results.
  bool is_users_own = false;
  /// Memory that the launches use, and that nothing else keeps.
  std::vector<Buffer> owned{};
  /// This is set where `launch` calls the user's host code. It tests that code before the first
  /// launch, and returns whether the code waits for the GPU, in which case the gate kernel cannot
  /// be used. Throws WrongResult.
  std::function<bool()> probe_host_code{};
};

/// Statistics of a case's samples, in seconds.
struct Summary {
  double best = 0;
  double median = 0;
  /// The median's 95% interval. It is the whole range for fewer than eight samples, and NaN for
  /// one.
  double median_low = 0;
  double median_high = 0;
  double mean = 0;
  double p99 = 0;
  double worst = 0;
  /// The relative standard deviation. It is NaN for one sample.
  double noise = 0;
  std::int64_t count = 0;
  /// The median of the cores' clock, where the case `measures_clock`. It is NaN if it is unknown.
  double clock_hertz = 0;
};

enum class Unit : std::uint8_t {
  none,
  seconds,
  microseconds,
  fraction,
  percent,
  ratio,
  rate,
  bytes,
  hertz,
  cycles,
  watts,
  celsius,
  joules,
};

/// A result column that only some benchmarks have.
struct ExtraColumn {
  std::string name;
  Unit unit = Unit::none;
  std::function<Value(const Point&, const Summary&, const std::function<double()>& timer_step)>
      value{};
  /// Any type but text and flag stands for a number.
  Type type = Type::real;
};

enum class Cache : std::uint8_t { cold, warm };
/// How a benchmark is sampled unless the options say otherwise.
struct SamplingDefaults {
  Cache cache = Cache::cold;
  /// The launch path itself is the subject: no gate, no batches, and --iters samples.
  bool times_launch_path = false;
  /// If it is not empty, launches cannot follow each other directly, for this reason.
  std::string why_no_batches{};
  /// If it is not empty, a launch cannot wait behind the gate kernel, for this reason.
  std::string why_no_gate{};
  /// The time limit of gbench's own stopping criterion, in seconds.
  double timeout = 1;
};

enum class WorkKind : std::uint8_t { none, bytes, operations, loads };

inline constexpr RateUnit megabytes_per_second{"MB/s", 1e6};
inline constexpr RateUnit gigabytes_per_second{"GB/s", 1e9};

/// What a benchmark counts. Bytes give the column `bandwidth`, and other work `throughput`.
struct Work {
  WorkKind kind = WorkKind::none;
  /// The help shows this text to explain how the work is counted.
  std::string counting{};
  RateUnit unit = gigabytes_per_second;
  /// Returns the most work that the device can do in a second, or 0 if that is unknown. It may be
  /// empty.
  std::function<double(const Point&, const DeviceInfo&)> peak{};
  /// Rows that count bytes have `operations` and `throughput` too.
  bool also_counts_operations = false;
  /// Rows that count bytes have `operations` but no `throughput`. The roofline needs that column.
  bool states_operations = false;
};

/// Declares work that is counted in bytes that go through the device's memory bus.
inline Work memory_traffic(std::string counting, RateUnit unit = gigabytes_per_second) {
  return {WorkKind::bytes, std::move(counting), unit,
          [](const Point&, const DeviceInfo& device) { return device.peak_bytes_per_second; }};
}

enum class Statistic : std::uint8_t { median, best };

/// Which of a benchmark's numbers matter most.
struct Headline {
  /// The sample that `time` is, and that the rate is taken from.
  Statistic time = Statistic::median;
  /// The result that plots and summaries show. By default it is the rate, or `time` without one.
  std::string column{};
  /// The result that a machine's summary shows, if that is another.
  std::string summary_column{};
  /// A sweep's table ends with each implementation's geometric mean of the rate.
  bool averages_rate = false;
  /// The case that shows what the memory can do. A summary gives other families' bandwidths as
  /// shares of it, and finds the caches in its sweep.
  std::string reference_case{};
  /// A summary has a line for each value of these options. Its label has the first one's value, and
  /// another's unless that is its first choice.
  Parameters summary_keys{};
};

/// What the user has typed, as far as a DeviceRange may depend on it.
struct Typed {
  /// Each option has the first of its values, and the back end has chosen its own.
  Point point;
  /// The options that were given a range, or the word of a DeviceRange.
  std::set<const Parameter*> swept{};

  [[nodiscard]] bool has(const Parameter& option) const {
    return point.has(option) || swept.contains(&option);
  }
};

/// The values of an option that depend on the device. They replace `word` on the command line.
struct DeviceRange {
  const Parameter* option;
  /// Gives at least one value, each as it would be typed.
  std::function<Names(const Typed&, const DeviceInfo&)> values;
  /// The values are also swept if the user does not give the option at all.
  bool is_default = false;
  std::string word = "all";
};

/// nvbench's own name for the same measurement, so that comparing the two finds a match.
struct NvbenchName {
  std::string name{};
  /// If set, only the rows that have this switch on get the name.
  const Flag* only_with = nullptr;
};

/// Everything that gbench knows about a benchmark. Options, help and columns follow from it, and
/// no other code knows a benchmark by its name. It is plain data, so one can be made at run time.
struct Benchmark {
  /// The words after `gbench`.
  std::string path;
  std::string summary;
  Work work{};
  /// The options that follow the path in the help's example.
  std::string example{};
  DeviceKind device = DeviceKind::cpu;
  Code code = Code::kernels;
  /// If this is set, it replaces `code`, for a benchmark whose kind of code depends on the point.
  std::function<Code(const Point&)> code_at{};
  /// The framework of Code::python, which is numpy, numba or jax.
  std::string framework{};
  /// This benchmark runs if the typed path stops before the implementation.
  bool fastest = false;
  /// This benchmark runs if the typed path stops even earlier, and matches several `fastest` ones.
  bool first_choice = false;
  /// The benchmark is not sampled, but runs for --duration and gives a row for each --interval. It
  /// lists those two options, and has none of the measuring ones.
  bool is_sustained = false;
  Headline headline{};
  Parameters parameters{};
  /// A point is skipped, and is no error, where such a value is Unsupported.
  std::vector<DeviceRange> device_ranges{};
  /// Where both options of a pair are swept, the table ends with the headline as a matrix of them.
  std::vector<std::pair<const Parameter*, const Parameter*>> matrices{};
  /// The benchmark calls Device::plan_product, whose library may be absent.
  bool needs_blas = false;
  /// With HIP the benchmark is Unsupported.
  bool is_nvidia_only = false;
  /// Whether --axis has nvbench's meaning, NAME=VALUES, and not sbench's.
  bool takes_nvbench_axes = false;
  NvbenchName nvbench_name{};
  std::vector<ExtraColumn> columns{};
  /// The results that the short table shows, if not the usual ones.
  Names table_columns{};
  /// Unit::microseconds keeps a table's times in that one unit.
  Unit time_unit = Unit::seconds;
  /// Options for small problems that between them reach all of the kernels' code. The tests run
  /// these on every back end.
  Names smoke_tests{};

  std::function<SamplingDefaults(const Point&)> sampling_defaults = [](const Point&) {
    return SamplingDefaults{};
  };

  /// Returns the rows of a point, valid or not.
  std::function<std::vector<PlannedCase>(const Point&)> rows{};
  /// Checks a point and chooses its unset options. It must be cheap, since a whole sweep is checked
  /// before it runs. Throws InvalidPoint.
  std::function<Plan(Point, const DeviceInfo&)> check{};
  /// Returns every program that prepare will load.
  std::function<std::vector<Program>(const Plan&)> programs{};
  /// Returns one case for each of the plan's, in order.
  std::function<std::vector<Case>(const Plan&, Device&)> prepare{};

  /// Other builds of gbench do not know this benchmark, so its rows say what their columns mean.
  bool is_made_at_run_time = false;
  /// The file that the benchmark was made from, as it was typed. A worker makes the same benchmark
  /// from it.
  std::string file{};
  /// The hash of that file's code. It keeps --resume from mixing the rows of two versions.
  std::string source_hash{};
  /// Rows of different names do the same job, so a table ranks them.
  bool rows_are_rivals = false;
  /// Keeps the options that `add_option` has made.
  std::vector<std::shared_ptr<const Parameter>> own_options{};

  /// Adds an option that is known only at run time. It lives as long as any copy of the benchmark.
  template <class T>
  const Option<T>& add_option(Parameter declaration) {
    const auto option = std::make_shared<const Option<T>>(std::move(declaration));
    own_options.push_back(option);
    parameters.push_back(option.get());
    return *option;
  }
};

} // namespace gbench
