#include "analyze/plot/chart.hpp"

#include "analyze/meaning.hpp"
#include "analyze/plot/axes.hpp"
#include "analyze/plot/curves.hpp"
#include "analyze/plot/labels.hpp"
#include "analyze/plot/peaks.hpp"
#include "analyze/plot/roles.hpp"
#include "analyze/plot/scale.hpp"
#include "base/console.hpp"
#include "gbench/errors.hpp"
#include "results/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

void keep_drawn_rows(Frame& frame, const Arrangement& how) {
  if (const Rows ok = ok_rows(frame); ok.size() < frame.size) {
    frame.keep(ok);
  }
  if (how.pools()) {
    return;
  }
  if (const Rows sweep = longest_sweep(frame); sweep.size() < frame.size) {
    console::note(fmt::format("{} rows of other benchmarks are left out; --filter chooses",
                              frame.size - sweep.size()));
    frame.keep(sweep);
  }
}

/// Returns the y of every point and reference.
std::vector<double> heights_of(const Chart& chart) {
  std::vector<double> heights;
  for (const Curve& curve : chart.curves) {
    std::ranges::transform(curve.points, std::back_inserter(heights), &Curve::Point::second);
  }
  std::ranges::transform(chart.references, std::back_inserter(heights), &Reference::value);
  return heights;
}

/// Times get a logarithmic axis without being asked for, if they span a wide range.
bool suits_logarithmic_axis(const Chart& chart, const Frame& frame, const Series& values,
                            const ChartRequest& request) {
  if (chart.bars || values.column().unit != Unit::seconds || request.relative_to ||
      request.limits) {
    return false;
  }
  // On a linear axis, the latencies of the inner caches could not be told apart.
  const double widest_linear = frame[column::cache_level].has(0) ? 10 : 100;
  const auto [least, most] = std::ranges::minmax(heights_of(chart));
  return least > 0 && most > widest_linear * least;
}

Axis y_axis(const Chart& chart, const ChartRequest& request, bool logarithmic) {
  if (request.limits) {
    const double factor = request.relative_to ? 100 : 1;
    return (logarithmic ? fixed_logarithmic_axis : fixed_axis)(factor * request.limits->first,
                                                               factor * request.limits->second);
  }
  std::vector<double> heights = heights_of(chart);
  for (const Curve& curve : chart.curves) {
    for (const ErrorBar& bar : curve.error_bars) {
      heights.insert(heights.end(), {bar.low, bar.high});
    }
  }
  std::erase_if(heights, [&](double height) { return logarithmic && height <= 0; });
  const auto [least, most] = std::ranges::minmax(heights);
  if (!chart.bars) {
    return value_axis(least, most, logarithmic);
  }
  // The shortest bar needs some length, and the longest needs room for its number.
  return logarithmic ? value_axis(least / 1.5, most * 1.5, true)
                     : value_axis(least, 1.08 * most, false);
}

/// Cuts the error bars at the ends of the y axis, and removes those that lie outside it.
void clip_error_bars(Chart& chart) {
  for (Curve& curve : chart.curves) {
    for (ErrorBar& bar : curve.error_bars) {
      bar = {bar.x, std::max(bar.low, chart.y.low), std::min(bar.high, chart.y.high)};
    }
    std::erase_if(curve.error_bars, [](const ErrorBar& bar) { return bar.low >= bar.high; });
  }
}

} // namespace

double Axis::share_of(double value) const {
  return logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

Chart make_chart(Frame frame, const Glossary& glossary, const ChartRequest& request) {
  const Arrangement& how = request.arrangement;
  keep_drawn_rows(frame, how);
  unify_bandwidth_units(frame);
  const Series& values = plotted_column(frame, glossary, how);
  if (frame.size == 0) {
    throw Error("there is nothing to plot: no row is left that has a result");
  }
  const Roles roles = find_roles(frame, glossary, how, request.uniform);
  Chart chart{.references = request.references, .bars = roles.along == nullptr};
  if (chart.bars && request.uniform) {
    throw UsageError("--uniform: nothing is swept, so there is no x axis to space");
  }
  const Scale scale = scale_of(frame, values, request);
  add_curves(chart, frame, roles, values, request, scale.factor);
  if (chart.bars) {
    sort_bars(chart, values.column().unit);
  } else {
    chart.x.label = x_label(frame, glossary, *roles.along);
  }
  const bool is_thinned = thin_dense_curves(chart);
  if (!unit_column_of(values.name()).empty() && how.aggregation <= Aggregation::max) {
    std::ranges::copy(peaks_of(frame, values), std::back_inserter(chart.references));
  }
  for (Reference& reference : chart.references) {
    reference.value *= scale.factor;
  }
  chart.y = y_axis(chart, request,
                   request.log_y.value_or(suits_logarithmic_axis(chart, frame, values, request)));
  clip_error_bars(chart);
  chart.y.label = y_label(values, how.aggregation, scale.unit);
  name_chart(chart, frame, glossary);
  explain_series(chart, roles, how, is_thinned);
  return chart;
}

std::string bar_label(double value) {
  return std::abs(value) >= 1000 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

BarShape shape_of(const Curve& bar, const Axis& axis) {
  const double value = bar.points.front().second;
  return {axis.logarithmic ? axis.low : 0, value,
          bar.error_bars.empty() ? value : std::max(value, bar.error_bars.front().high)};
}

} // namespace gbench::analyze
