#pragma once

// Which bins a bucket has. Constants: binning.hpp's, and BUCKETS, a power of two.
//
// A *slot* is one bin of one channel. Even bins are worked out first, and their slots are dealt out
// to the buckets in lines. With levels a bucket is a range of one channel's values instead, so that
// the block which counts it needs only the levels in that range.

#include "histogram/bucket_arguments.hpp"
#include "histogram/interpolation.hpp"

using namespace partition;

constexpr bool has_levels = lookup != Lookup::even;
constexpr u32 buckets = BUCKETS;
constexpr u32 channel_buckets = buckets / active_channels;

using Item = Select<has_levels, Sample, u16>;
constexpr u32 tile_items = tile_bytes / sizeof(Item);

/// A vector on its way. Taking its bytes apart would wait for the load.
using Words = Pack<u32, 4>;

template <class Hint>
DEVICE Words load_words(const void* from, u64 index) {
  return load_pack<Hint, 4, 16>(static_cast<const u32*>(from) + (4 * index));
}

DEVICE u32 bucket_of(u32 slot) {
  return slot / line_slots % buckets;
}

DEVICE u16 place_in_bucket(u32 slot) {
  return static_cast<u16>((slot / (buckets * line_slots) * line_slots) | (slot % line_slots));
}

DEVICE u32 slot_at(const BucketArguments& arguments, u32 bucket, u32 place) {
  if constexpr (has_levels) {
    return (bucket / channel_buckets * arguments.histogram.bins) +
           (bucket % channel_buckets * arguments.places) + place;
  } else {
    return (((place / line_slots * buckets) + bucket) * line_slots) + (place % line_slots);
  }
}

/// The first level of each of a channel's buckets.
DEVICE Interpolation::Levels bucket_bounds(const BucketArguments& arguments) {
  const HistogramArguments& histogram = arguments.histogram;
  return {static_cast<const Sample*>(histogram.levels), arguments.places,
          ((histogram.bins - 1) / arguments.places) + 1, Binning(histogram, nullptr).last()};
}

DEVICE Interpolation::Levels levels_in(const BucketArguments& arguments, u32 bucket) {
  const Interpolation::Levels bounds = bucket_bounds(arguments);
  const u32 first = bucket % channel_buckets * arguments.places;
  const u32 left = arguments.histogram.bins - first;
  const bool is_last = left <= arguments.places;
  return {bounds.first + first, 1, is_last ? left : arguments.places,
          is_last ? bounds.top : bounds.first[first + arguments.places]};
}
