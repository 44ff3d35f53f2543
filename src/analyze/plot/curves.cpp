#include "analyze/plot/curves.hpp"

#include "analyze/plot/axes.hpp"
#include "analyze/plot/labels.hpp"
#include "base/console.hpp"
#include "gbench/errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace gbench::analyze {
namespace {

constexpr std::size_t max_curves = 200;
/// A strip is about as wide as a curve's line.
constexpr std::size_t strips = 400;

/// Adds the point that the rows were aggregated into. An average of different values gets an error
/// bar.
void add_point(Curve& curve, Curve::Point point, const Series& values, const Rows& rows,
               Aggregation how, double factor) {
  const double x = point.first;
  const double y = factor * point.second;
  if (!std::isfinite(x) || !std::isfinite(y)) {
    return;
  }
  curve.points.emplace_back(x, y);
  std::vector<double> numbers = numbers_of(values, rows);
  std::erase_if(numbers, [&](double number) { return !std::isfinite(factor * number); });
  if (numbers.size() > 1 && (how == Aggregation::median || how == Aggregation::mean)) {
    if (const auto [low, high] = std::ranges::minmax(numbers); low < high) {
      curve.error_bars.push_back({x, factor * low, factor * high});
    }
  }
}

Axis x_axis(const std::vector<Value>& places, bool is_even) {
  if (is_even) {
    return even_axis(places);
  }
  std::vector<double> numbers;
  std::ranges::transform(places, std::back_inserter(numbers), to_number);
  std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
  return sweep_axis(numbers);
}

/// Removes the points that a logarithmic y axis cannot show, and says how many there were.
void drop_points_not_above_zero(Chart& chart) {
  std::size_t dropped = 0;
  for (Curve& curve : chart.curves) {
    dropped += std::erase_if(curve.points, [](const auto& point) { return point.second <= 0; });
    std::erase_if(curve.error_bars, [&](const ErrorBar& bar) {
      return !std::ranges::binary_search(curve.points, bar.x, {}, &Curve::Point::first);
    });
  }
  std::erase_if(chart.curves, [](const Curve& curve) { return curve.points.empty(); });
  if (chart.curves.empty()) {
    throw Error("there is nothing to plot: --log-y needs values above zero");
  }
  if (dropped > 0) {
    console::note(
        fmt::format("--log-y leaves out the points that are not above zero: {}", dropped));
  }
}

/// Calls `visit` with the items of each strip. The items must be sorted by `x_of`.
template <class Item, class Projection, class Visitor>
void for_each_strip(const std::vector<Item>& items, const Axis& axis, Projection x_of,
                    const Visitor& visit) {
  const auto strip_of = [&](const Item& item) {
    return std::floor(static_cast<double>(strips) * axis.share_of(item.*x_of));
  };
  for (auto first = items.begin(); first != items.end();) {
    const auto end =
        std::find_if(first + 1, items.end(), [&, strip = strip_of(*first)](const Item& item) {
          return strip_of(item) != strip;
        });
    visit(std::span(first, end));
    first = end;
  }
}

void thin_curve(Curve& curve, const Axis& axis) {
  std::set<Curve::Point> kept{curve.points.front(), curve.points.back()};
  for_each_strip(curve.points, axis, &Curve::Point::first, [&](auto points) {
    const auto [lowest, highest] = std::ranges::minmax(points, {}, &Curve::Point::second);
    kept.insert({lowest, highest});
  });
  curve.points.assign(kept.begin(), kept.end());
  std::vector<ErrorBar> merged;
  for_each_strip(curve.error_bars, axis, &ErrorBar::x, [&](auto bars) {
    merged.push_back({bars.front().x, std::ranges::min(bars, {}, &ErrorBar::low).low,
                      std::ranges::max(bars, {}, &ErrorBar::high).high});
  });
  curve.error_bars = std::move(merged);
}

} // namespace

void add_curves(Chart& chart, const Frame& frame, const Roles& roles, const Series& values,
                const ChartRequest& request, double factor) {
  const Arrangement& how = request.arrangement;
  const Series nothing;
  const Series& along = roles.along != nullptr ? *roles.along : nothing;
  Rows rows = frame.all_rows();
  std::erase_if(rows, [&](RowIndex row) { return !chart.bars && !along.has(row); });
  const std::vector<Value> places = along.distinct(rows);
  const bool even = request.uniform || !along.column().numeric;
  std::vector<Rows> curves = group_rows(rows, roles.apart);
  if (curves.size() > max_curves) {
    throw UsageError("{} lines are too many for a plot; use --filter, or fewer groups",
                     curves.size());
  }
  if (how.groups.empty()) {
    std::ranges::sort(curves, {}, [](const Rows& curve) { return curve.front(); });
  }
  const auto x_of = [&](RowIndex row) {
    const Value place = along.at(row);
    return even ? static_cast<double>(std::ranges::lower_bound(places, place, precedes) -
                                      places.begin())
                : to_number(place);
  };
  for (const Rows& curve_rows : curves) {
    const std::string label = label_of(roles.apart, curve_rows.front(), how.pools());
    Curve curve{label.empty() && chart.bars ? frame[column::name].text(0) : label};
    const std::vector<Rows> points = group_rows(curve_rows, {&along});
    const Series heights = aggregate(values, points, how.aggregation);
    for (RowIndex point = 0; point < points.size(); ++point) {
      add_point(curve, {x_of(points[point].front()), heights.number(point)}, values, points[point],
                how.aggregation, factor);
    }
    if (!curve.points.empty()) {
      chart.curves.push_back(std::move(curve));
    }
  }
  if (chart.curves.empty()) {
    throw Error("there is nothing to plot: no row has a {} of {}", name_of(how.aggregation),
                values.name());
  }
  if (request.log_y.value_or(false)) {
    drop_points_not_above_zero(chart);
  }
  if (!chart.bars) {
    chart.x = x_axis(places, even);
  }
}

void sort_bars(Chart& chart, Unit unit) {
  std::ranges::stable_sort(chart.curves, {}, [&](const Curve& bar) {
    return (unit == Unit::seconds ? 1 : -1) * bar.points.front().second;
  });
}

bool thin_dense_curves(Chart& chart) {
  bool has_thinned = false;
  for (Curve& curve : chart.curves) {
    if (curve.points.size() > 5 * strips) {
      thin_curve(curve, chart.x);
      has_thinned = true;
    }
  }
  return has_thinned;
}

} // namespace gbench::analyze
