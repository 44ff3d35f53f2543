#include "benchmarks/checksums.hpp"
#include "benchmarks/compute/compute.hpp"
#include "benchmarks/compute/tile_product.hpp"
#include "benchmarks/kernel_clock.hpp"
#include "benchmarks/verification.hpp"
#include "compute/arguments.hpp"
#include "gbench/options.hpp"

namespace gbench::compute {
namespace {

const Names matrix_types{"float64", "tf32", "float16", "bfloat16", "float8", "int8"};

const Text instruction{
    {.name = "instruction",
     .help = "Hopper's asynchronous wgmma, from shared memory, or mma.sync, from registers",
     .when_unset = "wgmma where the GPU has it for the type",
     .choices = {{"wgmma"}, {"mma.sync", {"mma"}}}}};

const Integer warpgroups{{.name = "warpgroups",
                          .help = "Groups of four warps on each multiprocessor",
                          .when_unset = "2 for wgmma, 4 for mma.sync",
                          .minimum = 1,
                          .maximum = 4}};

constexpr int hopper = 90;

bool uses_wgmma(const Point& point) {
  return point[instruction] == "wgmma";
}

u32 b_rows_of(const Point& point) {
  return uses_wgmma(point) ? wgmma_b_rows : mma_b_rows;
}

Shape matrix_shape(const Point& point, const DeviceInfo& device) {
  return {.grid = {static_cast<u32>(std::max(device.units, 1)), 1, 1},
          .block = {static_cast<u32>(point[warpgroups]) * group_threads, 1, 1}};
}

std::uint64_t groups_of(const Point& point, const DeviceInfo& device) {
  return matrix_shape(point, device).grid[0] * point.count(warpgroups);
}

std::uint64_t step_operations(const Point& point, const DeviceInfo& device) {
  return 2 * groups_of(point, device) * a_rows * b_rows_of(point) * step_bytes /
         type_of(point).format.bytes;
}

Program matrix_program(const Point& point) {
  return {.file = uses_wgmma(point) ? "compute/gpu_wgmma.cu" : "compute/gpu_mma.cu",
          .constants = {{"TYPE", point[dtype]}},
          .entry_points = {{"matrix_rounds", "MatrixArguments", sizeof(MatrixArguments)}}};
}

/// One group's last product is compared with the host's, and another group's in the next launch.
/// Tensor cores are deterministic, so the checksums then tell that every round of every group gave
/// the very same bits.
class MatrixRun : public ChecksummedRun {
public:
  MatrixRun(const Point& point, Device& device, ClockStamps* clocks)
      : point_(point), device_(device),
        kernel_(device.load(matrix_program(point), "matrix_rounds")), clocks_(clocks),
        groups_(groups_of(point, device.info())),
        checksums_(device, groups_ * group_threads, "thread"), tile_(make_tile(timed_inputs())),
        operands_(device.allocate(tile_.operands(0).size(), HugePages::none)),
        product_(device.allocate(tile_.product_bytes(), HugePages::none)) {
    upload_operands();
  }

  void launch() {
    kernel_(matrix_shape(point_, device_.info()),
            MatrixArguments{.operands = reinterpret_cast<const u32*>(operands_.get()),
                            .rounds = rounds(),
                            .zero = 0,
                            .storing_group = storing_group_,
                            .product = product_.get(),
                            .checksums = checksums_.for_launch(),
                            .clocks = clocks_});
  }

  Checksums& checksums() override { return checksums_; }

  void prepare(const Preparation& preparation) override {
    const u64 bits = mixed_seed(point_.count(options::seed), preparation.draw);
    storing_group_ = static_cast<u32>((bits >> 8U) % groups_);
    if (preparation.inputs != Preparation::Inputs::unchanged) {
      // The step is never 0, so the last product looks right and is not.
      const bool is_original = preparation.inputs == Preparation::Inputs::original;
      shift_ = is_original ? 0 : static_cast<u32>((shift_ + 1 + (bits % (a_rows - 1))) % a_rows);
      upload_operands();
    }
    if (preparation.inputs != Preparation::Inputs::few_changed || has_zeros(point_)) {
      const std::vector<std::byte> invalid(tile_.product_bytes(), std::byte{0xFF});
      device_.upload(product_.get(), invalid.data(), invalid.size());
    }
    checksums_.begin();
  }

  Mismatch check_results(std::int64_t /*launches*/) override {
    std::vector<std::byte> product(tile_.product_bytes());
    device_.download(product.data(), product_.get(), product.size());
    if (Mismatch mismatch = tile_.compare(product, shift_)) {
      return mismatch;
    }
    const std::vector<u32> sums = tile_.sums_of_threads(product);
    return checksums_.check(
        [&](std::uint64_t thread) { return 1 + (rounds() * sums[thread % group_threads]); });
  }

  Mismatch check_inputs() override {
    const std::vector<std::byte> expected = tile_.operands(shift_);
    std::vector<std::byte> actual(expected.size());
    device_.download(actual.data(), operands_.get(), actual.size());
    return actual == expected ? Mismatch{} : "the operands have changed";
  }

  std::vector<SpecialInputs> special_inputs() override {
    const auto use = [this](TileProduct::Inputs inputs) {
      tile_ = make_tile(inputs);
      upload_operands();
    };
    return {{"small integers, whose sums are exact",
             [=] { use(TileProduct::Inputs::small_integers); },
             [=, this] {
               Mismatch damage = check_inputs();
               use(timed_inputs());
               return damage;
             }}};
  }

private:
  [[nodiscard]] u32 rounds() const { return static_cast<u32>(point_[steps]) / round_steps; }

  [[nodiscard]] TileProduct::Inputs timed_inputs() const {
    return has_zeros(point_) ? TileProduct::Inputs::zeros : TileProduct::Inputs::random;
  }

  [[nodiscard]] TileProduct make_tile(TileProduct::Inputs inputs) const {
    return {type_of(point_), b_rows_of(point_), inputs, mixed_seed(point_.count(options::seed), 0)};
  }

  void upload_operands() {
    const std::vector<std::byte> bytes = tile_.operands(shift_);
    device_.upload(operands_.get(), bytes.data(), bytes.size());
  }

  const Point& point_;
  Device& device_;
  Kernel kernel_;
  ClockStamps* clocks_;
  std::uint64_t groups_;
  Checksums checksums_;
  TileProduct tile_;
  Buffer operands_;
  Buffer product_;
  u32 shift_ = 0;
  u32 storing_group_ = 0;
};

void choose_instruction(Point& point, const DeviceInfo& device) {
  // A sweep may be listed where there is no GPU.
  const std::string target = point.value_or(options::gpu_architecture, "sm_90");
  const int capability = compute_capability(target);
  check_matrix_type(point, capability);
  const bool is_hopper =
      capability == hopper &&
      (device.architecture.empty() || compute_capability(device.architecture) == hopper);
  const bool has_type = point[dtype] != "float64";
  point.choose(instruction, is_hopper && has_type ? "wgmma" : "mma.sync");
  if (!uses_wgmma(point)) {
    // There the compiler makes it of float16 instructions, and merges those of different steps.
    const int own = std::max(compute_capability(device.architecture), capability);
    if (point[dtype] == "float8" && own >= hopper && own < 120) {
      point.refuse_here(dtype, fmt::format("sm_{} has no mma.sync for it; use {}", own,
                                           is_hopper ? "wgmma" : "gemm"));
    }
    if (point[dtype] == "float8" && device.compiler_release > 0 &&
        device.compiler_release < 12040) {
      point.refuse_here(dtype, "its mma.sync needs the NVRTC or nvcc of CUDA 12.4 or later");
    }
    return;
  }
  if (!is_hopper) {
    point.refuse_here(instruction, fmt::format("only sm_90 has it, and this is {}", target));
  }
  if (!has_type) {
    point.refuse_here(dtype, "wgmma has no such type; use --instruction mma.sync");
  }
  // Instructions that later architectures lack need a target of their own.
  point.set(options::gpu_architecture, target.ends_with('a') ? target : target + 'a');
}

Plan check_matrix(Point point, const DeviceInfo& device) {
  check_type(point, matrix_types, "matrix");
  choose_instruction(point, device);
  if (point.choose(warpgroups, uses_wgmma(point) ? 2 : 4) > 3 && uses_wgmma(point)) {
    point.refuse(warpgroups, "with wgmma a multiprocessor has registers for 3");
  }
  const double peak = peak_operations(device, Pipeline::matrix, point[dtype]);
  // The rate of a card whose tensor cores are unknown is a guess.
  const double bytes = type_of(point).format.bytes;
  const double rate =
      peak > 0 ? peak : std::max(device.units, 1) * 1.5e9 * (bytes == 8 ? 32 : 2048 / bytes);
  // A launch of this length ends before the power limit has lowered the clock.
  choose_steps(point, static_cast<double>(step_operations(point, device)), rate, 0.5e-3,
               round_steps);
  return plan_of(point, "matrix");
}

std::vector<Case> prepare_matrix(const Plan& plan, Device& device) {
  const Point& point = plan.point;
  Case work{.launch = {}};
  const auto run = std::make_shared<MatrixRun>(point, device, measure_clock(work, device));
  work.launch = [run] { run->launch(); };
  work.verifier = run;
  work.footprint = std::uint64_t{a_rows + b_rows_of(point)} * row_bytes;
  count_operations(work, point, step_operations(point, device.info()) * point.count(steps),
                   device.info(), Pipeline::matrix);
  return {work};
}

} // namespace

Benchmark matrix_instructions() {
  return with_problem(
      {.path = "compute cuda-hip matrix",
       .summary = "Tensor-core instructions on data that stay on the chip",
       .work = {.counting = "In each of --steps, each group of four warps multiplies 64 rows with "
                            "256 columns (wgmma) or with 32 (mma.sync), to a depth of 32 bytes."},
       .example = "--dtype bfloat16 --steps '[4Ki,512Ki]' --data '[random,zeros]'",
       .device = DeviceKind::gpu,
       .parameters = {&steps, &instruction, &warpgroups},
       .is_nvidia_only = true,
       .smoke_tests =
           {"--steps 64 --data [random,zeros]",
            "--steps 64 --instruction mma --warpgroups 1 --dtype [tf32,float16,bfloat16,int8]"},
       .check = check_matrix,
       .programs = [](const Plan& plan) { return std::vector{matrix_program(plan.point)}; },
       .prepare = prepare_matrix},
      matrix_types);
}

} // namespace gbench::compute
