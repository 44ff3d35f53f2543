#include "analyze/frame.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gbench::analyze {
namespace {

int rank_of(const Value& value) {
  if (std::holds_alternative<bool>(value)) {
    return 0;
  }
  if (std::holds_alternative<std::string>(value)) {
    return 2;
  }
  return is_set(value) ? 1 : 3;
}

std::vector<std::uint32_t> count_to(std::size_t size) {
  std::vector<std::uint32_t> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

std::vector<Rows> split_sets(const std::vector<Rows>& sets, const Keys& keys) {
  std::vector<Rows> parts;
  for (const Rows& rows : sets) {
    std::ranges::move(group_rows(rows, keys), std::back_inserter(parts));
  }
  return parts;
}

/// Sorts by counting, in linear time. Rows with the same value keep their order.
void sort_by_codes(Rows& rows, const Series& key) {
  std::vector<std::uint32_t> starts(key.levels().size() + 1);
  for (const RowIndex row : rows) {
    ++starts[key.code(row) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Rows sorted(rows.size());
  for (const RowIndex row : rows) {
    sorted[starts[key.code(row)]++] = row;
  }
  rows = std::move(sorted);
}

} // namespace

bool precedes(const Value& left, const Value& right) {
  if (rank_of(left) != rank_of(right)) {
    return rank_of(left) < rank_of(right);
  }
  if (const auto* text = std::get_if<std::string>(&left)) {
    return *text < std::get<std::string>(right);
  }
  if (const auto* on = std::get_if<bool>(&left)) {
    return !*on && std::get<bool>(right);
  }
  const auto* first = std::get_if<std::int64_t>(&left);
  const auto* second = std::get_if<std::int64_t>(&right);
  return first != nullptr && second != nullptr ? *first < *second
                                               : to_number(left) < to_number(right);
}

Series::Series(Column column, std::vector<double> numbers, bool whole)
    : column_(std::move(column)), numbers_(std::move(numbers)), whole_(whole) {
  column_.numeric = true;
}

Series::Series(Column column, std::vector<Value> levels, std::vector<std::uint32_t> codes)
    : column_(std::move(column)), codes_(std::move(codes)) {
  std::vector<std::uint32_t> recoded(levels.size());
  for (const std::uint32_t code : codes_) {
    recoded[code] = 1;
  }
  std::vector<std::uint32_t> used = count_to(levels.size());
  std::erase_if(used, [&](std::uint32_t level) { return recoded[level] == 0; });
  std::ranges::stable_sort(used, [&](std::uint32_t left, std::uint32_t right) {
    return precedes(levels[left], levels[right]);
  });
  for (const std::uint32_t level : used) {
    if (levels_.empty() || precedes(levels_.back(), levels[level])) {
      levels_.push_back(std::move(levels[level]));
    }
    recoded[level] = static_cast<std::uint32_t>(levels_.size() - 1);
  }
  for (std::uint32_t& code : codes_) {
    code = recoded[code];
  }
  column_.numeric = (column_.numeric || holds<std::int64_t>() || holds<double>()) &&
                    !holds<std::string>() && !holds<bool>();
}

Series Series::of_values(Column column, std::vector<Value> values) {
  std::vector<std::uint32_t> codes = count_to(values.size());
  return {std::move(column), std::move(values), std::move(codes)};
}

Value Series::at(RowIndex row) const {
  if (!codes_.empty()) {
    return levels_[codes_[row]];
  }
  if (!has(row)) {
    return {};
  }
  return whole_ ? Value{static_cast<std::int64_t>(numbers_[row])} : Value{numbers_[row]};
}

double Series::number(RowIndex row) const {
  if (codes_.empty()) {
    return numbers_.empty() ? NAN : numbers_[row];
  }
  const Value& level = levels_[codes_[row]];
  const auto* on = std::get_if<bool>(&level);
  return on != nullptr ? static_cast<double>(*on) : to_number(level);
}

bool Series::has(RowIndex row) const {
  return codes_.empty() ? !std::isnan(number(row)) : is_set(levels_[codes_[row]]);
}

bool Series::same(RowIndex left, RowIndex right) const {
  if (!codes_.empty()) {
    return codes_[left] == codes_[right];
  }
  return number(left) == number(right) || (!has(left) && !has(right));
}

bool Series::before(RowIndex left, RowIndex right) const {
  if (!codes_.empty()) {
    return codes_[left] < codes_[right];
  }
  return number(left) < number(right) || (has(left) && !has(right));
}

bool Series::has_any(std::span<const RowIndex> rows) const {
  return std::ranges::any_of(rows, [&](RowIndex row) { return has(row); });
}

bool Series::varies(std::span<const RowIndex> rows) const {
  return levels_.size() != 1 &&
         std::ranges::any_of(rows, [&](RowIndex row) { return !same(row, rows.front()); });
}

std::vector<Value> Series::distinct(std::span<const RowIndex> rows) const {
  std::vector<Value> values;
  for (const Rows& group : group_rows({rows.begin(), rows.end()}, {this})) {
    values.push_back(at(group.front()));
  }
  std::erase(values, Value{});
  return values;
}

Series Series::take(std::span<const RowIndex> rows) const {
  if (codes_.empty()) {
    std::vector<double> numbers(rows.size());
    std::ranges::transform(rows, numbers.begin(), [&](RowIndex row) { return number(row); });
    return {column_, std::move(numbers), whole_};
  }
  std::vector<std::uint32_t> codes(rows.size());
  std::ranges::transform(rows, codes.begin(), [&](RowIndex row) { return codes_[row]; });
  return {column_, levels_, std::move(codes)};
}

Series Series::declared_as(Column column) const {
  if (!codes_.empty()) {
    return {std::move(column), levels_, codes_};
  }
  // An option has levels, even if it has the name of a result that the catalogue knows.
  std::vector<Value> values;
  values.reserve(numbers_.size());
  for (RowIndex row = 0; row < numbers_.size(); ++row) {
    values.push_back(at(row));
  }
  return of_values(std::move(column), std::move(values));
}

const Series* Frame::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Series::name);
  return found == columns.end() ? nullptr : &*found;
}

const Series* Frame::find_in_any_case(std::string_view name) const {
  if (const Series* exact = find(name)) {
    return exact;
  }
  const auto found = std::ranges::find(columns, lower(name),
                                       [](const Series& series) { return lower(series.name()); });
  return found == columns.end() ? nullptr : &*found;
}

const Series& Frame::operator[](std::string_view name) const {
  static const Series absent;
  const Series* found = find(name);
  return found != nullptr ? *found : absent;
}

const Series& Frame::require(std::string_view name) const {
  if (const Series* found = find_in_any_case(name)) {
    return *found;
  }
  Names names;
  std::ranges::transform(columns, std::back_inserter(names), &Series::name);
  const std::string guess = nearest(name, names);
  throw UsageError("there is no column '{}'; {}", name,
                   guess.empty() ? "`gbench analyze print --common` and `print` show them"
                                 : fmt::format("did you mean {}?", guess));
}

Rows Frame::all_rows() const {
  return count_to(size);
}

void Frame::set(Series series) {
  const auto found = std::ranges::find(columns, series.name(), &Series::name);
  (found != columns.end() ? *found : columns.emplace_back()) = std::move(series);
}

Frame Frame::take(std::span<const RowIndex> rows) const {
  Frame taken{rows.size()};
  for (const Series& series : columns) {
    taken.columns.push_back(series.take(rows));
  }
  return taken;
}

void Frame::keep(std::span<const RowIndex> rows) {
  for (Series& series : columns) {
    series = series.take(rows);
  }
  size = rows.size();
}

std::vector<Rows> group_rows(Rows rows, Keys keys) {
  std::erase_if(keys, [&](const Series* key) { return !key->varies(rows); });
  const auto before = [&](RowIndex left, RowIndex right) {
    for (const Series* key : keys) {
      if (!key->same(left, right)) {
        return key->before(left, right);
      }
    }
    return false;
  };
  const auto has_few_levels = [&](const Series* key) {
    return !key->levels().empty() && key->levels().size() <= 4 * rows.size();
  };
  if (std::ranges::all_of(keys, has_few_levels)) {
    for (std::size_t index = keys.size(); index > 0; --index) {
      sort_by_codes(rows, *keys[index - 1]);
    }
  } else {
    std::ranges::stable_sort(rows, before);
  }
  std::vector<Rows> groups;
  for (const RowIndex row : rows) {
    if (groups.empty() || before(groups.back().front(), row)) {
      groups.emplace_back();
    }
    groups.back().push_back(row);
  }
  return groups;
}

Keys distinguishing_keys(const std::vector<Rows>& sets, const Keys& candidates) {
  Keys needed;
  if (std::ranges::all_of(sets, [](const Rows& rows) { return rows.size() <= 1; })) {
    return needed;
  }
  std::vector<Rows> parts = split_sets(sets, {});
  for (const Series* candidate : candidates) {
    if (std::ranges::any_of(parts, [&](const Rows& rows) { return candidate->varies(rows); })) {
      needed.push_back(candidate);
      parts = split_sets(parts, {candidate});
    }
  }
  // An option that was chosen to suit a swept one may have come first, and is not needed after all.
  for (std::size_t index = needed.size(); needed.size() > 1 && index-- > 0;) {
    Keys others = needed;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
    if (split_sets(sets, others).size() == parts.size()) {
      needed = others;
    }
  }
  return needed;
}

std::vector<double> numbers_of(const Series& series, std::span<const RowIndex> rows) {
  std::vector<double> numbers;
  for (const RowIndex row : rows) {
    if (const double number = series.number(row); !std::isnan(number)) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

} // namespace gbench::analyze
