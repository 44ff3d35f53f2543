#include "analyze/plot/scale.hpp"

#include "analyze/meaning.hpp"
#include "results/layout.hpp"

#include <fmt/core.h>

namespace gbench::analyze {
namespace {

Scale rate_scale(const Frame& frame, const Series& values, bool may_convert) {
  const std::string own = unit_of(frame, values.column());
  if (may_convert && own == megabytes_per_second.name) {
    return {std::string(gigabytes_per_second.name),
            megabytes_per_second.size / gigabytes_per_second.size};
  }
  const Rate most{aggregate(numbers_of(values, frame.all_rows()), Aggregation::max), own};
  const Rate one = may_convert && reaches_trillions(most) ? in_trillions({1, own}) : Rate{1, own};
  return {one.unit, one.number};
}

} // namespace

Scale scale_of(const Frame& frame, const Series& values, const ChartRequest& request) {
  const bool may_convert = !request.limits && request.references.empty();
  const Unit unit =
      request.arrangement.aggregation == Aggregation::count ? Unit::none : values.column().unit;
  if (request.relative_to) {
    return {fmt::format("% of {:.10g}", *request.relative_to), 100 / *request.relative_to};
  }
  if (unit == Unit::rate) {
    return rate_scale(frame, values, may_convert && request.arrangement.selection.empty());
  }
  if (unit == Unit::seconds) {
    const double least = aggregate(numbers_of(values, frame.all_rows()), Aggregation::min);
    if (!may_convert || least >= 1) {
      return {"s"};
    }
    if (least < 1e-7) {
      return {"ns", 1e9};
    }
    return least < 1e-3 ? Scale{"µs", 1e6} : Scale{"ms", 1e3};
  }
  if (unit == Unit::percent || (unit == Unit::fraction && may_convert)) {
    return {"%", unit == Unit::percent ? 1.0 : 100.0};
  }
  if (request.arrangement.aggregation == Aggregation::count) {
    return {};
  }
  return {unit == Unit::bytes ? "bytes" : values.column().unit_name};
}

} // namespace gbench::analyze
