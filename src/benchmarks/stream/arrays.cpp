#include "benchmarks/stream/arrays.hpp"

#include "benchmarks/count_of.hpp"
#include "gbench/options.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

namespace gbench::stream {
namespace {

using Element = std::array<std::byte, sizeof(u128)>;

/// How far rounding can move a sum of `count` like terms. Each addition errs by under an epsilon of
/// its running total, at random, so the errors grow as the root of their number; twice that is a
/// dozen deviations. It stays below one term up to 2^30 floats, so no dropped element hides in it.
double sum_tolerance(double sum, double count, const DataType& type) {
  constexpr double wide = std::numeric_limits<double>::epsilon();
  const double narrow = type.bytes == 4 ? std::numeric_limits<float>::epsilon() : wide;
  return 2 * std::sqrt(count) * (sum / count) * ((max_narrow_terms * narrow) + (count * wide));
}

} // namespace

Program verifier_program(const Point& point) {
  return {.file = "stream/verifier.cpp",
          .constants = {{"ELEMENT", type_of(point).kernel_type()}},
          .trusted = true};
}

Arrays::Arrays(const Point& point, Device& device, const Placement& placement)
    : device_(device), type_(type_of(point)), size_(size_of(point)),
      seed_(point.count(options::seed)),
      fill_(device.load(verifier_program(point), "verifier_fill")),
      check_(device.load(verifier_program(point), "verifier_check")),
      sum_(device.load(verifier_program(point), "verifier_sum")),
      findings_(device.allocate(sizeof(StreamFindings), HugePages::none)),
      result_(device.allocate(sizeof(Element), HugePages::none)),
      scratch_bytes_(placement.scratch_bytes) {
  const auto place = [&](Array& array, bool used, std::uint64_t offsets) {
    if (used) {
      const std::uint64_t shift = offsets * placement.offset * type_.bytes;
      array.buffer =
          device.allocate(shift + array_bytes(point) + (2 * guard_bytes), placement.pages);
      array.start = array.buffer.get() + shift;
    }
  };
  const Traffic all = combined_traffic(point);
  place(a_, all.writes_a, 0);
  place(inputs_[0], all.reads_b(), 1);
  place(inputs_[1], all.reads_c(), 2);
  if (scratch_bytes_ > 0) {
    scratch_ = device.allocate(scratch_bytes_, HugePages::none);
  }
  if (a_.buffer) {
    run(fill_, a_, a_.content, false);
  }
  restore_inputs();
}

StreamArguments Arrays::arguments() const {
  const auto elements = [](const Array& array) {
    return array.buffer ? array.start + guard_bytes : nullptr;
  };
  return {.a = elements(a_),
          .b = elements(inputs_[0]),
          .c = elements(inputs_[1]),
          .size = size_,
          .sum = result_.get(),
          .scratch = scratch_.get(),
          .scratch_bytes = scratch_bytes_,
          .tiles_per_block = 1};
}

void Arrays::restore_inputs() {
  if (inputs_intact_) {
    return;
  }
  for (const Array& input : inputs_) {
    if (input.buffer) {
      run(fill_, input, input.content, false);
    }
  }
  if (scratch_) {
    device_.upload(scratch_.get(), Element{}.data(), sizeof(Element));
  }
  inputs_intact_ = true;
}

void Arrays::poison_result(const Traffic& kernel) {
  if (kernel.reads_a()) {
    run(fill_, a_, a_.content, false);
  } else if (kernel.writes_a) {
    run(fill_, a_, kernel.result, true);
  } else {
    Element not_a_number{};
    not_a_number.fill(std::byte{0xFF});
    device_.upload(result_.get(), not_a_number.data(), not_a_number.size());
  }
}

Mismatch Arrays::check(const Traffic& kernel) {
  Mismatch mismatch = kernel.writes_a ? check_array(a_, kernel.result) : check_sum(kernel.result);
  for (const Array& input : inputs_) {
    if (!mismatch && input.buffer) {
      mismatch = check_array(input, input.content);
    }
  }
  inputs_intact_ = !mismatch;
  return mismatch;
}

Mismatch Arrays::check_rewritten(const std::function<void()>& launch) {
  const std::uint64_t index = size_ * 5 / 8; // away from the ends, where a kernel would look
  std::byte* element = a_.start + guard_bytes + (index * type_.bytes);
  Element right{};
  device_.download(right.data(), element, type_.bytes);
  Element actual = right;
  actual[0] = ~actual[0];
  device_.upload(element, actual.data(), type_.bytes);
  launch();
  device_.download(actual.data(), element, type_.bytes);
  if (actual == right) {
    return std::nullopt;
  }
  return fmt::format("a repeated launch left a[{}] unwritten: expected {}, got {}", index,
                     type_.format(right.data()), type_.format(actual.data()));
}

void Arrays::run(const Kernel& kernel, const Array& array, Formula content, bool poison,
                 u64 describe) const {
  kernel(every_thread(device_.info()),
         VerifierArguments{array.start, size_, seed_, content, array.content, poison, describe,
                           reinterpret_cast<StreamFindings*>(findings_.get())});
}

StreamFindings Arrays::gather(const Kernel& kernel, const Array& array, Formula content,
                              u64 describe) {
  StreamFindings findings{};
  findings.first_position = no_position;
  device_.upload(findings_.get(), &findings, sizeof findings);
  run(kernel, array, content, false, describe);
  device_.download(&findings, findings_.get(), sizeof findings);
  return findings;
}

Mismatch Arrays::check_array(const Array& array, Formula content) {
  StreamFindings findings = gather(check_, array, content);
  if (findings.mismatches == 0) {
    return std::nullopt;
  }
  const u64 position = findings.first_position;
  findings = gather(check_, array, content, position);
  Element actual{};
  device_.download(actual.data(), array.start + (position * type_.bytes), type_.bytes);
  const auto index = static_cast<std::int64_t>(position - (guard_bytes / type_.bytes));
  const bool outside = index < 0 || index >= static_cast<std::int64_t>(size_);
  const char* place = &array == &a_ ? "" : " (an input)";
  return fmt::format("{}, the first at {}[{}]{}: expected {}, got {}",
                     count_of(findings.mismatches, "wrong element"), array.name, index,
                     outside ? " (outside the array)" : place,
                     type_.format(reinterpret_cast<const std::byte*>(&findings.expected)),
                     type_.format(actual.data()));
}

Mismatch Arrays::check_sum(Formula content) {
  const StreamFindings reference = gather(sum_, a_, content);
  const DataType& integer_sum = type_.bytes < 4 ? data_type("int32") : type_;
  const DataType& sum_type = type_.floating ? data_type("float64") : integer_sum;
  Element actual{};
  device_.download(actual.data(), result_.get(), sum_type.bytes);
  Element expected{};
  bool equal = false;
  if (type_.floating) {
    double sum = 0;
    std::memcpy(&sum, actual.data(), sizeof sum);
    std::memcpy(expected.data(), &reference.real_sum, sizeof sum);
    equal = std::abs(sum - reference.real_sum) <=
            sum_tolerance(reference.real_sum, static_cast<double>(size_), type_);
  } else {
    u128 total = 0;
    for (unsigned limb = 0; limb < std::size(reference.limb_sums); ++limb) {
      total += static_cast<u128>(reference.limb_sums[limb]) << (32 * limb);
    }
    std::memcpy(expected.data(), &total, sum_type.bytes);
    equal = expected == actual;
  }
  if (equal) {
    return std::nullopt;
  }
  return fmt::format("the sum is wrong: expected {}, got {}", sum_type.format(expected.data()),
                     sum_type.format(actual.data()));
}

} // namespace gbench::stream
