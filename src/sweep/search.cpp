#include "sweep/search.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace gbench {
namespace {

constexpr double small_space = 64;
/// Walking through this many positions, only to find the valid ones, takes about a second.
constexpr double walkable_space = 20'000;
/// A position that is slower than the best by this factor after a few samples is dropped.
constexpr double give_up_factor = 1.05;
/// Once in this many trials, a jump looks beyond the nearest local minimum.
constexpr int trials_per_jump = 4;

class Search {
public:
  Search(const SearchProblem& problem, const Found& start, std::uint64_t seed)
      : problem_(problem), random_(seed), best_(start), seen_{start.position},
        frontier_{{start.time, start.position}}, walk_(problem.sizes.size()) {
    for (const std::size_t values : problem_.sizes) {
      size_ *= static_cast<double>(values);
    }
  }

  Found run() {
    while (problem_.has_time()) {
      if (prepared_.empty() || problem_.prepares_while_measuring) {
        prepare_more();
      }
      if (prepared_.empty()) {
        best_.is_exhaustive = has_walked_all_;
        break;
      }
      const auto ready =
          prepared_.begin() + static_cast<std::ptrdiff_t>(problem_.await_one(prepared_));
      visit(*ready);
      prepared_.erase(ready);
    }
    return best_;
  }

private:
  /// Each position is chosen as late as it can be, when the most is known.
  void prepare_more() {
    while (prepared_.size() < problem_.most_prepared) {
      const std::optional<Position> next = choose();
      if (!next) {
        return;
      }
      seen_.insert(*next);
      prepared_.push_back(*next);
      if (problem_.prepare(*next)) {
        return;
      }
    }
  }

  std::optional<Position> choose() {
    const bool jumps = size_ > small_space && ++trials_ % trials_per_jump == 0;
    std::optional<Position> next = jumps ? jump() : std::nullopt;
    next = next ? next : step();
    // An idle compiler is better used on a guess, while the results that lead on are not yet there.
    next = next || prepared_.empty() ? next : jump();
    return next || !prepared_.empty() ? next : walk();
  }

  /// Valid positions may lie beyond invalid ones in every direction, where no step leads.
  std::optional<Position> walk() {
    while (size_ <= walkable_space && !has_walked_all_ && problem_.has_time()) {
      if (is_new(walk_)) {
        return walk_;
      }
      has_walked_all_ = !advance(walk_);
    }
    return std::nullopt;
  }

  std::size_t below(std::size_t count) { return random_() % count; }

  /// Steps to the next position, with the first dimension varying fastest. Returns false once it
  /// has wrapped around.
  bool advance(Position& position) const {
    for (std::size_t dimension = 0; dimension < position.size(); ++dimension) {
      if (++position[dimension] < problem_.sizes[dimension]) {
        return true;
      }
      position[dimension] = 0;
    }
    return false;
  }

  [[nodiscard]] bool is_new(const Position& position) const {
    return !seen_.contains(position) && problem_.is_valid(position);
  }

  /// Returns the nearest valid position in each direction, if it is untried.
  [[nodiscard]] std::vector<Position> neighbours(const Position& centre) const {
    std::vector<Position> found;
    for (std::size_t dimension = 0; dimension < centre.size(); ++dimension) {
      for (const std::size_t stride : {std::size_t{1}, SIZE_MAX}) { // up, and down by wrapping
        Position next = centre;
        do {
          next[dimension] += stride;
        } while (next[dimension] < problem_.sizes[dimension] && !seen_.contains(next) &&
                 !problem_.is_valid(next));
        if (next[dimension] < problem_.sizes[dimension] && !seen_.contains(next)) {
          found.push_back(std::move(next));
        }
      }
    }
    return found;
  }

  std::optional<Position> step() {
    for (; !frontier_.empty(); frontier_.erase(frontier_.begin())) {
      const std::vector<Position> open = neighbours(frontier_.begin()->second);
      // A direction that has just gained is likely to gain again.
      if (std::ranges::count(open, onward_) > 0) {
        return onward_;
      }
      if (!open.empty()) {
        return open[below(open.size())];
      }
    }
    return std::nullopt;
  }

  /// Changes two options at once, as a tile that gets wider and flatter needs.
  std::optional<Position> jump() {
    for (int attempt = 0; attempt < 20 && !best_.position.empty(); ++attempt) {
      Position next = best_.position;
      for (int change = 0; change < 2; ++change) {
        const std::size_t dimension = below(next.size());
        next[dimension] = below(problem_.sizes[dimension]);
      }
      if (is_new(next)) {
        return next;
      }
    }
    return std::nullopt;
  }

  void visit(const Position& position) {
    const auto measure = [&] {
      return problem_.measure(position, best_.time * give_up_factor).value_or(HUGE_VAL);
    };
    double time = measure();
    if (time < best_.time) {
      // One lucky measurement would stand in the way of every true gain after it.
      time = std::max(time, measure());
    }
    frontier_.emplace(time, position);
    if (time < best_.time) {
      onward_ = position;
      for (std::size_t dimension = 0; dimension < position.size(); ++dimension) {
        onward_[dimension] += position[dimension] - best_.position[dimension];
      }
      best_ = {position, time};
    }
  }

  const SearchProblem& problem_;
  std::mt19937_64 random_;
  Found best_;
  std::set<Position> seen_;
  /// Tried positions that may have untried neighbours, the fastest first.
  std::set<std::pair<double, Position>> frontier_;
  Position onward_;
  std::vector<Position> prepared_;
  double size_ = 1;
  int trials_ = 0;
  Position walk_;
  bool has_walked_all_ = false;
};

} // namespace

Found search(const SearchProblem& problem, const Found& start, std::uint64_t seed) {
  return Search(problem, start, seed).run();
}

} // namespace gbench
