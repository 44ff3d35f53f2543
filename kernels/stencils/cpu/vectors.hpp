#pragma once

// Loads, stores and loops along one row.
// Constants: VECTOR_SIZE, which is 0 to leave vectors to the compiler; LANE_AXIS, along which they
// lie; and STREAMING_STORES.

#include "common/cpu_vector.hpp"
#include "stencils/grid.hpp"

#include <cstdint>
#include <utility>

constexpr bool explicit_vectors = VECTOR_SIZE > 0;
constexpr Index lanes = explicit_vectors ? VECTOR_SIZE : 1;
using Lanes = Select<lanes == 1, Real, Vector<Real, lanes>>;

constexpr int lane_axis = LANE_AXIS;
constexpr bool streaming = STREAMING_STORES;
constexpr Index real_bytes = sizeof(Real);
constexpr Index line_lanes = 64 / real_bytes;

/// Moves a number or a vector to and from a row of a field, or of a buffer with `adjacent`.
template <class V, bool adjacent = lane_axis == inner_axis>
struct Access {
  using Value = V;
  static constexpr Index count = sizeof(V) / real_bytes;

  Index stride = 1;

  MEMBER V operator()(const Real* from) const {
    if constexpr (count == 1) {
      return *from;
    } else if constexpr (adjacent) {
      return load_vector<V>(from);
    } else {
      V vector{};
      for (Index lane = 0; lane < count; ++lane) {
        vector[lane] = from[lane * stride];
      }
      return vector;
    }
  }

  /// Use this for buffers, and for what is read again soon.
  MEMBER void keep(Real* to, const V& value) const {
    if constexpr (count == 1) {
      *to = value;
    } else if constexpr (adjacent) {
      store_vector(to, value);
    } else {
      keep_first(count, to, value);
    }
  }

  MEMBER void keep_first(Index first, Real* to, const V& value) const {
    for (Index lane = 0; lane < first; ++lane) {
      to[lane * stride] = load_vector<Real>(reinterpret_cast<const Real*>(&value) + lane);
    }
  }

  /// Use this for results. With streaming stores, a vector's address must be aligned.
  MEMBER void store(Real* to, const V& value) const {
    if constexpr (streaming && sizeof(V) >= 16) {
      constexpr auto part = lesser<Index>(count, widest_stream_bytes / sizeof(Real));
      for (Index lane = 0; lane < count; lane += part) {
        stream_vector(to + lane, load_vector<Vector<Real, part>>(
                                     reinterpret_cast<const Real*>(&value) + lane));
      }
    } else {
      keep(to, value);
    }
  }

  [[nodiscard]] MEMBER Access<V, true> buffer() const { return {}; }
};

template <class V>
DEVICE Access<V> access_to(const Grid& grid) {
  return {grid.stride(lane_axis)};
}

/// Returns the given lanes of `low` and `high`, whose lanes are numbered in that order.
template <int... lane>
DEVICE Lanes shuffled(Lanes low, Lanes high) {
#if VECTOR_SIZE <= 1
  return (lane + ...) == 0 ? low : high;
#elif defined(__clang__)
  return __builtin_shufflevector(low, high, lane...);
#else
  return __builtin_shuffle(low, high, decltype(low < high){lane...});
#endif
}

template <int distance, int... lane>
DEVICE Lanes shifted(Lanes low, Lanes high, std::integer_sequence<int, lane...> /*all*/) {
  return shuffled<(lane + distance)...>(low, high);
}

/// Returns the vector that starts `distance` lanes into `low`, and goes on in `high`.
template <int distance>
DEVICE Lanes shifted(Lanes low, Lanes high) {
  return shifted<distance>(low, high, std::make_integer_sequence<int, lanes>{});
}

DEVICE Lanes in_every_lane(Real value) {
  return Lanes{} + value;
}

DEVICE Real last_lane(const Lanes& vector) {
  return load_vector<Real>(reinterpret_cast<const Real*>(&vector) + lanes - 1);
}

/// Returns how much of a row is done in vectors. A line that got both streaming and plain stores
/// would go to memory twice.
DEVICE Index vector_part(Index count) {
  const Index unit = streaming && count > line_lanes ? greater(lanes, line_lanes) : lanes;
  return count / unit * unit;
}

/// Stores the vector at `x` of a row, whose first `whole` points are whole vectors.
DEVICE void store_at(Real* row, Index x, Index whole, Index width, Lanes value) {
  constexpr Access<Lanes, true> vector;
  if (__builtin_expect(static_cast<long>(x < whole), 1) != 0) {
    vector.store(row + x, value);
  } else {
    const Lanes copy = value;
    vector.keep_first(lesser(lanes, width - x), row + x, copy);
  }
}

/// Calls `visit(access, place)` over [0, count): with vectors, and then with single numbers.
template <class Visit>
DEVICE void for_row_in_order(const Grid& grid, Index count, Visit visit) {
  const Index whole = vector_part(count);
  for (Index place = 0; place < whole; place += lanes) {
    visit(access_to<Lanes>(grid), place);
  }
#pragma GCC unroll 1
  for (Index place = whole; place < count; ++place) {
    visit(access_to<Real>(grid), place);
  }
}

/// Does the same as for_row_in_order. Without explicit vectors it is one loop for the compiler to
/// vectorise.
template <class Visit>
DEVICE void for_row(const Grid& grid, Index count, Visit visit) {
  if constexpr (explicit_vectors) {
    for_row_in_order(grid, count, visit);
  } else {
#pragma omp simd
    for (Index place = 0; place < count; ++place) {
      visit(access_to<Real>(grid), place);
    }
  }
}

/// Compilers make no streaming stores, so their loop fills a small buffer that is then streamed.
template <class Compute>
DEVICE void stream_through_buffer(const Grid& grid, Real* row, Index count, Compute compute) {
  constexpr Index run = 4 * line_lanes;
  using Line = Vector<Real, line_lanes>;
  const auto misalignment =
      static_cast<Index>(reinterpret_cast<std::uintptr_t>(row) % 64 / sizeof(Real));
  for (Index first = 0; first < count;) {
    const bool is_head = first == 0 && misalignment != 0;
    const Index size = lesser(count - first, is_head ? line_lanes - misalignment : run);
    Real buffer[run];
    for_row(grid, size,
            [&](auto access, Index place) { buffer[place] = compute(access, first + place); });
    Index done = 0;
    for (; done + line_lanes <= size; done += line_lanes) {
      Access<Line, true>{}.store(row + first + done, load_vector<Line>(buffer + done));
    }
    __builtin_memcpy(row + first + done, buffer + done, (size - done) * sizeof(Real));
    first += size;
  }
}

/// Without this, the plain stores of a row's tail would hold up the next row's streaming ones.
DEVICE void prefetch_tail(Real* row, Index count) {
  if (streaming && vector_part(count) < count) {
    __builtin_prefetch(row + count - 1, 1);
  }
}

/// Stores `compute(access, place)` over a row of results.
template <class Compute>
DEVICE void write_row(const Grid& grid, Real* row, Index count, Compute compute) {
  if constexpr (streaming && !explicit_vectors) {
    stream_through_buffer(grid, row, count, compute);
  } else {
    prefetch_tail(row, count);
    for_row(grid, count, [&](auto access, Index place) {
      access.store(row + (place * access.stride), compute(access, place));
    });
  }
}

/// Does the same as write_row, but computes the tail in vectors too, which matters for short rows.
/// The last vector reaches beyond the row, so `compute` must store nothing itself.
template <class Compute>
DEVICE void write_row_in_vectors(const Grid& grid, Real* row, Index count, Compute compute) {
  if constexpr (lanes > 1 && lane_axis == inner_axis) {
    prefetch_tail(row, count);
    const Index whole = vector_part(count);
    for (Index place = 0; place < whole; place += lanes) {
      Access<Lanes>{}.store(row + place, compute(Access<Lanes>{}, place));
    }
#pragma GCC unroll 1
    for (Index place = whole; place < count; place += lanes) {
      store_at(row, place, whole, count, compute(Access<Lanes>{}, place));
    }
  } else {
    write_row(grid, row, count, compute);
  }
}

/// Defines the entry point, which runs the body that follows on every thread.
#define STENCIL_KERNEL                                                                             \
  __attribute__((flatten)) static void run_thread(const StencilArguments& arguments,               \
                                                  const Grid grid);                                \
  KERNEL void stencil_kernel(const StencilArguments* arguments) {                                  \
    _Pragma("omp parallel") {                                                                      \
      run_thread(*arguments, Grid(*arguments));                                                    \
      if (streaming) {                                                                             \
        finish_streaming();                                                                        \
      }                                                                                            \
    }                                                                                              \
  }                                                                                                \
  static void run_thread(const StencilArguments& arguments, const Grid grid)
