#pragma once

// A family of benchmarks implements this interface so that its launches can be verified. When each
// call is made is decided once for all families, in src/measure/verification.cpp.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace gbench {

/// A Mismatch is empty if a check passed. Otherwise it gives the count, the first place, and the
/// expected and actual value.
using Mismatch = std::optional<std::string>;

/// What is done to the data before a launch, so that only doing all of the work gives right
/// results.
struct Preparation {
  enum class Inputs : std::uint8_t {
    original,    ///< as the options describe them
    unchanged,   ///< as the launch before had them
    few_changed, ///< the original ones, with new values in a few places
  };

  enum class Spoil : std::uint8_t {
    nothing,
    few,           ///< a few results get wrong values that look right
    all_plausible, ///< all results do, and intermediate fields lose their content
    all_invalid,   ///< the same with values such as NaN, and scratch memory is zeroed
  };

  Inputs inputs = Inputs::original;
  Spoil spoil = Spoil::all_invalid;
  /// Chooses the places and the values, together with --seed.
  std::uint64_t draw = 0;

  [[nodiscard]] bool spoils_all() const { return spoil >= Spoil::all_plausible; }
};

struct WarmUp {
  const std::function<void()>& launch;
  /// How many launches it takes until the caches hold nothing that preparing or checking has used.
  int launches_to_settle = 1;
  std::uint64_t draw = 0;
};

/// Inputs on which kernels tend to go wrong, but which would change the time of a sample.
struct SpecialInputs {
  /// This text follows "with" in a message.
  std::string description;
  std::function<void()> apply;
  /// Reports what the launch has done to these inputs.
  std::function<Mismatch()> undo;
};

class Verifier {
public:
  Verifier() = default;
  Verifier(const Verifier&) = delete;
  Verifier& operator=(const Verifier&) = delete;
  virtual ~Verifier() = default;

  /// Prepares the data for a launch, and must not wait for the device. Results that a kernel
  /// updates in place get their first values, whatever is to be spoiled. Changing a few places must
  /// leave the caches as they are.
  virtual void prepare(const Preparation& preparation) = 0;

  /// Replaces `prepare` before a warm sample. It launches the kernel, which leaves the caches as a
  /// sample does, and yet the next launch must have work left to do. Returns the number of
  /// launches, which are not checked.
  virtual int warm_up(const WarmUp& warm_up) {
    using enum Preparation::Spoil;
    prepare({Preparation::Inputs::unchanged, all_plausible, warm_up.draw});
    for (int launch = 0; launch < warm_up.launches_to_settle; ++launch) {
      warm_up.launch();
    }
    prepare({Preparation::Inputs::few_changed, few, warm_up.draw});
    return warm_up.launches_to_settle;
  }

  /// Launches the kernel so that the very next launch still has work to do, and queues nothing
  /// else. Where a launch builds on the one before, any launch does that. It may be called as many
  /// times in a row as a batch has launches.
  virtual void launch_leaving_work(const std::function<void()>& launch) { launch(); }

  /// Replaces `prepare` before a cold sample that is to follow a launch of the same kernel.
  virtual void prepare_with_launch(const Preparation& preparation,
                                   const std::function<void()>& launch) {
    prepare(preparation);
    launch_leaving_work(launch);
  }

  /// Compares every result, and the guard zones around them, and leaves them as they are.
  /// `launches` have run since `prepare`, without those that the calls above made.
  virtual Mismatch check_results(std::int64_t launches) = 0;

  /// Compares the inputs, and whatever else is too slow to look at after each launch. What a launch
  /// has damaged there must stay damaged until this is called.
  virtual Mismatch check_inputs() = 0;

  virtual std::vector<SpecialInputs> special_inputs() { return {}; }
};

/// Runs the work once on an idle device, and gives its seconds. It is empty where the kernel under
/// test may not be launched again, as with --profile.
using TimeOf = std::function<double(const std::function<void()>& work)>;

} // namespace gbench
