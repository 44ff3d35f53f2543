#pragma once

#include "gbench/point.hpp"
#include "sweep/range.hpp"

#include <string>
#include <vector>

namespace gbench {

/// An option as it was typed: its own name, and a word for each slot.
struct Setting {
  std::string name;
  Names words;
};

using Settings = std::vector<Setting>;

const Setting* find_setting(const Settings& settings, const Parameter& parameter);

/// The product of the ranges in some settings. The last one typed varies fastest.
class Sweep {
public:
  /// Parameters without a setting take their fallback; other settings only lend their named
  /// ranges. Throws UsageError.
  Sweep(const Parameters& parameters, const Settings& settings);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] Point point(std::uint64_t index) const;

  /// Returns the points that differ from this one only along the option's range, itself among them.
  [[nodiscard]] std::vector<std::uint64_t> along(const Parameter& parameter,
                                                 std::uint64_t index) const;

  /// Returns the swept options of a point, as they would be typed.
  [[nodiscard]] std::string describe(std::uint64_t index) const;

private:
  struct Slot {
    Range range;
    std::size_t axis;
  };
  struct Binding {
    const Parameter* parameter;
    std::vector<Slot> slots;
  };
  struct Axis {
    std::string name;
    std::uint64_t size;
  };

  void bind(const Parameter& parameter, const Names& words, const Settings& settings);
  std::size_t axis_for(const std::string& name, std::uint64_t size);

  std::vector<Binding> bindings_;
  std::vector<Axis> axes_;
  std::uint64_t size_ = 1;
};

/// Throws UsageError beyond the limit.
void check_sweep_size(double points);

/// Throws InvalidPoint for a number outside its parameter's bounds.
void check_bounds(const Point& point);

} // namespace gbench
