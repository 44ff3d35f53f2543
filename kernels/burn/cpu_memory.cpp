// Checks that each word holds one pattern, and writes the next. Each thread walks its own share.

#include "burn/wrong_words.hpp"

/// A run is a page, which stays in the first cache while its differences are looked at.
constexpr u64 run_words = 512;

DEVICE void burn_run(const BurnArguments& arguments, u64 first) {
  const BurnPattern before = arguments.before;
  const BurnPattern after = arguments.after;
  u64* const words = arguments.words + first;
  u64 differences[run_words];
  u64 any = 0;
  for (u64 i = 0; i < run_words; ++i) {
    differences[i] = words[i] ^ burn_word(before, first + i);
    any |= differences[i];
    words[i] = burn_word(after, first + i);
  }
  for (u64 i = 0; any != 0 && i < run_words; ++i) {
    if (differences[i] != 0) {
      note_wrong_word(arguments, first + i, differences[i] ^ burn_word(before, first + i));
    }
  }
}

DEVICE void burn_own_share(const BurnArguments& arguments) {
  const Share share = thread_share(arguments.count, run_words);
  for (u64 done = 0; done < share.end - share.begin; done += run_words) {
    burn_run(arguments, arguments.begin + (arguments.descends ? share.end - run_words - done
                                                              : share.begin + done));
  }
}

KERNEL void burn_memory(const BurnArguments* arguments) {
#pragma omp parallel
  burn_own_share(*arguments);
}
