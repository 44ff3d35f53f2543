#pragma once

#include "common/gpu.hpp"

/// Neighbouring elements that one thread moves together.
template <class T, int count>
struct Pack {
  T lane[count];
};

/// The widest word that divides `bytes`. Packs that lie end to end are aligned to it.
template <u64 bytes>
using WordFor = Select<
    bytes % 16 == 0, Word16,
    Select<bytes % 8 == 0, u64, Select<bytes % 4 == 0, u32, Select<bytes % 2 == 0, u16, u8>>>>;

/// Moves the pack in words that divide `access_bytes`, with the hint's cache behaviour.
template <class Hint, int count, u64 access_bytes, class T>
DEVICE Pack<T, count> load_pack(const T* from) {
  using Word = WordFor<access_bytes>;
  constexpr int words = sizeof(T) * count / sizeof(Word);
  Pack<Word, words> pack;
#pragma unroll
  for (int word = 0; word < words; ++word) {
    Hint::load(reinterpret_cast<const Word*>(from) + word, pack.lane[word]);
  }
  return bit_cast<Pack<T, count>>(pack);
}

template <class Hint, u64 access_bytes, class T, int count>
DEVICE void store_pack(T* to, const Pack<T, count>& values) {
  using Word = WordFor<access_bytes>;
  constexpr int words = sizeof(T) * count / sizeof(Word);
  const auto pack = bit_cast<Pack<Word, words>>(values);
#pragma unroll
  for (int word = 0; word < words; ++word) {
    Hint::store(reinterpret_cast<Word*>(to) + word, pack.lane[word]);
  }
}
