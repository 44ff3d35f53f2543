#pragma once

#include <cub/device/device_histogram.cuh>
#include <cub/version.cuh>

#if CUB_VERSION >= 300000
template <class T>
using PerChannel = cuda::std::array<T, ACTIVE_CHANNELS>;
#else
template <class T>
using PerChannel = T[ACTIVE_CHANNELS];
#endif

struct Channels {
  PerChannel<Counter*> counts;
  PerChannel<int> level_count;
  PerChannel<Level> lower;
  PerChannel<Level> upper;
  PerChannel<const Level*> levels;
};

template <bool has_levels>
static const char* count(const VendorArguments& arguments, Channels& channels,
                         size_t& scratch_bytes, void* stream) {
  const auto* samples = static_cast<const Sample*>(arguments.samples);
  const auto pixels = static_cast<i64>(arguments.pixels);
  cudaError_t error = cudaSuccess;
  if constexpr (has_levels) {
    error = cub::DeviceHistogram::MultiHistogramRange<CHANNELS, ACTIVE_CHANNELS>(
        arguments.scratch, scratch_bytes, samples, channels.counts, channels.level_count,
        channels.levels, pixels, static_cast<cudaStream_t>(stream));
  } else {
    error = cub::DeviceHistogram::MultiHistogramEven<CHANNELS, ACTIVE_CHANNELS>(
        arguments.scratch, scratch_bytes, samples, channels.counts, channels.level_count,
        channels.lower, channels.upper, pixels, static_cast<cudaStream_t>(stream));
  }
  error = error != cudaSuccess ? error : cudaGetLastError();
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
