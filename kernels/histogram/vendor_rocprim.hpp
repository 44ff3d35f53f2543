#pragma once

#include <iostream> // rocPRIM 5 uses it without including it

#include <rocprim/device/device_histogram.hpp>

struct Channels {
  Counter* counts[ACTIVE_CHANNELS];
  u32 level_count[ACTIVE_CHANNELS];
  Level lower[ACTIVE_CHANNELS];
  Level upper[ACTIVE_CHANNELS];
  Level* levels[ACTIVE_CHANNELS];
};

template <bool has_levels>
static const char* count(const VendorArguments& arguments, Channels& channels,
                         size_t& scratch_bytes, void* stream) {
  const auto* samples = static_cast<const Sample*>(arguments.samples);
  const auto pixels = static_cast<u32>(arguments.pixels);
  hipError_t error = hipSuccess;
  if constexpr (has_levels) {
    error = rocprim::multi_histogram_range<CHANNELS, ACTIVE_CHANNELS>(
        arguments.scratch, scratch_bytes, samples, pixels, channels.counts, channels.level_count,
        channels.levels, static_cast<hipStream_t>(stream));
  } else {
    error = rocprim::multi_histogram_even<CHANNELS, ACTIVE_CHANNELS>(
        arguments.scratch, scratch_bytes, samples, pixels, channels.counts, channels.level_count,
        channels.lower, channels.upper, static_cast<hipStream_t>(stream));
  }
  return error == hipSuccess ? nullptr : hipGetErrorString(error);
}
