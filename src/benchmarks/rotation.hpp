#pragma once

#include "gbench/verifier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace gbench {

/// Verifies copies of a problem's fields that launches take in turn, as with --data-sets. A Set has
/// `arguments`, `displaced_arguments` that give other results, and the `prepare`, `check_results`
/// and `check_inputs` of a Verifier.
template <class Set>
class Rotation : public Verifier {
public:
  /// `make_set` gets the number of each set.
  template <class MakeSet>
  Rotation(std::int64_t count, MakeSet make_set) {
    members_.reserve(static_cast<std::size_t>(count));
    for (int number = 0; number < count; ++number) {
      members_.push_back({make_set(number)});
    }
  }

  /// Returns the arguments for one launch, and advances to its set.
  auto take_next() {
    last_ = std::exchange(takes_last_again_, false) ? last_ : (last_ + 1) % members_.size();
    Member& member = members_[last_];
    ++member.launches;
    member.has_unchecked_inputs = true;
    return is_displaced_ ? member.set.displaced_arguments() : member.set.arguments();
  }

  /// Calls `restart` with each set that a launch has used, which then counts as unused.
  template <class Restart>
  void restart_used(Restart restart) {
    for (Member& member : members_) {
      if (std::exchange(member.launches, 0) > 0) {
        restart(member.set);
      }
    }
  }

  /// A set is spoiled once it has been used, and then waits for its next turn. Only the last one is
  /// sure to hold right results, so it is the one that can be changed in a few places.
  void prepare(const Preparation& preparation) override {
    if (preparation.spoils_all()) {
      restart_used([&](Set& set) { set.prepare(preparation); });
    } else {
      members_[last_].set.prepare(preparation);
      members_[last_].launches = 0;
      takes_last_again_ = true;
    }
  }

  int warm_up(const WarmUp& warm_up) override {
    if (members_.size() == 1) {
      return Verifier::warm_up(warm_up);
    }
    // Each set gets one launch at most, so that the next one finds a set that is still spoiled.
    const int launches =
        std::min(warm_up.launches_to_settle, static_cast<int>(members_.size()) - 1);
    prepare({Preparation::Inputs::few_changed, Preparation::Spoil::all_plausible, warm_up.draw});
    for (int launch = 0; launch < launches; ++launch) {
      warm_up.launch();
    }
    return launches;
  }

  /// With several sets, the next launch takes another one anyway.
  void launch_leaving_work(const std::function<void()>& launch) override {
    is_displaced_ = members_.size() == 1;
    launch();
    is_displaced_ = false;
  }

  Mismatch check_results(std::int64_t /*launches*/) override {
    return first_mismatch([](Member& member) {
      return member.launches > 0 ? member.set.check_results(member.launches) : std::nullopt;
    });
  }

  Mismatch check_inputs() override {
    return first_mismatch([](Member& member) {
      return std::exchange(member.has_unchecked_inputs, false) ? member.set.check_inputs()
                                                               : std::nullopt;
    });
  }

private:
  struct Member {
    Set set;
    /// The launches since the set was last prepared.
    std::int64_t launches = 0;
    bool has_unchecked_inputs = false;
  };

  template <class Check>
  Mismatch first_mismatch(Check check) {
    for (std::size_t number = 0; number < members_.size(); ++number) {
      if (Mismatch mismatch = check(members_[number])) {
        return members_.size() == 1 ? mismatch
                                    : fmt::format("in data set {}, {}", number, *mismatch);
      }
    }
    return std::nullopt;
  }

  std::vector<Member> members_;
  std::size_t last_ = 0;
  bool takes_last_again_ = false;
  bool is_displaced_ = false;
};

} // namespace gbench
