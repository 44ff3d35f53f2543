#pragma once

// The patterns that the memory burn writes, one in each sweep over the memory.

#include "burn/arguments.hpp"

#include <cstdint>
#include <span>
#include <string>

namespace gbench::burn {

/// A pass has each pattern once.
inline constexpr std::uint64_t sweeps_of_pass = 7;

struct Sweep {
  /// This text follows "in" in a message.
  const char* name;
  BurnPattern pattern;
  bool descends = false;
};

/// Sweep 0 is the first filling.
Sweep sweep_number(std::uint64_t number, std::uint64_t seed);

/// Describes the place and the bits of the lowest wrong word, and names an address bit if one
/// appears to be at fault. `wrong` must not be empty, and `words` is the size of the memory.
std::string describe_wrong_words(std::span<const WrongWord> wrong, std::uint64_t words);

} // namespace gbench::burn
