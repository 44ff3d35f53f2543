#include "analyze/plot/labels.hpp"

#include "analyze/meaning.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace gbench::analyze {
namespace {

/// Returns only the words in which the implementations' paths differ.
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

} // namespace

std::string label_of(const Keys& keys, RowIndex row, bool has_groups) {
  Names parts;
  for (const Series* key : keys) {
    const bool omits_name =
        has_groups ? keys.size() == 1 : key->column().kind == Kind::label && !key->column().numeric;
    // An option may have given the row its name.
    if (key->has(row) &&
        (has_groups || parts.empty() || key->text(row) != parts.front() || key->column().numeric)) {
      parts.push_back((omits_name ? "" : key->name() + "=") +
                      (key->name() == column::benchmark && !has_groups ? short_path(*key, row)
                                                                       : key->text(row)));
    }
  }
  return join(parts, ", ");
}

std::string names_of(const Keys& keys, std::string_view separator) {
  Names names;
  std::ranges::transform(keys, std::back_inserter(names), &Series::name);
  return join(names, separator);
}

std::string x_label(const Frame& frame, const Glossary& glossary, const Series& along) {
  const std::string& unit = glossary.in_family(frame[family].text(0), along.column()).unit_name;
  Keys equal{&along};
  for (const Series& other : frame.columns) {
    if (&other != &along && !other.column().tuple.empty() &&
        other.column().tuple == along.column().tuple &&
        std::ranges::all_of(frame.all_rows(),
                            [&](RowIndex row) { return other.at(row) == along.at(row); })) {
      equal.push_back(&other);
    }
  }
  return names_of(equal, " = ") + (unit.empty() || unit == along.name() ? "" : " (" + unit + ")");
}

std::string y_label(const Series& values, Aggregation how, const std::string& unit) {
  return (how == Aggregation::median ? "" : name_of(how) + " of ") + values.name() +
         (unit.empty() ? "" : " (" + unit + ")");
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

void explain_series(Chart& chart, const Roles& roles, const Arrangement& how, bool is_thinned) {
  if (how.pools() && roles.apart.size() == 1 && roles.apart.front()->column().kind != Kind::label) {
    chart.key_title = roles.apart.front()->name();
  }
  const auto add = [&](const std::string& note) {
    chart.subtitle += (chart.subtitle.empty() ? "" : "; ") + note;
  };
  if (!roles.unlabelled.empty()) {
    add("the series differ in " + names_of(roles.unlabelled, ", "));
  }
  if (!roles.pooled.empty()) {
    add(name_of(how.aggregation) + " over " + names_of(roles.pooled, ", "));
  }
  if (!std::ranges::all_of(chart.curves,
                           [](const Curve& curve) { return curve.error_bars.empty(); })) {
    add("error bars: min to max");
  }
  if (is_thinned) {
    add("dense lines show only their lowest and highest points");
  }
}

} // namespace gbench::analyze
