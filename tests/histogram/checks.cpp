#include "histogram/checks.hpp"

#include "backends/compile/kernel_cache.hpp"
#include "backends/compile/sources.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "run/job.hpp"
#include "support/catch.hpp"

#include <fmt/ranges.h>

#include <atomic>
#include <cmath>
#include <thread>

namespace gbench::test {
namespace {

using Modules = std::map<std::pair<int, std::string>, Module>;

/// A stream of its own, with kernels that it shares with the other streams of its device.
class Stream : public Device {
public:
  Stream(GpuBackend& backend, CheckedPoint checked, Modules& modules)
      : backend_(backend), checked_(std::move(checked)), modules_(modules),
        runtime_(backend.make_runtime(checked_.device.id)) {}

  void prepare(const Benchmark& benchmark) {
    runtime_->activate();
    cases_ = benchmark.prepare(checked_.plan, *this);
  }

  bool calls_rightly() {
    runtime_->activate();
    cases_[0].verifier->prepare({});
    for (int call = 0; call < 3; ++call) {
      cases_[0].launch();
    }
    return !cases_[0].verifier->check_results(3);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return checked_.device; }
  Buffer allocate(std::size_t bytes, HugePages /*pages*/) override {
    return runtime_->allocate(bytes);
  }
  void upload(void* device, const void* host, std::size_t bytes) override {
    runtime_->upload(device, host, bytes);
    runtime_->synchronize();
  }
  void download(void* host, const void* device, std::size_t bytes) override {
    runtime_->download(host, device, bytes);
    runtime_->synchronize();
  }
  Kernel load(const Program& program, const std::string& entry) override {
    const Point& point = checked_.plan.point;
    const std::string source = program_source(program, point);
    Module& module = modules_[{info().id, source}];
    if (!module) {
      module = runtime_->load_module(compile(source, backend_.compiler(program, point)).image);
    }
    return runtime_->find_kernel(module, entry);
  }
  std::function<void()> record_graph(const std::function<void()>& /*work*/) override {
    throw PointFailure("a histogram records no graph");
  }
  double wall_clock_rate() override { throw PointFailure("a histogram reads no clock"); }

private:
  GpuBackend& backend_;
  CheckedPoint checked_;
  Modules& modules_;
  std::unique_ptr<GpuRuntime> runtime_;
  std::vector<Case> cases_;
};

} // namespace

std::string counts_of(Sandbox& sandbox, const std::string& command) {
  run_ok(sandbox, command + " --save-counts counts.csv");
  Names filled;
  for (const CsvRow& row : sandbox.rows("counts.csv")) {
    if (row.at("count") != "0") {
      filled.push_back(row.at("bin") + ":" + row.at("count"));
    }
  }
  return join(filled, " ");
}

void check_known_counts(Sandbox& sandbox, const std::string& backend, const std::string& options) {
  const auto counts = [&](const auto& samples, const std::string& kind,
                          const std::string& problem) {
    sandbox.write("samples", bytes_of(samples));
    return counts_of(sandbox, fmt::format("histogram {} {} native {} --input samples {}", backend,
                                          kind, options, problem));
  };
  CHECK(counts(std::vector<std::int16_t>{-32768, 0, 32766, 32767}, "even",
               "--dtype int16 --lower -32768 --upper 32767 --bins 100") == "0:1 50:1 99:1");

  const std::vector<std::int8_t> bytes{-100, -51, -1, 0, 99, 100};
  const std::string quarters = "--dtype int8 --lower -100 --upper 100 --bins 4";
  CHECK(counts(bytes, "even", quarters) == "0:2 1:1 2:1 3:1");
  CHECK(counts(bytes, "range", quarters + " --levels uniform") == "0:2 1:1 2:1 3:1");
  CHECK(counts(bytes, "multi-even", quarters + " --channels 2") == "0:1 1:1 3:1 0:1 2:1");
  CHECK(counts(bytes, "multi-range",
               quarters + " --levels uniform --channels 3 --active-channels 2") ==
        "0:1 2:1 0:1 3:1");

  const std::vector<std::int8_t> pairs{-100, -100, -51, -51, -1, -1, 0, 0, 99, 99, 100, 100};
  const std::string twice = "0:2 1:1 2:1 3:1 0:2 1:1 2:1 3:1";
  CHECK(counts(pairs, "multi-even", quarters + " --channels 2") == twice);
  CHECK(counts(pairs, "multi-range", quarters + " --levels uniform --channels 2") == twice);

  const std::vector<float> floats{6.9999995F, 7, NAN, INFINITY, -0.0F};
  const std::string tenths = "--dtype float32 --lower 0 --upper 7 --bins 10";
  CHECK(counts(floats, "even", tenths) == "0:1 9:1");
  CHECK(counts(floats, "range", tenths + " --levels uniform") == "0:1 9:1");

  // 2^64 / 3 is 6148914691236517205.33.
  constexpr std::int64_t third = 3074457345618258602;
  CHECK(
      counts(std::vector<std::int64_t>{INT64_MIN, -third - 1, -third, third, third + 1, INT64_MAX},
             "even", "--dtype int64 --upper 2^63 --bins 3") == "0:2 1:2 2:2");
  CHECK(counts(std::vector<std::int32_t>{INT32_MIN, -1, 0, INT32_MAX}, "even",
               "--upper 2^31 --bins 2") == "0:2 1:2");
  CHECK(counts(std::vector<double>{-1.7e308, -1e300, 1e-310, 1.6e308}, "even",
               "--dtype float64 --lower -1.7e308 --upper 1.7e308 --bins 2") == "0:2 1:2");

  // In double, 3 * 49 / 49 is 3, but 3 * 49 * (1 / 49) is less.
  std::vector<double> edges(49);
  Names each_once;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    edges[i] = static_cast<double>(i);
    each_once.push_back(fmt::format("{}:1", i));
  }
  CHECK(counts(edges, "even", "--dtype float64 --upper 49 --bins 49") == join(each_once, " "));
}

void check_random_problems(Sandbox& sandbox, const std::string& backend,
                           const std::string& options) {
  struct Range {
    const char* type;
    const char* lower;
    const char* upper;
  };
  // Only the type and the kind are compiled in, so each command is a sweep of many problems.
  for (const auto& [type, lower, upper] :
       {Range{"int16", "-32768,-5000,17", "32768,5000,9000"},
        {"int32", "-2^31,-70001,2147400000", "2^31,1000003,2^31"},
        {"int64", "-2^63,-4,9223372036854700000", "2^63,1e12,9223372036854775807"},
        {"float32", "-3.4028235e38,0.1,1e-44", "3.4028235e38,0.7,1e-40"},
        {"float64", "-1.7e308,1e15,-1e-310", "1.7e308,1000000000001000,1e-309"}}) {
    const std::string problems = fmt::format(
        "{} --dtype {} --lower [r={}] --upper [r={}] --elements 4999 --bins [b=1,7,3001] "
        "--seed [b=1,2,3] ",
        options, type, lower, upper);
    run_ok(sandbox, fmt::format("histogram {} even native {}", backend, problems));
    run_ok(sandbox, fmt::format("histogram {} range native {} --table {} --levels "
                                "[d=jittered,log,quadratic] --distribution [d=bits,zipf,sorted]",
                                backend, problems,
                                backend == "openmp" ? "thresholds" : "[thresholds,interpolation]"));
  }
}

void check_uneven_buckets(Sandbox& sandbox, const std::string& options) {
  // The probe looks at the first 32 of each 500, which are all distinct. Of the rest, one third is
  // out of range, and the others are equal.
  std::vector<std::int32_t> samples((std::size_t{256} * 500) + 3);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::int32_t rest = i % 3 == 0 ? -1 : 7;
    samples[i] = i % 500 < 32 ? static_cast<std::int32_t>(i) : rest;
  }
  sandbox.write("samples.bin", bytes_of(samples));
  const std::string buckets = " --partition --chunk-size 50000" + options;
  for (const char* kind : {"even", "range"}) {
    run_ok(sandbox, fmt::format("histogram cuda-hip {} {} --input samples.bin --lower 0 --upper "
                                "300007 --bins 130001 --buckets [32,512]",
                                kind, buckets));
    run_ok(sandbox,
           fmt::format("histogram cuda-hip multi-{} {} --channels 5 --active-channels 3 "
                       "--elements 30011 --bins 40009 --dtype [int16,float64] --entropy 0.811",
                       kind, buckets));
  }
}

void check_interpolation(Sandbox& sandbox, const std::string& options) {
  const std::string command = "histogram cuda-hip range native --table interpolation" + options;
  // Clusters at both ends and around zero, with steps of all sizes between them.
  std::set<std::int64_t> levels;
  for (std::int64_t i = 0; i < 700; ++i) {
    levels.insert({-8'000'000 + i, i - 350, 8'000'000 - (3 * i), i * i * 13, -(i * i * i / 50)});
  }
  sandbox.write("levels.txt", fmt::format("{}\n", fmt::join(levels, "\n")));
  run_ok(sandbox, command + " --levels-file levels.txt --elements 30011 --dtype "
                            "[int32,int64,float32,float64] --distribution [bits,zipf,normal]");
}

void check_planted_gpu_histograms(Sandbox& sandbox, const std::string& options) {
  const std::string command = "histogram cuda-hip even native --elements 20011" + options;
  const auto planted = [&](const std::string& file, const std::string& from,
                           const std::string& to) {
    return sandbox.run(command + sandbox.plant("histogram/" + file, from, to));
  };
  check_wrong(planted("gpu_reader.hpp", "i < size_)", "i + 1 < size_)"),
              "the total should be 20011, and is 20010");
  check_wrong(
      planted("gpu_native.cu", "atomicAdd(counts + slot,", "atomicAdd(counts + (slot ^ 1),"),
      "the total should be 20011, and is 20011");

  const Result unlaunched =
      planted("gpu_native.cu", "histogram_count(HistogramArguments", "other(HistogramArguments");
  CHECK(unlaunched.code == exit_code::failure);
  CHECK(cells(unlaunched.rows(), "status") == "failed");
  CHECK(cells(unlaunched.rows(), "bandwidth") == "nan");
}

int wrong_concurrent_calls(Machine& machine, const std::string& backend,
                           const fs::path& kernel_dir) {
  const Benchmark& benchmark = *std::ranges::find(
      catalogue().benchmarks, "histogram cuda-hip range native", &Benchmark::path);
  Settings settings{
      {"backend", {backend}},         {"elements", {"30011"}}, {"bins", {"[n=50,77,1000]"}},
      {"seed", {"[n=1,2,3]"}},        {"blocks", {"5"}},       {"shared-table", {"true"}},
      {"private-counts", {"32-bit"}}, {"queued", {"true"}},    {"device", {"all"}}};
  if (!kernel_dir.empty()) {
    settings.push_back({"kernel-dir", {kernel_dir}});
  }
  const Job job(benchmark, settings, machine, Mode::measure);
  auto& gpus = dynamic_cast<GpuBackend&>(machine.backend(backend));
  Modules modules;
  std::vector<std::unique_ptr<Stream>> streams;
  for (std::uint64_t index = 0; index < job.size(); ++index) {
    streams.emplace_back(std::make_unique<Stream>(gpus, job.check(job.point(index)), modules))
        ->prepare(benchmark);
  }
  std::atomic<int> wrong = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(streams.size());
    for (const auto& stream : streams) {
      threads.emplace_back([&] {
        for (int round = 0; round < 4; ++round) {
          wrong += stream->calls_rightly() ? 0 : 1;
        }
      });
    }
  }
  for (const auto& stream : streams) {
    wrong += stream->calls_rightly() ? 0 : 1;
  }
  return wrong;
}

} // namespace gbench::test
