#include "analyze/read/nvbench_csv.hpp"

#include "analyze/read/nvbench.hpp"
#include "base/text.hpp"
#include "results/csv.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace gbench::analyze::nvbench {
namespace {

const std::string gpu_time_tag = "nv/cold/time/gpu/mean";
const std::string cpu_time_tag = "nv/cold/time/cpu/mean";
const std::string cold_samples_tag = "nv/cold/sample_size";

const std::map<std::string, std::string> meaning_of_key{
    {"benchmark", column::name},
    {"device", column::device},
    {"devicename", column::device_name},
    {"skipped", column::status},
    {"gputimesec", gpu_time_tag},
    {"cputimesec", cpu_time_tag},
    {"batchgpusec", "nv/batch/time/gpu/mean"},
    {"elemselemsec", "nv/cold/bw/item_rate"},
    {"globalmembwbytessec", "nv/cold/bw/global/bytes_per_second"},
    {"bwutil", "nv/cold/bw/global/utilization"}};

/// pandas renames a repeated title to `Noise.1`, `Noise.2` and so on.
std::string without_pandas_suffix(const std::string& title, const Names& header) {
  const std::size_t point = title.find_last_not_of("0123456789");
  const bool is_renamed = point != std::string::npos && title[point] == '.' &&
                          point + 1 < title.size() &&
                          std::ranges::count(header, title.substr(0, point)) > 0;
  return is_renamed ? title.substr(0, point) : title;
}

/// nvbench puts a unit after the name of a result that has one.
bool ends_with_unit(const std::string& title) {
  const Names units{"(sec)", "(bytes)", "(bytes/sec)", "(elem/sec)", "(hz)"};
  return std::ranges::any_of(units,
                             [&](const std::string& unit) { return lower(title).ends_with(unit); });
}

bool is_filled(std::string_view cell) {
  return !says_missing(cell);
}

bool is_word(const std::string& cell) {
  return is_filled(cell) && !lower(cell).ends_with("inf") &&
         cell.find_first_not_of("0123456789+-.,eE") != std::string::npos;
}

} // namespace

bool is_own_title(std::string_view title) {
  const std::string key = letters_and_digits(title);
  return meaning_of_key.contains(key) && !key.starts_with("device");
}

Names with_brackets_joined(Fields fields) {
  Names joined;
  std::ptrdiff_t depth = 0;
  for (const std::string_view field : fields) {
    (depth > 0 ? joined.back().append(", ") : joined.emplace_back()).append(field);
    for (const char letter : field) {
      depth += contains("<([{", {&letter, 1}) ? 1 : 0;
      depth -= depth > 0 && contains(">)]}", {&letter, 1}) ? 1 : 0;
    }
  }
  return joined;
}

CsvTable::CsvTable(const Names& header) {
  for (const std::string& written : header) {
    const std::string title = without_pandas_suffix(written, header);
    const std::string key = letters_and_digits(title);
    fields_.push_back({title, key.empty() ? title : key});
  }
  find_meanings();
  find_axes_in_header();
}

/// `Noise` and `Samples` appear several times, so only their neighbours say which is which.
void CsvTable::find_meanings() {
  const auto key_at = [&](std::size_t index) {
    return index < fields_.size() ? fields_[index].key : "";
  };
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    Field& field = fields_[index];
    const std::string previous = key_at(index - 1);
    const std::string next = key_at(index + 1);
    if (meaning_of_key.contains(field.key)) {
      field.meaning = meaning_of_key.at(field.key);
    } else if (field.key == "noise" && (previous == "gputimesec" || previous == "cputimesec")) {
      field.meaning = fmt::format("nv/cold/time/{}/stdev/relative", previous.substr(0, 3));
    } else if (field.key == "samples" && next == "batchgpusec") {
      field.meaning = "nv/batch/sample_size";
    } else if (field.key == "samples" && next.ends_with("putimesec")) {
      field.meaning = cold_samples_tag;
    }
  }
  const auto times = std::ranges::count_if(fields_, [](const Field& field) {
    return field.meaning == gpu_time_tag || field.meaning == cpu_time_tag;
  });
  const auto noises = std::ranges::count_if(
      fields_, [](const Field& field) { return field.meaning.ends_with("/stdev/relative"); });
  // Beside nvbench's own columns of these titles, a benchmark may have an axis or result of them.
  for (Field& field : fields_) {
    if (field.key == "samples" && field.meaning.empty() &&
        std::ranges::count(fields_, cold_samples_tag, &Field::meaning) == 0) {
      field.meaning = cold_samples_tag;
    }
    if (field.key == "noise" && field.meaning.empty() && noises < std::max(times, 1L)) {
      throw Malformed("a Noise column must follow the CPU Time or GPU Time that it belongs to");
    }
  }
}

void CsvTable::find_axes_in_header() {
  const auto skipped = std::ranges::find(fields_, column::status, &Field::meaning);
  // gbench's own --csv has these axes after the results, even if they have only one value.
  std::set<std::string> own_axes{"elements", "durationus", "bins", "entropy"};
  for (auto field = fields_.begin(); field != fields_.end(); ++field) {
    if (field + 1 != fields_.end() && field->key == field[1].key + "pow2") {
      // It only repeats the next column as a power of two.
      field->key.clear();
      field[1].is_axis = true;
    } else if (field->key.size() > 4 && lower(field->title).ends_with("(pow2)")) {
      field->key.clear();
    } else if (skipped == fields_.end()) {
      field->is_axis |= field->is_custom() && !ends_with_unit(field->title);
    } else {
      field->is_axis |= own_axes.erase(field->key) > 0 || (field->is_custom() && field < skipped);
    }
  }
}

void CsvTable::add(Fields fields) {
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    fields_[index].cells.emplace_back(without_formula_guard(fields[index]));
  }
}

/// Columns of one title that no row fills together belong to different benchmarks, and become one.
/// Any other repeat gets a number.
void CsvTable::join_repeated_columns() {
  std::erase_if(fields_, [](const Field& field) { return field.key.empty(); });
  std::vector<Field> joined;
  for (Field& field : fields_) {
    const auto has_same_title = [&](const Field& other) {
      return other.key == field.key && other.meaning == field.meaning;
    };
    const auto partner = std::ranges::find_if(joined, [&](const Field& other) {
      return has_same_title(other) &&
             std::ranges::equal(other.cells, field.cells, [](const auto& left, const auto& right) {
               return !is_filled(left) || !is_filled(right);
             });
    });
    if (partner != joined.end()) {
      partner->is_axis |= field.is_axis;
      std::ranges::transform(
          partner->cells, field.cells, partner->cells.begin(),
          [](const auto& own, const auto& other) { return is_filled(own) ? own : other; });
      continue;
    }
    if (std::ranges::any_of(joined, has_same_title)) {
      field.meaning.clear();
    }
    if (const auto earlier = std::ranges::count_if(joined, has_same_title);
        earlier > 0 && field.is_custom()) {
      field.title = numbered_title(field.title, earlier + 1);
    }
    joined.push_back(std::move(field));
  }
  fields_ = std::move(joined);
}

std::string_view CsvTable::cell(const std::string& meaning, std::size_t row) const {
  const auto field = std::ranges::find(fields_, meaning, &Field::meaning);
  return field == fields_.end() || !is_filled(field->cells[row]) ? std::string_view()
                                                                 : field->cells[row];
}

void CsvTable::find_axes_in_cells() {
  std::vector<Places> benchmarks;
  std::map<std::string_view, std::size_t> place_of_name;
  for (std::size_t row = 0; row < fields_.front().cells.size(); ++row) {
    const auto [entry, is_new] =
        place_of_name.try_emplace(cell(column::name, row), benchmarks.size());
    (is_new ? benchmarks.emplace_back() : benchmarks[entry->second]).push_back(row);
    // A skipped state has its axes, and no results.
    const bool is_skipped = lower(cell(column::status, row)) == "yes";
    for (Field& field : fields_) {
      const std::string& text = field.cells[row];
      field.is_axis |= field.is_custom() && (is_skipped ? is_filled(text) : is_word(text));
    }
  }
  std::set<const Field*> seen;
  for (const Places& rows : benchmarks) {
    // A benchmark's new axes stand before its new results. Of the columns that it shares with
    // earlier benchmarks, the leftmost are the least likely to be axes.
    std::vector<Field*> candidates;
    std::vector<Field*> shared;
    for (Field& field : fields_) {
      if (field.is_custom() && !field.is_axis &&
          std::ranges::all_of(rows, [&](std::size_t row) { return is_filled(field.cells[row]); })) {
        (seen.insert(&field).second ? candidates : shared).push_back(&field);
      }
    }
    candidates.insert(candidates.end(), shared.rbegin(), shared.rend());
    std::ranges::stable_partition(candidates,
                                  [](const Field* field) { return !ends_with_unit(field->title); });
    find_axes_of_benchmark(rows, candidates);
  }
}

/// A column is an axis if it tells apart states that the axes so far do not.
void CsvTable::find_axes_of_benchmark(const Places& rows, const std::vector<Field*>& candidates) {
  const auto count_distinct = [&](const std::vector<const Field*>& columns) {
    std::set<Names> distinct;
    for (const std::size_t row : rows) {
      Names values;
      std::ranges::transform(columns, std::back_inserter(values),
                             [&](const Field* field) { return field->cells[row]; });
      distinct.insert(std::move(values));
    }
    return distinct.size();
  };
  std::vector<const Field*> axes;
  for (const Field& field : fields_) {
    if (field.is_axis || field.meaning == column::device) {
      axes.push_back(&field);
    }
  }
  for (Field* field : candidates) {
    const std::size_t states = count_distinct(axes);
    axes.push_back(field);
    // An axis takes the same values again for each of those states. A result that tells repeated
    // runs apart does not.
    field->is_axis =
        count_distinct(axes) > states && (states == 1 || count_distinct({field}) < rows.size());
    if (!field->is_axis) {
      axes.pop_back();
    }
  }
}

void CsvTable::find_columns(Builder& builder) {
  join_repeated_columns();
  find_axes_in_cells();
  for (Field& field : fields_) {
    if (field.is_custom()) {
      field.slot = field.is_axis ? builder.axis(field.title) : builder.result(field.title);
    } else if (field.meaning.starts_with("nv/")) {
      put_summary(field.meaning, "", builder);
    } else {
      field.slot = builder.column(field.meaning);
    }
  }
  builder.drop_row();
}

void CsvTable::put_row(std::size_t row, Builder& builder) const {
  const bool is_cpu_only = cell(gpu_time_tag, row).empty() && !cell(cpu_time_tag, row).empty();
  for (const Field& field : fields_) {
    const std::string& text = field.cells[row];
    if (field.meaning == column::status) {
      if (lower(text) != "yes" && lower(text) != "no") {
        throw Malformed("Skipped is '{}', and should be Yes or No", text);
      }
      builder.put(field.slot, lower(text) == "yes" ? status::skipped : status::ok);
    } else if (field.meaning.starts_with("nv/")) {
      // The titles are the same for a benchmark that uses no GPU.
      constexpr std::string_view cold = "nv/cold/";
      const bool is_renamed = is_cpu_only && field.meaning.starts_with(cold);
      put_summary(is_renamed ? cpu_only_prefix + field.meaning.substr(cold.size()) : field.meaning,
                  text, builder);
    } else if (!is_cpu_only ||
               (field.meaning != column::device && field.meaning != column::device_name)) {
      builder.put(field.slot, text);
    }
  }
  builder.end_row();
}

} // namespace gbench::analyze::nvbench
