#pragma once

// Seeded samples, the same on every device. A distribution gives a fraction of the range, in
// units of 2^-64.

#include "common/portable.hpp"
#include "histogram/verifier_arguments.hpp"

DEVICE u64 high_product(u64 a, u64 b) {
  return static_cast<u64>((static_cast<u128>(a) * b) >> 64U);
}

/// The finalizer of SplitMix64.
DEVICE u64 mix(u64 bits) {
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31U);
}

/// Each sample has a random sequence of its own.
class Random {
public:
  MEMBER Random(u64 seed, u64 index) : state_(mix(mix(seed + 1) + index)) {}
  MEMBER u64 next() { return mix(state_ += 0x9E3779B97F4A7C15ULL); }

private:
  u64 state_;
};

DEVICE u64 anded_words(Random& random, u32 words) {
  u64 fraction = words == 0 ? 1ULL << 63U : ~0ULL;
  for (u32 word = 0; word < words; ++word) {
    fraction &= random.next();
  }
  return fraction;
}

/// Returns the sum of twelve uniform numbers. The range is its mean and three deviations to each
/// side.
DEVICE u64 normal(Random& random) {
  constexpr u64 deviation = 1ULL << 32U;
  for (;;) {
    u64 sum = 0;
    for (int pair = 0; pair < 6; ++pair) {
      const u64 word = random.next();
      sum += (word >> 32U) + (word % deviation);
    }
    if (sum >= 3 * deviation && sum < 9 * deviation) {
      return ((sum - (3 * deviation)) / 6 * deviation) + (random.next() >> 32U);
    }
  }
}

/// The r-th of `steps` equal steps has weight 1/r. Every octave of ranks is proposed equally often,
/// and a rank is kept with the chance (the octave's first rank) / r.
DEVICE u64 zipf(Random& random, u32 steps, u64 step_size) {
  u64 octaves = 1;
  while (static_cast<u64>(steps) >> octaves != 0) {
    ++octaves;
  }
  for (;;) {
    const u64 octave = 1ULL << high_product(random.next(), octaves);
    const u64 rank = octave + high_product(random.next(), octave);
    if (rank <= steps && high_product(random.next(), rank) < octave) {
      return ((rank - 1) * step_size) + high_product(random.next(), step_size);
    }
  }
}

class Generator {
public:
  MEMBER explicit Generator(const FillArguments& arguments)
      : arguments_(arguments), step_size_(~0ULL / (arguments.distribution == Distribution::zipf
                                                       ? arguments.stretch.bins
                                                       : arguments.stretch.pixels)) {}

  [[nodiscard]] MEMBER u64 fraction(u64 pixel, Random& random) const {
    switch (arguments_.distribution) {
    case Distribution::normal:
      return normal(random);
    case Distribution::zipf:
      return zipf(random, arguments_.stretch.bins, step_size_);
    case Distribution::sorted:
      return (pixel * step_size_) + high_product(random.next(), step_size_);
    default:
      return anded_words(random, arguments_.words);
    }
  }

private:
  const FillArguments& arguments_;
  u64 step_size_;
};
