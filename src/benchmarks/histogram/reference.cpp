#include "benchmarks/histogram/reference.hpp"

#include "benchmarks/count_of.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::histogram {
namespace {

/// Epsilons by which a lenient reference moves a sample.
constexpr std::int32_t leniency = 4;
constexpr std::uint64_t changed_pixels = 4096;

/// Few bins are counted in several copies, or their atomics would queue for seconds.
std::uint64_t copies_of(const Problem& problem) {
  const std::uint64_t room = std::min<std::uint64_t>(problem.pixels / 16, 1U << 21U);
  return std::clamp<std::uint64_t>(room / problem.slots(), 1, 128);
}

bool has_leeway(const Problem& problem, bool lenient) {
  return lenient && problem.type->floating && !problem.has_levels;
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
  /// Sums over the bins so far.
  std::uint64_t total_ = 0;
  std::uint64_t least_ = 0;
  std::uint64_t most_ = 0;
  std::uint64_t excess_ = 0;
  bool was_certain_ = true;
  std::uint64_t wrong_bins_ = 0;
  std::string first_fault_;
};

} // namespace

Reference::Reference(const Point& point, Device& device, const Data& data, bool lenient)
    : device_(device), data_(data), problem_(data.problem()),
      count_(device.load(verifier_program(point), "verifier_count")),
      expected_(has_leeway(problem_, lenient) ? std::vector<Expected>{{-leniency}, {leniency}}
                                              : std::vector<Expected>{{0}}) {}

std::uint64_t Reference::memory_bytes(const Problem& problem, bool lenient) {
  return (has_leeway(problem, lenient) ? 2 : 1) * copies_of(problem) * problem.slots() *
         sizeof(u64);
}

Mismatch Reference::check() {
  if (Mismatch mismatch = data_.check_untouched()) {
    return mismatch;
  }
  const std::uint64_t bytes = memory_bytes(problem_, false);
  const std::string zeros(std::min<std::uint64_t>(bytes, 8U << 20U), '\0');
  for (Expected& expected : expected_) {
    expected.counts = device_.allocate(bytes, HugePages::transparent);
    for (std::uint64_t done = 0; done < bytes; done += zeros.size()) {
      device_.upload(expected.counts.get() + done, zeros.data(),
                     std::min(zeros.size(), bytes - done));
    }
  }
  add(data_.stretch(0, problem_.pixels), 1);
  return compare();
}

Mismatch Reference::check_changed_samples(const std::function<void()>& launch) {
  const std::uint64_t begin = problem_.pixels * 5 / 8;
  const Stretch stretch = data_.stretch(begin, std::min(begin + changed_pixels, problem_.pixels));
  const auto after = [&](const std::function<void()>& change) {
    add(stretch, -1);
    change();
    add(stretch, 1);
    launch();
    return compare();
  };
  std::byte* samples = data_.samples() + (begin * problem_.pixel_bytes());
  std::vector<std::byte> original((stretch.end - begin) * problem_.pixel_bytes());
  device_.download(original.data(), samples, original.size());
  if (const Mismatch mismatch = after([&] { data_.fill(stretch, Distribution::strays, 1); })) {
    return "with some samples changed, and some out of range, " + *mismatch;
  }
  const Mismatch mismatch =
      after([&] { device_.upload(samples, original.data(), original.size()); });
  return mismatch ? mismatch : data_.check_untouched();
}

void Reference::add(const Stretch& stretch, std::int64_t weight) const {
  for (const Expected& expected : expected_) {
    count_(every_thread(device_.info()),
           ReferenceArguments{.stretch = stretch,
                              .levels = data_.reference_levels(),
                              .nudge = expected.nudge,
                              .counts = reinterpret_cast<u64*>(expected.counts.get()),
                              .copies = static_cast<u32>(copies_of(problem_)),
                              .weight = static_cast<u64>(weight)});
  }
}

std::vector<std::uint64_t> Reference::read(const Expected& expected, std::uint64_t slot,
                                           std::size_t count) const {
  const std::uint64_t stride = problem_.slots();
  std::vector<std::uint64_t> counts(((copies_of(problem_) - 1) * stride) + count);
  device_.download(counts.data(), expected.counts.get() + (slot * sizeof(u64)),
                   counts.size() * sizeof(u64));
  for (std::size_t start = stride; start < counts.size(); start += stride) {
    for (std::size_t i = 0; i < count; ++i) {
      counts[i] += counts[start + i];
    }
  }
  return counts;
}

Mismatch Reference::compare() {
  counted_samples_ = 0;
  for (std::uint32_t channel = 0; channel < problem_.active_channels; ++channel) {
    Comparison comparison;
    data_.read_counts(channel, [&](std::uint32_t first, const std::vector<std::uint64_t>& actual) {
      const std::uint64_t slot = (std::uint64_t{channel} * problem_.bins) + first;
      const auto lowered = read(expected_.front(), slot, actual.size());
      const auto raised =
          expected_.size() == 1 ? lowered : read(expected_.back(), slot, actual.size());
      for (std::uint32_t i = 0; i < actual.size(); ++i) {
        comparison.add(first + i, actual[i], lowered[i], raised[i]);
      }
    });
    if (Mismatch mismatch = comparison.verdict(channel)) {
      return mismatch;
    }
    counted_samples_ += comparison.total();
  }
  return std::nullopt;
}

} // namespace gbench::histogram
