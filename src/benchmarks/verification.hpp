#pragma once

// The host's side of kernels/common/verification.hpp.

#include "common/verification_arguments.hpp"
#include "gbench/device.hpp"
#include "gbench/verifier.hpp"

namespace gbench {

/// Returns bits that depend on both numbers, so that each array and each draw has its own seed.
std::uint64_t mixed_seed(std::uint64_t seed, std::uint64_t other);

inline constexpr std::uint64_t most_few_places = 32;

/// Chooses at least one place of an array.
FewPlaces few_places(std::uint64_t size, std::uint64_t seed);

/// Returns the places that are changed once `preparation` is made, given those that are changed
/// now.
FewPlaces changed_places(const Preparation& preparation, const FewPlaces& now, std::uint64_t size,
                         std::uint64_t seed);

/// Returns the shape for a verifier's kernel whose threads share `size` places. A small grid ends
/// sooner.
Shape threads_for(const DeviceInfo& device, std::uint64_t size);

/// This verifier serves work that warms the caches itself, or does not depend on them. No launch
/// goes unchecked.
class UnwarmedVerifier : public Verifier {
public:
  int warm_up(const WarmUp& warm_up) final {
    prepare({Preparation::Inputs::few_changed, Preparation::Spoil::all_plausible, warm_up.draw});
    return 0;
  }
};

/// Runs comparisons on a device, at the cost of one small download where they find nothing.
class Inspection {
public:
  explicit Inspection(Device& device);

  /// `compare` launches kernels that report to its argument. After a mismatch it is called again,
  /// for the values, and must find the same.
  [[nodiscard]] std::optional<Findings> run(const std::function<void(Findings*)>& compare) const;

private:
  Device& device_;
  Buffer findings_;
};

} // namespace gbench
