#include "benchmarks/burn/sweeps.hpp"

#include "benchmarks/burn/wrong_bits.hpp"

#include <algorithm>
#include <array>

namespace gbench::burn {
namespace {

/// In the address pattern, word n holds n + 1 times this. A plain address with one wrong bit would
/// look like another word's.
constexpr u64 address_factor = 0x9E3779B97F4A7C15;
constexpr u64 inverse_factor = 0xF1DE83E19937733D;
static_assert(address_factor * inverse_factor == 1);

constexpr u64 all_ones = ~u64{0};

/// Returns an empty text unless the word holds another word's address pattern.
std::string describe_alias(const WrongWord& wrong, std::uint64_t words) {
  for (const u64 content : {wrong.actual, ~wrong.actual}) {
    const u64 other = (content * inverse_factor) - 1;
    if (other < words && other != wrong.index) {
      const u64 bits = sizeof(u64) * (other ^ wrong.index);
      return fmt::format("; byte {:#x} holds what was written to byte {:#x}, so {} may be stuck",
                         sizeof(u64) * wrong.index, sizeof(u64) * other,
                         std::has_single_bit(bits)
                             ? fmt::format("address bit {}", std::countr_zero(bits))
                             : "an address line");
    }
  }
  return "";
}

} // namespace

Sweep sweep_number(std::uint64_t number, std::uint64_t seed) {
  const std::uint64_t pass = number / sweeps_of_pass;
  // The one bit of each byte moves on with each pass.
  const u64 bits = u64{0x0101010101010101} << (pass % 8);
  const u64 first = random_word(seed, 2 * pass);
  const u64 step = random_word(seed, (2 * pass) + 1) | 1U;
  const std::array<Sweep, sweeps_of_pass> sweeps{
      {{"the address pattern", {address_factor, address_factor}},
       {"the inverted address pattern", {address_factor, address_factor, 0, all_ones}},
       {"the moving inversions", {bits}},
       {"the moving inversions", {~bits}},
       {"the moving inversions", {bits}, true},
       {"the random pattern", {first, step, all_ones}},
       {"the inverted random pattern", {first, step, all_ones, all_ones}}}};
  return sweeps.at(number % sweeps_of_pass);
}

std::string describe_wrong_words(std::span<const WrongWord> wrong, std::uint64_t words) {
  const WrongWord first = std::ranges::min(
      wrong, {}, [](const WrongWord& word) { return std::pair{word.sweep, word.index}; });
  std::string alias;
  for (const WrongWord& word : wrong) {
    alias = alias.empty() ? describe_alias(word, words) : alias;
  }
  return fmt::format("the word at byte {:#x} of the tested memory, in {}: {}{}",
                     sizeof(u64) * first.index, sweep_number(first.sweep, 0).name,
                     describe_bits(first.expected, first.actual), alias);
}

} // namespace gbench::burn
