#pragma once

// Finds a sample's bin with nothing but shared memory, whatever the levels' spacing and span.
//
// The distances from the first level are cut into pieces, equally many for each doubling. In each
// piece a straight line through the levels gives the lowest bin that a sample can have. A search
// goes on from there, with as many steps as the line's largest error needs. That is one step for
// smooth levels, and never more than bisecting all of them would take.

#include "common/gpu_pack.hpp"
#include "histogram/binning.hpp"

class Interpolation {
public:
  /// It takes each `stride`th level from `first` on, `count` in all. No sample is above `top`.
  struct Levels {
    const Sample* first;
    u32 stride;
    u32 count;
    Sample top;
  };

  Interpolation() = default;

  /// The whole block builds it. The lines and then the levels go to `memory`, and `workspace` is
  /// free again afterwards.
  MEMBER Interpolation(const Levels& levels, void* memory, void* workspace)
      : lines_(static_cast<Line*>(memory)),
        levels_(reinterpret_cast<Sample*>(lines_ + interpolation_pieces)), count_(levels.count),
        first_(*levels.first), top_(levels.top) {
#pragma unroll 8
    for (u32 i = threadIdx.x; i < count_; i += blockDim.x) {
      levels_[i] = levels.first[u64{i} * levels.stride];
    }
    auto* errors = static_cast<Errors*>(workspace);
    if (threadIdx.x == 0) {
      errors->least = 0;
    }
    __syncthreads();
    if constexpr (is_floating<Sample> && sizeof(Sample) == 8) {
      const f64 span = at_most<f64>(top_ - first_, 0x1p1000);
      shrink_ = 1 / (span > 0x1p-1000 ? span : 0x1p-1000);
    }
    // The fewer the lines, the more lanes read the same one, and the fewer meet in a bank.
    pieces_ = is_straight(errors->least) ? 16 : at_most(count_, interpolation_pieces);
    constexpr i32 doubling = 1 << 23;
    const auto highest = bit_cast<i32>(distance(top_)) & 0x7FFFFFFF;
    lowest_ = at_most(bit_cast<i32>(level_distance(1)) & 0x7FFFFFFF, highest - doubling);
    pieces_per_bit_ =
        static_cast<u32>((u64{pieces_} << 32U) / static_cast<u64>(i64{highest} - lowest_ + 1));

    draw_lines(errors);
    __syncthreads();
    measure_errors(errors);
    __syncthreads();
    lower_lines(errors);
    __syncthreads();
  }

  /// A sample that is always within the range.
  [[nodiscard]] MEMBER Sample first() const { return first_; }

  /// The bin of a sample within the range, roughly, and with a fraction.
  [[nodiscard]] MEMBER f32 estimate(Sample x) const {
    const f32 from_first = distance(x);
    return lines_[piece_of(from_first)].at(from_first);
  }

  /// How many bins the range would have if all were as narrow as those around the sample.
  [[nodiscard]] MEMBER f32 density(Sample x) const {
    return lines_[piece_of(distance(x))].slope * distance(top_);
  }

  /// The bins of samples within the range. Their look-ups overlap.
  template <int size>
  [[nodiscard]] MEMBER Pack<u32, size> bins(const Pack<Sample, size>& samples) const {
    // The search runs on offsets in bytes, which spares each step a multiplication.
    constexpr u32 bytes = sizeof(Sample);
    Pack<u32, size> found;
    u32 codes = 0;
#pragma unroll
    for (int i = 0; i < size; ++i) {
      const f32 from_first = distance(samples.lane[i]);
      const Line line = lines_[piece_of(from_first)];
      found.lane[i] = truncated_or_zero(line.at(from_first)) * bytes;
      codes |= bit_cast<u32>(line.slope);
    }
    const auto take_step = [&](u32 step) {
#pragma unroll
      for (int i = 0; i < size; ++i) {
        const u32 candidate = at_most(found.lane[i] + step, (count_ - 1) * bytes);
        const Sample level =
            *reinterpret_cast<const Sample*>(reinterpret_cast<const u8*>(levels_) + candidate);
        found.lane[i] = level <= samples.lane[i] ? candidate : found.lane[i];
      }
    };
#pragma unroll 1
    for (u32 step = bytes << (codes & code_bits); step > bytes; step /= 2) {
      take_step(step);
    }
    take_step(bytes);
#pragma unroll
    for (u32& bin : found.lane) {
      bin /= bytes;
    }
    return found;
  }

private:
  /// These bits of a slope say how many steps the search takes before its last one.
  static constexpr u32 code_bits = 15;
  static constexpr f32 error_units = 256;

  struct alignas(8) Line {
    f32 slope;
    /// Until the line is lowered, this is the number of the level that it starts at.
    f32 intercept;

    [[nodiscard]] MEMBER f32 at(f32 from_first) const { return (slope * from_first) + intercept; }
  };

  /// How far a line lies above the levels' numbers, in `error_units` of a bin.
  struct Errors {
    i32 least;
    i32 negated_most;
  };

  template <class T>
  DEVICE T at_most(T value, T limit) {
    return value < limit ? value : limit;
  }

  /// It never falls as the sample rises, which is all that exactness needs.
  [[nodiscard]] MEMBER f32 distance(Sample x) const {
    if constexpr (!is_floating<Sample>) {
      return static_cast<f32>(static_cast<Offset>(x) - static_cast<Offset>(first_));
    } else if constexpr (sizeof(Sample) == 4) {
      return at_most<f32>(x - first_, 0x1p127F);
    } else {
      return static_cast<f32>(at_most<f64>(x - first_, 0x1p1000) * shrink_);
    }
  }

  [[nodiscard]] MEMBER f32 level_distance(u32 level) const {
    return distance(level < count_ ? levels_[level] : top_);
  }

  [[nodiscard]] MEMBER u32 piece_of(f32 from_first) const {
    const auto bits = bit_cast<i32>(from_first);
    const u32 above = static_cast<u32>(bits > lowest_ ? bits : lowest_) - static_cast<u32>(lowest_);
    return static_cast<u32>((u64{above} * pieces_per_bit_) >> 32U);
  }

  /// Whether a sample of the levels lies within a bin of one straight line. `strays` starts as 0.
  MEMBER bool is_straight(i32& strays) const {
    const u32 level = threadIdx.x * count_ / blockDim.x;
    const f32 error = (level_distance(level) / distance(top_) * static_cast<f32>(count_)) -
                      static_cast<f32>(level);
    if (error * error > 1) {
      strays = 1;
    }
    __syncthreads();
    const bool has_strays = strays != 0;
    __syncthreads();
    return !has_strays;
  }

  /// The last level that lies in a piece below this one, or level 0.
  [[nodiscard]] MEMBER u32 level_before(u32 piece) const {
    u32 low = 0;
    for (u32 high = count_ - 1; low < high;) {
      const u32 middle = (low + high + 1) / 2;
      const bool is_before = piece_of(distance(levels_[middle])) < piece;
      low = is_before ? middle : low;
      high = is_before ? high : middle - 1;
    }
    return low;
  }

  /// Each line starts at the level before its piece. Its slope comes from levels some way out on
  /// both sides, so that their own jitter tilts it less.
  MEMBER void draw_lines(Errors* errors) const {
    for (u32 piece = threadIdx.x; piece < pieces_; piece += blockDim.x) {
      const u32 start = level_before(piece);
      const u32 end = level_before(piece + 1) + 1;
      const u32 out = at_most((end - start) / 2, at_most(start, count_ - end));
      const f32 width = level_distance(end + out) - level_distance(start - out);
      const f32 exact = width > 0x1p-100F ? static_cast<f32>(end - start + (2 * out)) / width : 0;
      const auto slope = bit_cast<f32>(bit_cast<u32>(exact) & ~code_bits);
      const auto error =
          static_cast<i32>(error_units * ((slope * (level_distance(end) - level_distance(start))) -
                                          static_cast<f32>(end - start)));
      lines_[piece] = {slope, static_cast<f32>(start)};
      errors[piece] = {at_most(error, 0), at_most(-error, 0)};
    }
  }

  /// A thread takes neighbouring levels, which mostly share their piece. An odd number of them
  /// keeps the lanes in different banks.
  MEMBER void measure_errors(Errors* errors) const {
    const u32 share = ((count_ + blockDim.x - 1) / blockDim.x) | 1U;
    const u32 end = at_most((threadIdx.x + 1) * share, count_);
    for (u32 level = threadIdx.x * share; level < end;) {
      f32 from_first = level_distance(level);
      const u32 piece = piece_of(from_first);
      const Line line = lines_[piece];
      const f32 origin = level_distance(static_cast<u32>(line.intercept));
      f32 bins = static_cast<f32>(level) - line.intercept;
      f32 least = 0;
      f32 negated_most = 0;
      while (level < end && piece_of(from_first) == piece) {
        const f32 error = (line.slope * (from_first - origin)) - bins;
        least = at_most(least, error);
        negated_most = at_most(negated_most, -error);
        bins += 1;
        from_first = distance(levels_[at_most(++level, count_ - 1)]);
      }
      atomicMin(&errors[piece].least, static_cast<i32>(error_units * least));
      atomicMin(&errors[piece].negated_most, static_cast<i32>(error_units * negated_most));
    }
  }

  /// Moves each line down until it passes below all of its levels, also after rounding.
  MEMBER void lower_lines(const Errors* errors) const {
    for (u32 piece = threadIdx.x; piece < pieces_; piece += blockDim.x) {
      const Line line = lines_[piece];
      const auto count = static_cast<f32>(count_);
      const f32 origin = level_distance(static_cast<u32>(line.intercept));
      const f32 most = static_cast<f32>(-errors[piece].negated_most) / error_units;
      const f32 rounding = (1 / error_units) + (0x1p-21F * (count + most + (line.slope * origin)));
      // The code makes the line steeper, by up to 15 units in the slope's last place.
      const f32 above = most + rounding + (0x1p-19F * (count + most));
      const f32 below = rounding - (static_cast<f32>(errors[piece].least) / error_units);
      const u32 farthest = static_cast<u32>(at_most(above + below, count - 1)) + 1;
      u32 code = 0;
      while (farthest >> (code + 1) != 0) {
        ++code;
      }
      const auto slope = bit_cast<f32>(bit_cast<u32>(line.slope) | code);
      lines_[piece] = {slope, line.intercept - (slope * origin) - above};
    }
  }

  Line* lines_ = nullptr;
  Sample* levels_ = nullptr;
  u32 count_ = 0;
  Sample first_{};
  Sample top_{};
  f64 shrink_ = 1;
  u32 pieces_ = 0;
  i32 lowest_ = 0;
  u32 pieces_per_bit_ = 0;
};
