#pragma once

// The arithmetic of vertical advection, for numbers and for vectors. Constant: COMPONENTS.
//
// Thomas' algorithm solves for x - position, which is what the result is made of. That takes
// position into the right-hand side beside stage, and the way down needs no input at all.

#include "stencils/grid.hpp"

constexpr int components = COMPONENTS;
constexpr Real inverse_time_step = static_cast<Real>(0.15);

/// A row once the one below is eliminated: solution + upper * (solution above) = right.
template <class V>
struct alignas(sizeof(V) <= 8 ? 2 * sizeof(V) : alignof(V)) Eliminated {
  V upper;
  V right;
};

/// What one step up reads, unprocessed, so that nothing waits for the loads until they are used.
template <class V>
struct Level {
  V wcon_above;
  V shifted_wcon_above;
  V stage_above;
  V position_above;
  V tendency;
  V stage_tendency;
};

/// One component's fields, seen from the foot of a column.
class Column {
public:
  MEMBER Column(const StencilArguments& arguments, const Grid& grid, int component, Index foot)
      : fields_(arguments.components[component]), wcon_(arguments.wcon), foot_(foot),
        step_(grid.stride(2)), shift_(component < 2 ? grid.stride(component) : 0) {}

  [[nodiscard]] MEMBER Column moved(Index offset) const {
    Column other = *this;
    other.foot_ += offset;
    return other;
  }

  [[nodiscard]] MEMBER Column raised(Index levels) const { return moved(levels * step_); }
  [[nodiscard]] MEMBER Index foot() const { return foot_; }

  [[nodiscard]] MEMBER const Real* wcon(Index k) const { return at(wcon_, k); }
  [[nodiscard]] MEMBER const Real* shifted_wcon(Index k) const { return wcon(k) + shift_; }
  [[nodiscard]] MEMBER const Real* stage(Index k) const { return at(fields_.stage, k); }
  [[nodiscard]] MEMBER const Real* position(Index k) const { return at(fields_.position, k); }
  [[nodiscard]] MEMBER const Real* tendency(Index k) const { return at(fields_.tendency, k); }
  [[nodiscard]] MEMBER Real* result(Index k) const { return at(fields_.stage_tendency, k); }
  [[nodiscard]] MEMBER Real* upper(Index k) const { return at(fields_.upper, k); }
  [[nodiscard]] MEMBER Real* right(Index k) const { return at(fields_.right, k); }

  /// `load` takes a pointer to const only where the kernel never writes the field. `above` is
  /// k + 1, or k at the top.
  template <class Load>
  [[nodiscard]] MEMBER auto read(Index k, Index above, Load load) const {
    return Level<decltype(load(stage(k)))>{load(wcon(above)),  load(shifted_wcon(above)),
                                           load(stage(above)), load(position(above)),
                                           load(tendency(k)),  load(result(k))};
  }

private:
  [[nodiscard]] MEMBER Real* at(void* field, Index k) const {
    return static_cast<Real*>(field) + (foot_ + (k * step_));
  }

  ComponentFields fields_;
  void* wcon_;
  Index foot_;
  Index step_;
  Index shift_;
};

/// What the way up carries from level to level.
template <class V>
class Sweep {
public:
  Sweep() = default;

  /// Starts at the foot of the column.
  template <class Load>
  MEMBER Sweep(const Column& column, Load load) : value_(value_at(column, 0, load)) {}

  /// Starts at level k > 0, from memory alone.
  template <class Load>
  MEMBER Sweep(const Column& column, Index k, Eliminated<V> below, Load load)
      : row_(below), velocity_(velocity(load(column.wcon(k)), load(column.shifted_wcon(k)))),
        value_(value_at(column, k, load)),
        transport_(velocity_ * (value_ - value_at(column, k - 1, load))) {}

  /// Starts at any level k, as if the solution below it were 0.
  template <class Load>
  MEMBER Sweep(const Column& column, Index k, Load load)
      : velocity_(k == 0 ? V{} : velocity(load(column.wcon(k)), load(column.shifted_wcon(k)))),
        value_(value_at(column, k, load)),
        transport_(velocity_ * (value_ - value_at(column, k == 0 ? 0 : k - 1, load))) {}

  MEMBER Eliminated<V> step(const Level<V>& level, bool at_top) {
    V unused{};
    return step(level, at_top, unused);
  }

  /// `coupling` is what the row's right side gains for each unit of that solution. It starts as 1.
  MEMBER Eliminated<V> step(const Level<V>& level, bool at_top, V& coupling) {
    const V velocity_above = at_top ? V{} : velocity(level.wcon_above, level.shifted_wcon_above);
    const V value_above = level.stage_above + level.position_above;
    const V transport_above = velocity_above * (value_above - value_);
    const V right = (level.tendency + level.stage_tendency) - (transport_ + transport_above);
    const V diagonal = inverse_time_step + velocity_ - velocity_above;
    const V pivot = reciprocal(diagonal + (velocity_ * row_.upper));
    row_ = {velocity_above * pivot, (right + (velocity_ * row_.right)) * pivot};
    coupling *= velocity_ * pivot;
    velocity_ = velocity_above;
    value_ = value_above;
    transport_ = transport_above;
    return row_;
  }

private:
  DEVICE V velocity(V wcon, V shifted_wcon) { return Real{0.125} * (wcon + shifted_wcon); }

  template <class Load>
  DEVICE V value_at(const Column& column, Index k, Load load) {
    return load(column.stage(k)) + load(column.position(k));
  }

  Eliminated<V> row_{};
  V velocity_{};
  /// Stage plus position.
  V value_{};
  /// The velocity times the rise of the value from the level below.
  V transport_{};
};

/// Takes one step down, and makes `solution`, which starts as 0, this level's solution. Gives the
/// level's result.
template <class V>
DEVICE V substitute(const Eliminated<V>& row, V& solution) {
  solution = row.right - (row.upper * solution);
  return inverse_time_step * solution;
}
