#include "benchmarks/histogram/reference.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "benchmarks/count_of.hpp"
#include "gbench/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace gbench::histogram {
namespace {

/// A reference that tolerates rounding moves a sample by this many epsilons.
constexpr std::int32_t nudge_epsilons = 4;

/// Few bins are counted in several copies, or their atomics would queue for seconds.
std::uint64_t copies_of(const Problem& problem) {
  const std::uint64_t room = std::min<std::uint64_t>(problem.pixels / 16, 1U << 21U);
  return std::clamp<std::uint64_t>(room / problem.slots(), 1, 128);
}

/// Recognises the flags of nvcc, NVRTC and clang.
bool asks_to_flush(const std::string& flags) {
  const auto has = [&](const char* flag) { return contains(flags, flag); };
  return std::ranges::any_of(std::array{"use_fast_math", "-ftz=true", "-ftz true", "-ffast-math",
                                        "-fgpu-flush-denormals-to-zero",
                                        "-fcuda-flush-denormals-to-zero"},
                             has);
}

/// Follows one channel from bin to bin.
class Comparison {
public:
  /// `lowered` and `raised` are the bin's counts with all samples nudged down, and up.
  void add(std::uint32_t bin, std::uint64_t actual, std::uint64_t lowered, std::uint64_t raised) {
    total_ += actual;
    most_ += lowered;
    least_ += raised;
    const bool certain = was_certain_ && least_ == most_;
    was_certain_ = least_ == most_;
    // An earlier fault must not make every later bin look wrong.
    const std::uint64_t so_far = total_ - excess_;
    if (so_far >= least_ && so_far <= most_) {
      return;
    }
    const std::uint64_t excess = so_far - std::clamp(so_far, least_, most_);
    excess_ += excess;
    if (wrong_bins_++ == 0) {
      first_fault_ = fmt::format("the first is bin {}: expected {}{}, got {}", bin,
                                 certain ? "" : "about ", actual - excess, actual);
    }
  }

  [[nodiscard]] Mismatch verdict(std::uint32_t channel) const {
    if (wrong_bins_ == 0) {
      return std::nullopt;
    }
    return fmt::format("channel {} has {}, {}; the total should be {}, and is {}", channel,
                       count_of(wrong_bins_, "wrong bin"), first_fault_, most_, total_);
  }

  [[nodiscard]] std::uint64_t total() const { return total_; }

private:
  /// These are sums over the bins so far.
  std::uint64_t total_ = 0;
  std::uint64_t least_ = 0;
  std::uint64_t most_ = 0;
  std::uint64_t excess_ = 0;
  bool was_certain_ = true;
  std::uint64_t wrong_bins_ = 0;
  std::string first_fault_;
};

} // namespace

CountTolerance::CountTolerance(const Point& point, const DeviceInfo& device, Code code)
    : at_edges(code == Code::vendor_library && Problem(point).type->floating &&
               !Problem(point).has_levels),
      flushes_denormals(device.kind == DeviceKind::gpu && Problem(point).type->name == "float32" &&
                        asks_to_flush(point.value_or(options::compiler_flags, ""))) {}

Reference::Reference(const Point& point, Device& device, const Data& data, CountTolerance tolerance)
    : device_(device), data_(data), problem_(data.problem()), tolerance_(tolerance),
      clear_(device.load(verifier_program(point), "verifier_clear")),
      count_(device.load(verifier_program(point), "verifier_count")),
      fold_(device.load(verifier_program(point), "verifier_fold")),
      spoil_(device.load(verifier_program(point), "verifier_spoil_counts")),
      compare_(device.load(verifier_program(point), "verifier_compare_counts")),
      inspection_(device), expected_(ways_to_count(tolerance)) {}

void Reference::start() {
  if (expected_.front().counts) {
    return;
  }
  const auto zeros = [&](std::uint64_t bytes) {
    Buffer buffer = device_.allocate(bytes, HugePages::transparent);
    clear_(threads_for(device_.info(), bytes), ClearArguments{buffer.get(), bytes});
    return buffer;
  };
  for (Expected& expected : expected_) {
    expected.counts = zeros(problem_.count_bytes());
  }
  if (copies_of(problem_) > 1) {
    copies_ = zeros(copies_of(problem_) * problem_.count_bytes());
  }
  add(data_.stretch(0, problem_.pixels), {}, 1);
}

std::uint64_t Reference::memory_bytes(const Problem& problem, CountTolerance tolerance) {
  const std::uint64_t copies = copies_of(problem) > 1 ? copies_of(problem) : 0;
  return (ways_to_count(tolerance).size() + copies) * problem.count_bytes();
}

std::vector<Reference::Expected> Reference::ways_to_count(CountTolerance tolerance) {
  std::vector<Expected> ways;
  for (const bool flushes : {false, true}) {
    if (flushes && !tolerance.flushes_denormals) {
      break;
    }
    if (tolerance.at_edges) {
      ways.push_back({-nudge_epsilons, flushes});
    }
    ways.push_back({tolerance.at_edges ? nudge_epsilons : 0, flushes});
  }
  return ways;
}

void Reference::follow(const Stretch& stretch, const FewPlaces& pixels,
                       const std::function<void()>& change) const {
  add(stretch, pixels, -1);
  change();
  add(stretch, pixels, 1);
}

void Reference::add(const Stretch& stretch, const FewPlaces& pixels, std::int32_t weight) const {
  const std::uint64_t size = pixels.count > 0 ? pixels.count : stretch.end - stretch.begin;
  const bool in_copies = copies_ && size == problem_.pixels && pixels.count == 0;
  const auto copies = static_cast<u32>(in_copies ? copies_of(problem_) : 1);
  for (const Expected& expected : expected_) {
    count_(threads_for(device_.info(), size),
           ReferenceArguments{.stretch = stretch,
                              .pixels = pixels,
                              .levels = data_.reference_levels(),
                              .nudge = expected.nudge,
                              .flushes = expected.flushes,
                              .counts = (in_copies ? copies_ : expected.counts).get(),
                              .copies = copies,
                              .weight = weight});
    if (in_copies) {
      fold_(threads_for(device_.info(), problem_.slots()),
            FoldArguments{expected.counts.get(), copies_.get(), copies, problem_.slots()});
    }
  }
}

CountsArguments Reference::counts_arguments() const {
  return {data_.counts(), expected_.front().counts.get(), problem_.slots(), {}, false, nullptr};
}

void Reference::spoil_counts(const FewPlaces& slots, bool is_plausible) const {
  CountsArguments arguments = counts_arguments();
  arguments.few = slots;
  arguments.is_plausible = is_plausible;
  spoil_(threads_for(device_.info(), slots.count > 0 ? 0 : problem_.slots()), arguments);
}

Mismatch Reference::compare() {
  const auto compare_on_device = [&](Findings* findings) {
    CountsArguments arguments = counts_arguments();
    arguments.findings = findings;
    compare_(threads_for(device_.info(), problem_.slots()), arguments);
  };
  if (has_compared_ && !inspection_.run(compare_on_device)) {
    return std::nullopt;
  }
  if (Mismatch mismatch = data_.check_guard_zones()) {
    return mismatch;
  }
  const std::size_t ways = tolerance_.at_edges ? 2 : 1;
  Mismatch mismatch = compare_on_host(expected_.front(), expected_.at(ways - 1));
  if (!mismatch || !tolerance_.flushes_denormals) {
    return mismatch;
  }
  mismatch = compare_on_host(expected_.at(ways), expected_.back());
  if (!mismatch && !std::exchange(has_noted_flushing_, true)) {
    console::note("the kernel counts denormal samples as zero, as --compiler-flags asks it to");
  }
  return mismatch;
}

Mismatch Reference::compare_on_host(const Expected& lowered, const Expected& raised) {
  std::uint64_t counted = 0;
  for (std::uint32_t channel = 0; channel < problem_.active_channels; ++channel) {
    Comparison comparison;
    data_.read_counts(channel, [&](std::uint32_t first, const std::vector<std::uint64_t>& actual) {
      const std::uint64_t slot = (std::uint64_t{channel} * problem_.bins) + first;
      const auto most = data_.read_slots(lowered.counts.get(), slot, actual.size());
      const auto least =
          &lowered == &raised ? most : data_.read_slots(raised.counts.get(), slot, actual.size());
      for (std::uint32_t i = 0; i < actual.size(); ++i) {
        comparison.add(first + i, actual[i], most[i], least[i]);
      }
    });
    if (Mismatch mismatch = comparison.verdict(channel)) {
      return mismatch;
    }
    counted += comparison.total();
  }
  // Only the first launch is sure to have had the user's samples.
  const std::uint64_t all = problem_.pixels * problem_.active_channels;
  if (!std::exchange(has_compared_, true) && counted < all) {
    console::note(
        fmt::format("{} of {} samples lie outside --lower and --upper, and are not counted",
                    all - counted, all));
  }
  return std::nullopt;
}

} // namespace gbench::histogram
