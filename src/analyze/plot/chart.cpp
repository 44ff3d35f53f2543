#include "analyze/plot/chart.hpp"

#include "analyze/meaning.hpp"
#include "analyze/plot/axes.hpp"
#include "base/console.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

/// Beyond this, tuning options are aggregated and get no lines of their own.
constexpr std::size_t readable_curves = 16;
constexpr std::size_t readable_bars = 48;
constexpr std::size_t max_curves = 200;

/// What runs along x, what tells the curves apart, and what varies besides.
struct Roles {
  const Series* along = nullptr;
  Keys apart{};
  Keys pooled{};
};

Keys joined(Keys first, const Keys& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

const Series* most_varied(const Keys& candidates) {
  const Series* best = nullptr;
  for (const Series* series : candidates) {
    const auto count = [](const Series* one) {
      return std::ranges::count_if(one->levels(), is_set);
    };
    const bool is_full = std::ranges::all_of(series->levels(), is_set);
    if (series->column().numeric && is_full && series->name() != column::device &&
        count(series) > (best == nullptr ? 1 : count(best))) {
      best = series;
    }
  }
  return best;
}

Roles find_roles(const Frame& frame, const Glossary& glossary, const Arrangement& arrangement) {
  const std::string family_name = frame[family].text(0);
  const Keys names{&frame[column::name], &frame[column::metric]};
  const Keys all = joined(joined(names, problem_keys(frame, glossary, family_name)),
                          setup_keys(frame, glossary, family_name));
  const auto needed_beside = [&](const Keys& keys) {
    return telling_apart(group_rows(frame.all_rows(), keys), all);
  };
  if (Keys keys = group_keys(frame, arrangement); !keys.empty()) {
    return {keys.back(), {keys.begin(), keys.end() - 1}, needed_beside(keys)};
  }
  const Keys swept = needed_beside({});
  Roles roles{most_varied(swept)};
  Keys problems = swept;
  std::erase_if(problems, [](const Series* key) { return key->column().kind != Kind::problem; });
  if (const Series* size = most_varied(problems); size != nullptr && size->levels().size() > 2) {
    roles.along = size;
  }
  roles.apart = roles.along != nullptr ? needed_beside({roles.along}) : swept;
  if (names.front()->varies(frame.all_rows()) &&
      std::ranges::count(roles.apart, names.front()) == 0) {
    roles.apart.insert(roles.apart.begin(), names.front());
  }
  if (group_rows(frame.all_rows(), roles.apart).size() >
      (roles.along != nullptr ? readable_curves : readable_bars)) {
    const auto pooled = std::ranges::stable_partition(roles.apart, [&](const Series* key) {
      const Kind kind = glossary.in_family(family_name, key->column()).kind;
      return kind == Kind::label || kind == Kind::problem;
    });
    roles.pooled = {pooled.begin(), pooled.end()};
    roles.apart.erase(pooled.begin(), pooled.end());
  }
  return roles;
}

/// A file of several benchmarks has no one x axis, so its longest sweep is drawn: of rates, if any.
Rows longest_sweep(const Frame& frame) {
  Rows longest = frame.all_rows();
  std::pair<bool, std::size_t> most{false, 2};
  for (const Series& series : frame.columns) {
    if (series.column().kind == Kind::problem && series.column().numeric) {
      Rows rows = frame.all_rows();
      std::erase_if(rows, [&](RowIndex row) { return !series.has(row); });
      const std::pair merit{frame[column::bandwidth].has_any(rows), series.distinct(rows).size()};
      if (merit.second > 2 && merit > most) {
        most = merit;
        longest = std::move(rows);
      }
    }
  }
  return longest;
}

const Series& plotted_column(const Frame& frame, const Arrangement& arrangement) {
  if (arrangement.selection.empty()) {
    const Series& rate = frame[column::bandwidth];
    const bool all_move_data = numbers_of(rate, frame.all_rows()).size() == frame.size;
    return all_move_data ? rate : frame.require(column::time);
  }
  const Series& series = frame.require(arrangement.selection.front());
  if (series.holds<std::string>() && arrangement.aggregation != Aggregation::count) {
    throw UsageError("--select {}: it holds text, and a plot needs numbers", series.name());
  }
  return series;
}

struct Scale {
  std::string unit;
  double factor = 1;
};

/// Where the user gives numbers, the axis keeps the unit that they are in.
Scale scale_of(const Frame& frame, const Series& values, const ChartRequest& request) {
  const bool is_free = !request.limits && request.references.empty();
  const Unit unit =
      request.arrangement.aggregation == Aggregation::count ? Unit::none : values.column().unit;
  if (request.relative_to) {
    return {fmt::format("% of {:.10g}", *request.relative_to), 100 / *request.relative_to};
  }
  if (unit == Unit::rate) {
    const std::string own = bandwidth_unit(frame);
    const bool converts = is_free && request.arrangement.selection.empty() && own == "MB/s";
    return converts ? Scale{"GB/s", 1e-3} : Scale{own};
  }
  if (unit == Unit::seconds) {
    const double least = aggregate(numbers_of(values, frame.all_rows()), Aggregation::min);
    if (!is_free || least >= 1) {
      return {"s"};
    }
    return least < 1e-3 ? Scale{"µs", 1e6} : Scale{"ms", 1e3};
  }
  if (unit == Unit::percent || (unit == Unit::fraction && is_free)) {
    return {"%", unit == Unit::percent ? 1.0 : 100.0};
  }
  return {unit == Unit::bytes ? "bytes" : ""};
}

/// A row's share of the peak gives the peak itself, in any tool's file.
std::vector<Reference> peaks_of(const Frame& frame) {
  const Series& share = frame[column::percent_of_peak];
  const Series& device = frame[column::device_name];
  Rows rows = frame.all_rows();
  std::erase_if(rows, [&](RowIndex row) { return !(share.number(row) > 0); });
  std::vector<Reference> peaks;
  for (const Rows& group : group_rows(rows, {&device})) {
    peaks.push_back({device.levels().size() > 1 ? device.text(group[0]) + " peak" : "memory peak",
                     100 * frame[column::bandwidth].number(group[0]) / share.number(group[0])});
  }
  return peaks;
}

/// Of several implementations, only the words in which their paths differ.
std::string short_path(const Series& paths, RowIndex row) {
  Names words = split(paths.text(row), ' ');
  const Names own = words;
  for (std::size_t index = own.size(); index-- > 0;) {
    const auto shares_word = [&](const Value& level) {
      const Names other = split(to_text(level), ' ');
      return index < other.size() && other[index] == own[index];
    };
    if (std::ranges::all_of(paths.levels(), shares_word)) {
      words.erase(words.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }
  return join(words, " ");
}

/// Grouped by hand, labels are sbench's, for the sake of --label-regex.
std::string label_of(const Keys& keys, RowIndex row, bool typed) {
  Names parts;
  for (const Series* key : keys) {
    const bool speaks = typed ? keys.size() == 1 : key->column().kind == Kind::label;
    if (key->has(row)) {
      parts.push_back(
          (speaks ? "" : key->name() + "=") +
          (key->name() == column::benchmark && !typed ? short_path(*key, row) : key->text(row)));
    }
  }
  return join(parts, ", ");
}

std::string names_of(const Keys& keys, std::string_view separator) {
  Names names;
  std::ranges::transform(keys, std::back_inserter(names), &Series::name);
  return join(names, separator);
}

std::string x_label(const Frame& frame, const Series& along) {
  static const std::map<std::string, std::string> units{
      {"array-size", "elements"}, {"duration-us", "µs"}, {"timer", "µs"}};
  Keys equal{&along};
  for (const Series& other : frame.columns) {
    if (&other != &along && !other.column().tuple.empty() &&
        other.column().tuple == along.column().tuple &&
        std::ranges::all_of(frame.all_rows(),
                            [&](RowIndex row) { return other.at(row) == along.at(row); })) {
      equal.push_back(&other);
    }
  }
  return names_of(equal, " = ") +
         (units.contains(along.name()) ? " (" + units.at(along.name()) + ")" : "");
}

void name_chart(Chart& chart, const Frame& frame, const Glossary& glossary) {
  const auto constant = [&](const std::string& name) {
    return frame[name].varies(frame.all_rows()) ? "" : frame[name].text(0);
  };
  const std::string path = constant(column::benchmark);
  const std::string device = constant(column::device_name);
  const std::string subject(trim(constant(family) + " " + constant(column::name)));
  chart.title = path.empty() ? subject : path;
  chart.title += chart.title.empty() || device.empty() ? device : " on " + device;
  Keys constants = problem_keys(frame, glossary, frame[family].text(0));
  std::erase_if(constants, [&](const Series* key) { return constant(key->name()).empty(); });
  chart.subtitle = describe(constants, 0);
  if (std::ranges::count(frame["verify"].levels(), Value{false}) > 0) {
    chart.subtitle += chart.subtitle.empty() ? "not verified" : "; not verified";
  }
}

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
  for (const Rows& curve_rows : curves) {
    const std::string label =
        label_of(roles.apart, curve_rows.front(), how.auto_group || !how.groups.empty());
    Curve curve{label.empty() && chart.bars ? frame[column::name].text(0) : label};
    const std::vector<Rows> points = group_rows(curve_rows, {&along});
    const Series heights = aggregate(values, points, how.aggregation);
    for (RowIndex point = 0; point < points.size(); ++point) {
      const Value place = along.at(points[point].front());
      const auto index = std::ranges::lower_bound(places, place, precedes) - places.begin();
      const double x = even ? static_cast<double>(index) : to_number(place);
      if (const double y = factor * heights.number(point); std::isfinite(x) && std::isfinite(y)) {
        curve.points.emplace_back(x, y);
      }
    }
    if (!curve.points.empty()) {
      chart.curves.push_back(std::move(curve));
    }
  }
  if (chart.curves.empty()) {
    throw Error("there is nothing to plot: no row has a {} of {}", name_of(how.aggregation),
                values.name());
  }
  if (!chart.bars) {
    std::vector<double> numbers;
    std::ranges::transform(places, std::back_inserter(numbers), to_number);
    std::erase_if(numbers, [](double number) { return !std::isfinite(number); });
    chart.x = even ? even_axis(places) : sweep_axis(numbers);
    chart.x.label = x_label(frame, along);
  }
}

Axis y_axis(const Chart& chart, bool may_be_logarithmic) {
  std::vector<double> heights;
  for (const Curve& curve : chart.curves) {
    for (const auto& [x, y] : curve.points) {
      heights.push_back(y);
    }
  }
  std::ranges::transform(chart.references, std::back_inserter(heights), &Reference::value);
  const auto [least, most] = std::ranges::minmax(heights);
  return value_axis(least, chart.bars ? 1.08 * most : most,
                    may_be_logarithmic && !chart.bars && least > 0 && most > 100 * least);
}

} // namespace

Chart make_chart(Frame frame, const Glossary& glossary, const ChartRequest& request) {
  frame.keep(ok_rows(frame));
  const Arrangement& how = request.arrangement;
  if (how.groups.empty() && !how.auto_group) {
    if (const Rows sweep = longest_sweep(frame); sweep.size() < frame.size) {
      console::note(fmt::format("{} rows of other benchmarks are left out; --filter chooses",
                                frame.size - sweep.size()));
      frame.keep(sweep);
    }
  }
  unify_bandwidth_units(frame);
  const Series& values = plotted_column(frame, how);
  if (frame.size == 0) {
    throw Error("there is nothing to plot: no row is left that has a result");
  }
  const Roles roles = find_roles(frame, glossary, how);
  Chart chart{.references = request.references, .bars = roles.along == nullptr};
  if (chart.bars && request.uniform) {
    throw UsageError("--uniform: nothing is swept, so there is no x axis to space");
  }
  const Scale scale = scale_of(frame, values, request);
  add_curves(chart, frame, roles, values, request, scale.factor);
  if (values.name() == column::bandwidth && how.aggregation <= Aggregation::max) {
    std::ranges::copy(peaks_of(frame), std::back_inserter(chart.references));
  }
  for (Reference& reference : chart.references) {
    reference.value *= scale.factor;
  }
  const double limit_factor = request.relative_to ? 100 : 1;
  chart.y =
      request.limits
          ? fixed_axis(request.limits->first * limit_factor, request.limits->second * limit_factor)
          : y_axis(chart, values.column().unit == Unit::seconds && !request.relative_to);
  chart.y.label =
      (how.aggregation == Aggregation::median ? "" : name_of(how.aggregation) + " of ") +
      values.name() + (scale.unit.empty() ? "" : " (" + scale.unit + ")");
  name_chart(chart, frame, glossary);
  if ((how.auto_group || !how.groups.empty()) && roles.apart.size() == 1 &&
      roles.apart.front()->column().kind != Kind::label) {
    chart.key_title = roles.apart.front()->name();
  }
  if (!roles.pooled.empty()) {
    chart.subtitle += fmt::format("{}{} over {}", chart.subtitle.empty() ? "" : "; ",
                                  name_of(how.aggregation), names_of(roles.pooled, ", "));
  }
  return chart;
}

std::string bar_label(double value) {
  return std::abs(value) >= 1000 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

} // namespace gbench::analyze
