// A histogram through the vendor's library. Each call returns null or the error's text.
// Constants: SAMPLE, COUNTER, LEVEL, CHANNELS, ACTIVE_CHANNELS, HAS_LEVELS.

#include "histogram/arguments.hpp"

#include <cstring>

using Sample = SAMPLE;
using Counter = COUNTER;
using Level = LEVEL;

#ifdef __HIP__
#include "histogram/vendor_rocprim.hpp"
#else
#include "histogram/vendor_cub.hpp"
#endif

static Level level_of(u64 bits) {
  Level level{};
  std::memcpy(&level, &bits, sizeof level);
  return level;
}

extern "C" const char* histogram_count(const VendorArguments* arguments, void* stream) {
  Channels channels{};
  for (u64 channel = 0; channel < ACTIVE_CHANNELS; ++channel) {
    channels.counts[channel] =
        static_cast<Counter*>(arguments->counts) + (channel * arguments->bins);
    channels.level_count[channel] = arguments->bins + 1;
    channels.lower[channel] = level_of(arguments->lower);
    channels.upper[channel] = level_of(arguments->upper);
    channels.levels[channel] = static_cast<Level*>(arguments->levels);
  }
  size_t bytes = *arguments->scratch_bytes;
  const char* error = count<HAS_LEVELS>(*arguments, channels, bytes, stream);
  *arguments->scratch_bytes = bytes;
  return error;
}
