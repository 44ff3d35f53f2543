#include "run/tuning_space.hpp"

#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench {
namespace {

/// The result is unset where the cases differ, as STREAM's kernels may, or where the option has no
/// part.
Value common_choice(const Plan& plan, const Parameter& parameter) {
  const Value& first = plan.cases.front().point.value(parameter);
  const auto agrees = [&](const PlannedCase& one) { return one.point.value(parameter) == first; };
  return std::ranges::all_of(plan.cases, agrees) ? first : Value{};
}

} // namespace

Parameters searched_options(const Benchmark& benchmark, const Settings& settings) {
  Parameters searched = benchmark.parameters;
  std::erase_if(searched, [&](const Parameter* parameter) {
    return parameter->tries.empty() || find_setting(settings, *parameter) != nullptr;
  });
  return searched;
}

TuningSpace::TuningSpace(const Job& job, Point typed, const Plan& defaults)
    : job_(job), typed_(std::move(typed)) {
  for (const Parameter* parameter : searched_options(job.benchmark(), job.settings())) {
    const Value chosen = common_choice(defaults, *parameter);
    if (!is_set(chosen) &&
        std::ranges::count(defaults.idle_options, parameter, &IdleOption::option) > 0) {
      continue;
    }
    const auto* tuple = std::get_if<Tuple>(&chosen);
    if (parameter->arity == 1) {
      add(*parameter, 0, chosen);
    }
    for (std::size_t slot = 0; tuple != nullptr && slot < tuple->size(); ++slot) {
      add(*parameter, slot, (*tuple)[slot]);
    }
  }
}

void TuningSpace::add(const Parameter& parameter, std::size_t slot, const Value& chosen) {
  const Range range(parameter, read_range_text(parameter, parameter.tries.at(slot)));
  std::vector<Value> values;
  values.reserve(range.size() + 1);
  for (std::uint64_t index = 0; index < range.size(); ++index) {
    values.push_back(range.at(index));
  }
  auto place = std::ranges::find(values, chosen);
  if (place == values.end()) {
    const auto is_beyond = [&](const Value& value) {
      return !(to_number(value) < to_number(chosen));
    };
    place = values.insert(std::ranges::find_if(values, is_beyond), chosen);
  }
  start_.push_back(static_cast<std::size_t>(place - values.begin()));
  dimensions_.push_back({&parameter, std::move(values)});
}

Position TuningSpace::sizes() const {
  Position sizes;
  for (const Dimension& dimension : dimensions_) {
    sizes.push_back(dimension.values.size());
  }
  return sizes;
}

Point TuningSpace::point_at(const Position& position, bool changes_only) const {
  Point point = typed_;
  for (std::size_t first = 0; first < dimensions_.size();) {
    const Parameter& parameter = *dimensions_[first].parameter;
    const Value& value = dimensions_[first].values[position[first]];
    Tuple tuple;
    bool changed = false;
    for (const std::size_t end = first + static_cast<std::size_t>(parameter.arity); first < end;
         ++first) {
      changed = changed || position[first] != start_[first];
      if (parameter.arity > 1) {
        tuple.push_back(std::get<std::int64_t>(dimensions_[first].values[position[first]]));
      }
    }
    if (changed || !changes_only) {
      point.set(parameter, parameter.arity > 1 ? tuple : value);
    }
  }
  return point;
}

std::optional<TuningSpace::Candidate> TuningSpace::at(const Position& position) const {
  // One option changes while the others keep their values. Where that is refused, as a vector size
  // is for a scalar loop, the others are chosen anew.
  for (const bool changes_only : {position == start_, true}) {
    try {
      const Point point = point_at(position, changes_only);
      return Candidate{point, job_.check(point)};
    } catch (const InvalidPoint&) {
      continue;
    }
  }
  return std::nullopt;
}

} // namespace gbench
