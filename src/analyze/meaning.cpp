#include "analyze/meaning.hpp"

#include "analyze/read/sbench.hpp"
#include "base/console.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

namespace gbench::analyze {
namespace {

/// Computes a column from a column of text, and calls `derive` once for each distinct text. With
/// `keeps_own`, a cell that the frame already has is kept.
Series derived(const Frame& frame, const Column& column, const Series& from, bool keeps_own,
               const std::function<std::string(const std::string&)>& derive) {
  const Series& own = frame[column.name];
  std::vector<Value> levels{Value{}};
  for (const Value& level : from.levels()) {
    const std::string text = is_set(level) ? derive(to_text(level)) : "";
    levels.push_back(text.empty() ? Value{} : Value{text});
  }
  const auto first_own = static_cast<std::uint32_t>(levels.size());
  levels.insert(levels.end(), own.levels().begin(), own.levels().end());
  std::vector<std::uint32_t> codes(frame.size);
  for (RowIndex row = 0; row < frame.size; ++row) {
    if (keeps_own && own.has(row)) {
      codes[row] = first_own + own.code(row);
    } else if (from.has(row)) {
      codes[row] = 1 + from.code(row);
    }
  }
  return {column, std::move(levels), std::move(codes)};
}

/// Returns the unit of the rate in each row.
Series units_of(const Frame& frame, const std::string& rate) {
  return rate == column::bandwidth ? derived(frame, {column::bandwidth_unit},
                                             frame[column::benchmark], true, sbench::bandwidth_unit)
                                   : frame[unit_column_of(rate)];
}

/// Operations on floats are operations too, so GOP/s replaces GFLOP/s where both occur.
std::vector<Value> distinct_units(const Series& units, const Rows& rows) {
  std::vector<Value> names = units.distinct(rows);
  if (std::ranges::count(names, Value{std::string("GOP/s")}) > 0) {
    std::erase(names, Value{std::string("GFLOP/s")});
  }
  return names;
}

std::vector<Value> units_in_use(const Frame& frame, const std::string& rate) {
  Rows rows = frame.all_rows();
  std::erase_if(rows, [&rates = frame[rate]](RowIndex row) { return !rates.has(row); });
  return distinct_units(units_of(frame, rate), rows);
}

Keys keys_of_kind(const Frame& frame, const Glossary& glossary, const std::string& family_name,
                  Kind kind) {
  Keys keys;
  for (const Series& series : frame.columns) {
    if (glossary.in_family(family_name, series.column()).kind == kind) {
      keys.push_back(&series);
    }
  }
  return keys;
}

/// Returns the factors that scale each row's times to the work of the first row with the same
/// problem. Rows that need no scaling are left out.
std::map<RowIndex, double> equal_work_factors(const Frame& frame, const Glossary& glossary,
                                              const Names& compared) {
  const auto work_of = [&bytes = frame[column::bytes], &operations = frame[column::operations],
                        &levels = frame[column::cache_level],
                        &elapsed = frame[column::elapsed]](RowIndex row) {
    if (bytes.has(row)) {
      return levels.has(row) || elapsed.has(row) ? bytes.number(row) : NAN;
    }
    return operations.number(row);
  };
  Rows repeating = frame.all_rows();
  std::erase_if(repeating, [&](RowIndex row) { return !(work_of(row) > 0); });
  std::map<RowIndex, double> factors;
  for (const Rows& named : group_rows(repeating, {&frame[family], &frame[column::name]})) {
    Keys problem = problem_keys(frame, glossary, frame[family].text(named.front()));
    for (const std::string& name : compared) {
      std::erase(problem, frame.find_in_any_case(name));
    }
    for (const Rows& rows : group_rows(named, problem)) {
      const double first = work_of(std::ranges::min(rows));
      for (const RowIndex row : rows) {
        if (work_of(row) != first) {
          factors[row] = first / work_of(row);
        }
      }
    }
  }
  return factors;
}

} // namespace

void standardize(Frame& frame) {
  const auto derive = [&](const Column& column, bool keeps_own, const auto& rule) {
    frame.set(derived(frame, column, frame[column::benchmark], keeps_own, rule));
  };
  add_later_columns(frame);
  frame.set(units_of(frame, column::bandwidth));
  derive({column::benchmark, Kind::label}, false, sbench::path_of);
  derive({column::name, Kind::label}, true, sbench::name_in_path);
  derive({family, Kind::label}, false, [](const auto& path) { return split(path, ' ').front(); });
}

void add_later_columns(Frame& frame) {
  const Series& together = frame[column::together];
  const Series& versions = frame["gbench-version"];
  // The codes stand for a missing value, False and True.
  std::vector<std::uint32_t> codes(frame.size);
  for (RowIndex row = 0; row < frame.size; ++row) {
    codes[row] = together.number(row) == 1 ? 2 : static_cast<std::uint32_t>(versions.has(row));
  }
  frame.set({{.name = column::together, .kind = Kind::measuring, .is_switch = true},
             {Value{}, false, true},
             std::move(codes)});
}

std::string unit_of(const Frame& frame, const Column& column) {
  if (unit_column_of(column.name).empty()) {
    return column.unit_name;
  }
  const std::vector<Value> units = units_in_use(frame, column.name);
  return units.size() == 1 ? to_text(units.front()) : "";
}

const Series& headline_of(const Frame& frame, const Glossary& glossary, const Rows& rows) {
  // A file may declare a headline and name no benchmark.
  std::set<std::string> declared{frame[column::benchmark].has_any(rows) ? ""
                                                                        : glossary.headline("")};
  for (const Value& path : frame[column::benchmark].distinct(rows)) {
    declared.insert(glossary.headline(to_text(path)));
  }
  declared.erase("");
  Names candidates(declared.begin(), declared.end());
  // Rows whose throughputs differ in their unit may still share a bandwidth.
  if (declared.empty() || declared == std::set{column::throughput}) {
    candidates = {column::throughput, column::bandwidth};
  }
  for (const std::string& name : candidates) {
    if (const Series& series = frame[name];
        numbers_of(series, rows).size() == rows.size() &&
        distinct_units(frame[name == column::throughput ? column::throughput_unit : ""], rows)
                .size() < 2) {
      return series;
    }
  }
  return frame[column::time];
}

void to_gigabytes(Frame& frame) {
  const Series* rate = frame.find(column::bandwidth);
  if (rate == nullptr) {
    return;
  }
  const Series units = units_of(frame, column::bandwidth);
  std::vector<double> rates(frame.size);
  for (RowIndex row = 0; row < frame.size; ++row) {
    const bool converts = units.text(row) == megabytes_per_second.name;
    rates[row] =
        rate->number(row) / (converts ? gigabytes_per_second.size / megabytes_per_second.size : 1);
  }
  frame.set({rate->column(), std::move(rates)});
  frame.set(derived(frame, units.column(), units, false, [](const std::string& unit) {
    return unit == megabytes_per_second.name ? std::string(gigabytes_per_second.name) : unit;
  }));
}

void unify_bandwidth_units(Frame& frame) {
  if (units_in_use(frame, column::bandwidth).size() > 1) {
    console::note("the rows have both MB/s and GB/s, so bandwidth is shown in GB/s");
    to_gigabytes(frame);
  }
}

void scale_to_equal_work(Frame& frame, const Glossary& glossary, const Names& compared) {
  const std::map<RowIndex, double> factors = equal_work_factors(frame, glossary, compared);
  if (factors.empty()) {
    return;
  }
  console::note(
      fmt::format("where a row did more or less work than the first of its kind, its time is "
                  "scaled to that work ({} of {} rows)",
                  factors.size(), frame.size));
  for (Series& series : frame.columns) {
    if (series.column().unit == Unit::seconds && series.name() != column::elapsed) {
      std::vector<double> times(frame.size);
      for (RowIndex row = 0; row < frame.size; ++row) {
        times[row] = series.number(row) * (factors.contains(row) ? factors.at(row) : 1);
      }
      series = {series.column(), std::move(times)};
    }
  }
}

Rows ok_rows(const Frame& frame) {
  Rows rows = frame.all_rows();
  std::erase_if(rows, [&state = frame[column::status]](RowIndex row) {
    return state.has(row) && state.text(row) != status::ok;
  });
  return rows;
}

Rows without_trials(const Frame& frame, Rows rows) {
  if (const Series* variants = frame.find(column::variant)) {
    std::erase_if(rows, [&](RowIndex row) { return variants->text(row) == variant::trial; });
  }
  return rows;
}

Keys problem_keys(const Frame& frame, const Glossary& glossary, const std::string& family_name) {
  return keys_of_kind(frame, glossary, family_name, Kind::problem);
}

Keys setup_keys(const Frame& frame, const Glossary& glossary, const std::string& family_name) {
  Keys keys;
  // The winner of --tune is known by its variant, whichever setting it has.
  for (const std::string& name :
       {column::benchmark, column::backend, column::device_name, column::host, column::device,
        column::device_address, column::variant}) {
    if (const Series* series = frame.find(name)) {
      keys.push_back(series);
    }
  }
  for (const Kind kind : {Kind::tuning, Kind::measuring}) {
    std::ranges::copy_if(keys_of_kind(frame, glossary, family_name, kind), std::back_inserter(keys),
                         [](const Series* series) {
                           return series->name() != column::device &&
                                  series->name() != column::variant;
                         });
  }
  return keys;
}

Names description(const Keys& keys, RowIndex row) {
  Names parts;
  for (const Series* key : keys) {
    if (!key->has(row)) {
      continue;
    }
    const Column& column = key->column();
    const bool is_slot = !column.tuple.empty();
    if (is_slot && !parts.empty() && parts.back().starts_with(column.tuple + " ")) {
      parts.back() += " " + key->text(row);
    } else if (column.kind == Kind::label) {
      parts.push_back(key->text(row));
    } else {
      parts.push_back((is_slot && column.name.ends_with("-0") ? column.tuple : column.name) + " " +
                      key->text(row));
    }
  }
  return parts;
}

std::string describe(const Keys& keys, RowIndex row) {
  return join(description(keys, row), ", ");
}

std::string describe_point(const Frame& frame, const Glossary& glossary, RowIndex row) {
  Keys keys{&frame[column::benchmark], &frame[column::name], &frame[column::metric]};
  // Options that are the same wherever they apply say little about one point.
  std::ranges::copy_if(
      problem_keys(frame, glossary, frame[family].text(row)), std::back_inserter(keys),
      [](const Series* key) { return std::ranges::count_if(key->levels(), is_set) > 1; });
  return describe(keys, row);
}

bool is_cpu(const Frame& frame, RowIndex row) {
  return frame[column::backend].text(row) == "openmp" ||
         frame[column::device_address].text(row).starts_with("cpus");
}

std::string describe_device(const Frame& frame, RowIndex row) {
  const bool is_gpu = !is_cpu(frame, row) && frame[column::device].has(row);
  const std::string name = frame[column::device_name].text(row);
  return std::string(trim(fmt::format("{} {}{}", frame[column::host].text(row),
                                      is_gpu ? "GPU " + frame[column::device].text(row) : "CPU",
                                      name.empty() ? "" : " (" + name + ")")));
}

Keys device_keys(const Frame& frame) {
  return {&frame[column::host], &frame[column::device_name], &frame[column::backend],
          &frame[column::device], &frame[column::device_address]};
}

} // namespace gbench::analyze
