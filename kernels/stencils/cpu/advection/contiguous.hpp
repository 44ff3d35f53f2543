#pragma once

// Solves columns that are contiguous in memory. The recurrence needs vectors across columns, and
// memory gives vectors along them, so squares of `lanes` columns and levels are transposed.

#include "stencils/cpu/advection/columns.hpp"
#include "stencils/cpu/transpose.hpp"

/// Prefetches a vector of columns in the order of their addresses.
class ColumnPrefetcher {
public:
  MEMBER ColumnPrefetcher(const Grid& grid, const Column& first)
      : column_(first), levels_(grid.size(2)), stride_(grid.stride(lane_axis)) {}

  /// Fetches one line of each field, or as many as a vector has.
  MEMBER void advance() {
    for (Index lane = 0; lane < lanes && columns_left_ > 0; lane += line_lanes) {
      prefetch_level(column_, level_);
      level_ += line_lanes;
      if (level_ >= levels_) {
        level_ = 0;
        column_ = column_.moved(stride_);
        --columns_left_;
      }
    }
  }

  MEMBER void finish() {
    while (columns_left_ > 0) {
      advance();
    }
  }

private:
  Column column_;
  Index levels_;
  Index stride_;
  Index level_ = 0;
  Index columns_left_ = PREFETCH_LEVELS > 0 ? lanes : 0;
};

/// A vector of neighbouring columns, which have at least `lanes` levels.
class ContiguousColumns {
public:
  /// Lanes beyond `count` repeat the last column, and store the same results again.
  MEMBER ContiguousColumns(const StencilArguments& arguments, const Grid& grid, const Column& first,
                           Index count)
      : first_(first), buffer_(own_array<Entry>(arguments)), levels_(grid.size(2)),
        stride_(grid.stride(lane_axis)), last_(count - 1) {}

  /// Reading and eliminating take turns, so that the loads run while the divisions wait.
  MEMBER void eliminate(ColumnPrefetcher& ahead) const {
    Sweep<Lanes> sweep(first_, [this](const Real* from) { return gather(from); });
    // Adding minus zero changes no number, so the compiler leaves it out.
    const Lanes none = -Lanes{};
    const auto step = [&](Index k, Index above) {
      if (starts_line(Access<Lanes>{}, k * lanes)) {
        ahead.advance();
      }
      buffer_[k].row = sweep.step(
          {buffer_[above].wcon, none, buffer_[above].value, none, buffer_[k].tendency, none},
          above == k);
    };
    Index k = 0;
    for (Index square = 0; square < squares(); ++square) {
      const Index bottom = bottom_of(square);
      read_sums(&Entry::wcon, first_.wcon(bottom), first_.shifted_wcon(bottom), bottom);
      read_sums(&Entry::value, first_.stage(bottom), first_.position(bottom), bottom);
      read_sums(&Entry::tendency, first_.tendency(bottom), first_.result(bottom), bottom);
      for (; k < bottom + lanes - 1; ++k) {
        step(k, k + 1);
      }
    }
    step(k, k);
    ahead.finish();
  }

  MEMBER void substitute_and_store() const {
    Lanes solution{};
    Index k = levels_ - 1;
    for (Index square = squares() - 1; square >= 0; --square) {
      const Index bottom = bottom_of(square);
      for (; k >= bottom; --k) {
        buffer_[k].value = substitute(buffer_[k].row, solution);
      }
      write_results(bottom);
    }
  }

private:
  /// One level of the columns. The method needs its six inputs only as three sums of two.
  struct Entry {
    Lanes wcon;
    /// On the way down, the result takes its place.
    Lanes value;
    Lanes tendency;
    Eliminated<Lanes> row;
  };

  [[nodiscard]] MEMBER Index squares() const { return (levels_ + lanes - 1) / lanes; }
  /// The top square overlaps the one below it, so that nothing above the columns is touched.
  [[nodiscard]] MEMBER Index bottom_of(Index square) const {
    return lesser(square * lanes, levels_ - lanes);
  }
  [[nodiscard]] MEMBER Index foot(Index lane) const { return lesser(lane, last_) * stride_; }

  [[nodiscard]] MEMBER Lanes gather(const Real* from) const {
    Real numbers[lanes];
    for (Index lane = 0; lane < lanes; ++lane) {
      numbers[lane] = from[foot(lane)];
    }
    return load_vector<Lanes>(numbers);
  }

  MEMBER void read_sums(Lanes Entry::* sum, const Real* one, const Real* other,
                        Index bottom) const {
    Lanes square[lanes];
#pragma GCC unroll 16
    for (Index lane = 0; lane < lanes; ++lane) {
      square[lane] = load_vector<Lanes>(one + foot(lane)) + load_vector<Lanes>(other + foot(lane));
    }
    transpose(square);
#pragma GCC unroll 16
    for (Index level = 0; level < lanes; ++level) {
      buffer_[bottom + level].*sum = square[level];
    }
  }

  MEMBER void write_results(Index bottom) const {
    Lanes square[lanes];
#pragma GCC unroll 16
    for (Index level = 0; level < lanes; ++level) {
      square[level] = buffer_[bottom + level].value;
    }
    transpose(square);
#pragma GCC unroll 16
    for (Index lane = 0; lane < lanes; ++lane) {
      store_vector(first_.result(bottom) + foot(lane), square[lane]);
    }
  }

  Column first_;
  Entry* buffer_;
  Index levels_;
  Index stride_;
  Index last_;
};

/// Solves a row of columns. Here the prefetch distance counts vectors of columns.
DEVICE void solve_contiguous(const StencilArguments& arguments, const Grid& grid,
                             const Column& first, Index width) {
  const Index stride = grid.stride(lane_axis);
  for (Index n = 0; n < width; n += lanes) {
    ColumnPrefetcher ahead(grid, first.moved((n + (PREFETCH_LEVELS * lanes)) * stride));
    const ContiguousColumns columns(arguments, grid, first.moved(n * stride),
                                    lesser(lanes, width - n));
    columns.eliminate(ahead);
    columns.substitute_and_store();
  }
}
