#include "benchmarks/checksums.hpp"
#include "benchmarks/compute/chains.hpp"
#include "benchmarks/compute/compute.hpp"
#include "benchmarks/kernel_clock.hpp"
#include "benchmarks/vector_width.hpp"
#include "benchmarks/verification.hpp"
#include "compute/arguments.hpp"

#include <bit>

namespace gbench::compute {
namespace {

const Names vector_types{"float64", "float32", "float16", "int32"};

const Integer chains{
    {.name = "chains",
     .help = "The independent chains of each thread, which hide an instruction's latency",
     .when_unset = "12 on x86, 20 on Arm, 8 on a GPU",
     .minimum = 1,
     .maximum = 30}};

const Integer vector_size{{.name = "vector-size",
                           .unit = "elements",
                           .help = "Elements in a vector: a power of two",
                           .when_unset = "the widest that the CPU has",
                           .minimum = 2,
                           .maximum = 32}};

Shape vector_shape(const DeviceInfo& device) {
  Shape shape = every_thread(device);
  shape.grid[0] = std::max(shape.grid[0], 1U);
  return shape;
}

std::uint64_t all_lanes(const Point& point, const DeviceInfo& device) {
  if (device.kind == DeviceKind::cpu) {
    return point.count(options::threads) * point.count(vector_size);
  }
  const Shape shape = vector_shape(device);
  return std::uint64_t{shape.grid[0]} * shape.threads() *
         (type_of(point).format.bytes == 2 ? 2 : 1);
}

Program vector_program(const Point& point) {
  const NumberType& type = type_of(point);
  const std::int64_t bits = std::int64_t{8} * type.format.bytes;
  Program program{.file = "compute/gpu_vector.cu",
                  .constants = {{"BITS", fmt::format("u{}", bits)}, {"CHAINS", point[chains]}},
                  .entry_points = {{"vector_chains", "VectorArguments", sizeof(VectorArguments)}}};
  if (!point.has(vector_size)) {
    program.constants.emplace_back("IS_FLOAT", type.is_float());
    return program;
  }
  program.file = "compute/cpu_vector.cpp";
  program.constants.insert(
      program.constants.end(),
      {{"ELEMENT",
        bits == 16 ? "_Float16" : fmt::format("{}{}", type.is_float() ? 'f' : 'u', bits)},
       {"VECTOR_BYTES", point[vector_size] * type.format.bytes}});
  program.flags = {"-ffp-contract=fast"};
  return program;
}

/// Launches the chains, and compares each lane's checksum with the host's.
class ChainRun : public ChecksummedRun {
public:
  ChainRun(const Point& point, Device& device, ClockStamps* clocks)
      : point_(point), device_(device),
        kernel_(device.load(vector_program(point), "vector_chains")), clocks_(clocks),
        checksums_(device, all_lanes(point, device.info()), "lane") {
    use_inputs(has_zeros(point));
  }

  void launch() {
    kernel_(vector_shape(device_.info()),
            VectorArguments{inputs_.get(), static_cast<u32>(point_[steps]), checksums_.for_launch(),
                            clocks_});
  }

  Checksums& checksums() override { return checksums_; }

  void prepare(const Preparation& preparation) override {
    if (preparation.inputs != Preparation::Inputs::unchanged) {
      const bool is_original = preparation.inputs == Preparation::Inputs::original;
      // The step is never 0, so each lane gets other inputs than it had.
      const auto step =
          static_cast<u32>(1 + (mixed_seed(0, preparation.draw) % (chain_columns - 1)));
      shift_ = is_original ? 0 : (shift_ + step) % chain_columns;
      upload_inputs();
    }
    checksums_.begin();
  }

  Mismatch check_results(std::int64_t /*launches*/) override {
    if (!expected_.empty()) {
      return compare();
    }
    // The first launch shows which way the kernel rounds, and it must keep to that.
    expected_ = chains_->checksums(point_.count(steps), Rounding::fused);
    Mismatch mismatch = compare();
    if (mismatch && type_of(point_).is_float()) {
      expected_ = chains_->checksums(point_.count(steps), Rounding::separate);
      mismatch = compare() ? mismatch : std::nullopt;
    }
    if (mismatch) {
      expected_.clear();
    }
    return mismatch;
  }

  Mismatch check_inputs() override {
    const std::vector<std::byte> expected = chains_->inputs(shift_);
    std::vector<std::byte> actual(expected.size());
    device_.download(actual.data(), inputs_.get(), actual.size());
    return actual == expected ? Mismatch{} : "the inputs have changed";
  }

  /// Zeros give the same result after any number of steps.
  std::vector<SpecialInputs> special_inputs() override {
    if (!has_zeros(point_)) {
      return {};
    }
    return {{"random inputs", [this] { use_inputs(false); },
             [this] {
               Mismatch damage = check_inputs();
               use_inputs(true);
               return damage;
             }}};
  }

private:
  void use_inputs(bool zeros) {
    chains_ = std::make_unique<Chains>(type_of(point_), point_[chains], zeros,
                                       mixed_seed(point_.count(options::seed), 0));
    expected_.clear();
    upload_inputs();
  }

  void upload_inputs() {
    const std::vector<std::byte> bytes = chains_->inputs(shift_);
    inputs_ = inputs_ ? inputs_ : device_.allocate(bytes.size(), HugePages::none);
    device_.upload(inputs_.get(), bytes.data(), bytes.size());
  }

  [[nodiscard]] Mismatch compare() const {
    return checksums_.check(
        [&](std::uint64_t lane) { return expected_[(lane + shift_) % chain_columns]; });
  }

  const Point& point_;
  Device& device_;
  Kernel kernel_;
  ClockStamps* clocks_;
  Checksums checksums_;
  Buffer inputs_;
  std::unique_ptr<Chains> chains_;
  std::uint32_t shift_ = 0;
  std::vector<std::uint32_t> expected_;
};

void choose_vector_size(Point& point, const DeviceInfo& cpu) {
  const NumberType& type = type_of(point);
  if (type.format.bytes == 2 &&
      (!cpu.has(Feature::half_vectors) || point[options::platform_preset] != "native")) {
    point.refuse_here(dtype, "on a CPU that needs AVX512-FP16, and --platform-preset native");
  }
  const std::int64_t bytes = type.format.bytes;
  const std::int64_t widest = widest_vector_bytes(point, cpu, type.is_float()) / bytes;
  const std::int64_t size = point.choose(vector_size, widest);
  if (!std::has_single_bit(static_cast<std::uint64_t>(size)) || size > widest ||
      size * bytes < 16) {
    point.refuse_here(vector_size, fmt::format("{} takes a power of two from {} to {} here",
                                               type.name, 16 / bytes, widest));
  }
}

Plan check_vector(Point point, const DeviceInfo& device) {
  check_type(point, vector_types, "vector");
  double rate = peak_operations(device, Pipeline::vector, point[dtype]);
  if (device.kind == DeviceKind::cpu) {
    choose_vector_size(point, device);
    point.choose(chains, device.has(Feature::neon) ? 20 : 12);
    // This assumes two multiply-adds a cycle at 3 GHz.
    rate = 12e9 * static_cast<double>(all_lanes(point, device));
  } else {
    point.choose(chains, 8);
    rate = rate > 0 ? rate : 128 * 1.5e9 * std::max(device.units, 1);
  }
  const auto step_operations =
      static_cast<double>(2 * all_lanes(point, device) * point.count(chains));
  choose_steps(point, step_operations, rate, 2e-3, vector_unroll);
  return plan_of(point, "vector");
}

std::vector<Case> prepare_vector(const Plan& plan, Device& device) {
  const Point& point = plan.point;
  Case work{.launch = {}};
  const auto run = std::make_shared<ChainRun>(point, device, measure_clock(work, device));
  work.launch = [run] { run->launch(); };
  work.verifier = run;
  count_operations(work, point,
                   2 * all_lanes(point, device.info()) * point.count(chains) * point.count(steps),
                   device.info(), Pipeline::vector);
  return {work};
}

} // namespace

Benchmark vector_chains(DeviceKind kind) {
  const bool is_gpu = kind == DeviceKind::gpu;
  Parameters parameters{&steps, &chains};
  if (!is_gpu) {
    parameters.push_back(&vector_size);
  }
  return with_problem(
      {.path = is_gpu ? "compute cuda-hip vector" : "compute openmp vector",
       .summary = "Independent chains of multiply-adds in registers",
       .work = {.counting =
                    "Each lane of each thread does --steps multiply-adds in each of its chains."},
       .example = "--dtype '[float64,float32]'",
       .device = kind,
       .fastest = true,
       .parameters = parameters,
       .smoke_tests = {is_gpu
                           ? "--steps 128 --data [random,zeros]"
                           : "--steps 128 --data [random,zeros] --dtype [float64,float32,int32]"},
       .check = check_vector,
       .programs = [](const Plan& plan) { return std::vector{vector_program(plan.point)}; },
       .prepare = prepare_vector},
      vector_types);
}

} // namespace gbench::compute
