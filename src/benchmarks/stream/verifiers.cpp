#include "benchmarks/stream/verifiers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

namespace gbench::stream {
namespace {

using Spoil = Preparation::Spoil;

/// A single operation has one correct rounding. Several may be fused or reordered, and each then
/// moves the kernel's result and the reference by half an epsilon at most.
std::uint32_t epsilons_of(const Formula& formula) {
  const auto multiply_and_add = [](int factor) { return std::min(factor, 2); };
  const int operations =
      multiply_and_add(formula.a) + multiply_and_add(formula.b) + multiply_and_add(formula.c) - 1;
  return operations > 1 ? static_cast<std::uint32_t>(operations) : 0;
}

/// Returns how far rounding can move a sum of `count` like terms. Each addition errs by under an
/// epsilon of its running total, at random, so the errors grow as the root of their number; twice
/// that is a dozen deviations. It stays below one term up to 2^30 floats, so no dropped element
/// hides in it.
double sum_tolerance(double sum, double count, const DataType& type) {
  constexpr double wide = std::numeric_limits<double>::epsilon();
  const double narrow = type.bytes == 4 ? std::numeric_limits<float>::epsilon() : wide;
  return 2 * std::sqrt(count) * (sum / count) * ((max_narrow_terms * narrow) + (count * wide));
}

/// With its inputs displaced into their guard zones, a kernel touches nearly the same memory as in
/// a sample, and leaves a wrong but plausible value in every result.
StreamArguments displaced(StreamArguments arguments) {
  // The arrays keep the alignment that a Buffer has.
  constexpr std::ptrdiff_t displacement = 256;
  for (const void** input : {&arguments.b, &arguments.c}) {
    *input = *input == nullptr ? nullptr : static_cast<const std::byte*>(*input) + displacement;
  }
  return arguments;
}

class KernelVerifier : public Verifier {
public:
  KernelVerifier(const Traffic& kernel, std::shared_ptr<Arrays> arrays)
      : kernel_(kernel), arrays_(std::move(arrays)) {}

  void prepare(const Preparation& preparation) override {
    if (!std::exchange(has_begun_, true)) {
      arrays_->restore();
    }
    arrays_->change_few(preparation, kernel_);
  }

  Mismatch check_inputs() override { return arrays_->check_inputs(); }

protected:
  const Traffic& kernel_;
  std::shared_ptr<Arrays> arrays_;

private:
  bool has_begun_ = false;
};

/// Verifies a kernel that sets all of a, whatever it held.
class OverwritingVerifier : public KernelVerifier {
public:
  using KernelVerifier::KernelVerifier;

  void prepare(const Preparation& preparation) override {
    KernelVerifier::prepare(preparation);
    if (preparation.spoils_all()) {
      arrays_->fill_result(kernel_.result, preparation.spoil == Spoil::all_invalid
                                               ? Poison::invalid
                                               : Poison::plausible);
    }
  }

  Mismatch check_results(std::int64_t /*launches*/) override {
    return arrays_->check_result(kernel_.result, epsilons_of(kernel_.result));
  }
};

/// Verifies copy, scale, add and triad.
class MappingVerifier : public OverwritingVerifier {
public:
  MappingVerifier(const Traffic& kernel, std::shared_ptr<Arrays> arrays, const DeviceInfo& device,
                  const LaunchOfSize& launch_of_size)
      : OverwritingVerifier(kernel, std::move(arrays)), short_size_(size_to_warm_up(device)),
        launch_short_(launch_of_size(short_size_)) {}

  int warm_up(const WarmUp& warm_up) override {
    const bool is_whole = short_size_ == arrays_->inputs().size;
    prepare({Preparation::Inputs::few_changed, is_whole ? Spoil::nothing : Spoil::all_plausible,
             warm_up.draw});
    launch_leaving_work(warm_up.launch);
    // Checking uses no other memory than the kernel does, so one launch settles the caches.
    return 1;
  }

  void launch_leaving_work(const std::function<void()>& /*launch*/) override {
    StreamArguments arguments = displaced(arrays_->arguments());
    arguments.size = short_size_;
    launch_short_(arguments);
  }

private:
  /// Far beyond the caches, the start of the arrays is enough to leave them as a launch does. It is
  /// long enough to be gone from them again before the next launch reaches its end.
  [[nodiscard]] std::uint64_t size_to_warm_up(const DeviceInfo& device) const {
    constexpr std::uint64_t caches = 4;
    const std::uint64_t size = arrays_->inputs().size;
    const std::uint64_t start =
        caches * device.last_level_cache_bytes / (kernel_.arrays_touched() * arrays_->type().bytes);
    return start > 0 && size >= caches * start ? start : size;
  }

  /// The size of a launch that leaves work for the next.
  std::uint64_t short_size_;
  LaunchWith launch_short_;
};

/// Verifies write. It has no input to displace, so a launch that must leave work writes elsewhere.
class WriteVerifier : public OverwritingVerifier {
public:
  WriteVerifier(const Point& point, Device& device, const Traffic& kernel,
                std::shared_ptr<Arrays> arrays, const LaunchOfSize& launch_of_size)
      : OverwritingVerifier(kernel, std::move(arrays)), spare_size_(spare_output_size(point)),
        spare_(device.allocate(spare_output_bytes(point), HugePages::none)),
        launch_on_spare_(launch_of_size(spare_size_)) {}

  void launch_leaving_work(const std::function<void()>& /*launch*/) override {
    StreamArguments arguments = arrays_->arguments();
    arguments.a = spare_.get() + guard_bytes;
    arguments.size = spare_size_;
    launch_on_spare_(arguments);
  }

private:
  std::uint64_t spare_size_;
  Buffer spare_;
  LaunchWith launch_on_spare_;
};

/// Verifies nstream, whose result shows how many launches have added to it.
class AccumulatingVerifier : public KernelVerifier {
public:
  using KernelVerifier::KernelVerifier;

  void prepare(const Preparation& preparation) override {
    KernelVerifier::prepare({preparation.inputs, Spoil::nothing, preparation.draw});
    arrays_->fill_result({.a = 1}, Poison::none);
    warm_ups_ = 0;
  }

  int warm_up(const WarmUp& warm_up) override {
    prepare({Preparation::Inputs::few_changed, Spoil::nothing, warm_up.draw});
    for (; warm_ups_ < warm_up.launches_to_settle; ++warm_ups_) {
      warm_up.launch();
    }
    return warm_ups_;
  }

  void launch_leaving_work(const std::function<void()>& launch) override {
    launch();
    ++warm_ups_;
  }

  Mismatch check_results(std::int64_t launches) override {
    const auto times = static_cast<u16>(launches + warm_ups_);
    const Formula& once = kernel_.result;
    return arrays_->check_result(
        {.a = 1, .b = static_cast<u16>(times * once.b), .c = static_cast<u16>(times * once.c)},
        times * epsilons_of(once));
  }

private:
  int warm_ups_ = 0;
};

/// Verifies dot and read.
class SumVerifier : public KernelVerifier {
public:
  SumVerifier(const Point& point, Device& device, const Traffic& kernel,
              std::shared_ptr<Arrays> arrays, LaunchWith launch_with)
      : KernelVerifier(kernel, std::move(arrays)), launch_with_(std::move(launch_with)),
        device_(device), type_(arrays_->type()),
        add_up_(device.load(verifier_program(point), "verifier_sum")),
        reference_(device.allocate(sizeof(ReferenceSum), HugePages::none)) {}

  Mismatch check_results(std::int64_t /*launches*/) override {
    if (!usual_sum_) {
      usual_sum_ = add_up(false);
    }
    Total expected = arrays_->inputs().is_replaced ? add_up(false) : *usual_sum_;
    const Total changes = add_up(true);
    expected.real += changes.real;
    expected.whole += changes.whole;

    u128 actual = 0;
    device_.download(&actual, arrays_->arguments().sum, sum_type().bytes);
    u128 wanted = 0;
    std::memcpy(&wanted, type_.floating ? static_cast<void*>(&expected.real) : &expected.whole,
                sum_type().bytes);
    if (type_.floating ? accepts(std::bit_cast<double>(static_cast<u64>(actual)), expected.real)
                       : actual == wanted) {
      return std::nullopt;
    }
    return fmt::format("the sum is wrong: expected {}, got {}",
                       sum_type().format(reinterpret_cast<const std::byte*>(&wanted)),
                       sum_type().format(reinterpret_cast<const std::byte*>(&actual)));
  }

  void launch_leaving_work(const std::function<void()>& /*launch*/) override {
    launch_with_(displaced(arrays_->arguments()));
  }

  /// A part of a sum is easy to keep, and the few changed places may miss it. Rounding a large sum
  /// to float can also hide a dropped term, but not where the terms cancel.
  std::vector<SpecialInputs> special_inputs() override {
    return {{"all inputs changed", [this] { arrays_->replace_inputs(true); },
             [this] {
               Mismatch damage = arrays_->check_inputs();
               arrays_->replace_inputs(false);
               return damage;
             }}};
  }

private:
  struct Total {
    double real = 0;
    u128 whole = 0;
  };

  [[nodiscard]] bool is_float32() const { return type_.floating && type_.bytes == sizeof(float); }

  [[nodiscard]] const DataType& sum_type() const {
    const DataType& integer_sum = type_.bytes < 4 ? data_type("int32") : type_;
    return type_.floating ? data_type("float64") : integer_sum;
  }

  [[nodiscard]] bool accepts(double actual, double expected) const {
    const double tolerance = sum_tolerance(usual_sum_.value_or(Total{}).real,
                                           static_cast<double>(arrays_->inputs().size), type_);
    const auto rounded = [](double sum) { return static_cast<double>(static_cast<float>(sum)); };
    // A right sum of floats may have been rounded to float at the end.
    return std::abs(actual - expected) <= tolerance ||
           (is_float32() && actual == rounded(actual) && actual >= rounded(expected - tolerance) &&
            actual <= rounded(expected + tolerance));
  }

  [[nodiscard]] Total add_up(bool changes_only) const {
    ReferenceSum sum{};
    device_.upload(reference_.get(), &sum, sizeof sum);
    add_up_(threads_for(device_.info(), changes_only ? 0 : arrays_->inputs().size),
            SumArguments{arrays_->inputs(), kernel_.reads_c(), changes_only,
                         reinterpret_cast<ReferenceSum*>(reference_.get())});
    device_.download(&sum, reference_.get(), sizeof sum);
    Total total{.real = sum.real};
    for (unsigned limb = 0; limb < std::size(sum.limbs); ++limb) {
      total.whole += static_cast<u128>(sum.limbs[limb]) << (32 * limb);
    }
    return total;
  }

  LaunchWith launch_with_;
  Device& device_;
  const DataType& type_;
  Kernel add_up_;
  Buffer reference_;
  /// The sum of the original inputs.
  std::optional<Total> usual_sum_;
};

} // namespace

std::shared_ptr<Verifier> make_verifier(const Point& point, Device& device, const Traffic& kernel,
                                        std::shared_ptr<Arrays> arrays,
                                        const LaunchOfSize& launch_of_size) {
  if (!kernel.writes_a) {
    return std::make_shared<SumVerifier>(point, device, kernel, std::move(arrays),
                                         launch_of_size(size_of(point)));
  }
  if (kernel.reads_a()) {
    return std::make_shared<AccumulatingVerifier>(kernel, std::move(arrays));
  }
  if (!kernel.reads_b()) {
    return std::make_shared<WriteVerifier>(point, device, kernel, std::move(arrays),
                                           launch_of_size);
  }
  return std::make_shared<MappingVerifier>(kernel, std::move(arrays), device.info(),
                                           launch_of_size);
}

} // namespace gbench::stream
