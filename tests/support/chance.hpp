#pragma once

#include "base/text.hpp"

#include <random>

namespace gbench::test {

/// Seeded choices. GBENCH_TEST_SEED=N gives other ones.
class Chance {
public:
  explicit Chance(unsigned stream = 0) : random_((100 * seed()) + stream) {}

  std::size_t below(std::size_t end) { return random_() % end; }
  int between(int least, int most) {
    return least + static_cast<int>(below(static_cast<std::size_t>(most - least) + 1));
  }
  std::string one_of(const Names& choices) { return choices[below(choices.size())]; }

private:
  static unsigned seed() {
    return static_cast<unsigned>(std::stoul("0" + environment("GBENCH_TEST_SEED")));
  }

  std::mt19937 random_;
};

} // namespace gbench::test
