#include "benchmarks/histogram/levels.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <random>

namespace gbench::histogram {
namespace {

/// Numbers are ASCII, so dropping zeros and byte order marks reads UTF-8 and UTF-16 alike.
Names lines_of(std::string text) {
  text.erase(0, text.find_first_not_of("\xEF\xBB\xBF\xFE\xFF"));
  std::erase(text, '\0');
  return split(text, contains(text, "\n") ? '\n' : '\r');
}

/// Returns the line without a comment, and without the quotes and empty cells that a spreadsheet
/// adds.
std::string_view cell_of(std::string_view line) {
  constexpr std::string_view padding = " \t\r\",;";
  // A spreadsheet's #N/A is no comment.
  line = line.substr(0, line.find("# "));
  line = line.substr(0, line.find_last_not_of(padding) + 1);
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t\";")));
  return line;
}

template <class Float>
std::optional<Exact> parse(std::string_view cell) {
  cell.remove_prefix(cell.starts_with('+') && !cell.starts_with("+-") ? 1 : 0);
  Float number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  return error == std::errc{} && end == cell.data() + cell.size() ? std::optional<Exact>(number)
                                                                  : std::nullopt;
}

/// A title is made of words. NA, #VALUE!, a mistyped number and a number with a label are not
/// titles.
bool is_title(std::string_view cell) {
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  const std::string_view last_word = cell.substr(cell.find_last_of(" \t:=,;") + 1);
  return !contains("#+-.0123456789", cell.substr(0, 1)) &&
         std::ranges::count_if(cell, is_letter) > 2 && !parse<double>(last_word);
}

std::string why_invalid_as_next(Exact level, const std::vector<Exact>& before,
                                const SampleType& type) {
  std::string why_invalid = type.why_invalid(level);
  if (!why_invalid.empty() || before.empty()) {
    return why_invalid;
  }
  if (level <= before.back()) {
    return fmt::format("levels must rise, but the one before is {}",
                       to_text(value_of(before.back())));
  }
  return type.rank_from(level) > type.rank_from(before.back())
             ? ""
             : fmt::format("{} cannot tell it from the level before", type->name);
}

/// Returns a function that gives the place of level `i` in the point's spacing, in steps of an even
/// bin.
std::function<double(double)> spacing_of(const Point& point, const Problem& problem) {
  const std::string& name = point[option::levels];
  const double bins = problem.bins;
  const Exact span = problem.upper - problem.lower;
  if (name == "quadratic") {
    return [=](double i) { return i * i / bins; };
  }
  if (name == "log") {
    // A range that does not start above 0 is moved so that it starts at 1, or at a quarter step.
    const Exact start = problem.lower > 0 ? problem.lower : std::min<Exact>(1, span / bins / 4);
    const Exact growth = std::log1p(span / start);
    return [=](double i) {
      return static_cast<double>(bins * start / span * std::expm1(growth * i / bins));
    };
  }
  if (name == "jittered") {
    // Less than one value would be rounded away.
    const double reach =
        std::max(0.25, problem.type->floating ? 0 : static_cast<double>(bins / span));
    return [=, random = std::mt19937_64(point.count(options::seed))](double i) mutable {
      return i + (reach * (std::ldexp(static_cast<double>(random()), -63) - 1));
    };
  }
  return [](double i) { return i; };
}

void make_uneven(std::vector<Rank>& levels) {
  const Rank width = levels[1] - levels[0];
  const auto differs = [&](Rank low, Rank high) { return high - low != width; };
  if (levels.size() > 2 && width > 1 &&
      std::ranges::adjacent_find(levels, differs) == levels.end()) {
    --levels[1];
  }
}

std::vector<Rank> generate(const Point& point, const Problem& problem) {
  const std::function<double(double)> place_of = spacing_of(point, problem);
  const bool jittered = point[option::levels] == "jittered";
  std::vector<Rank> levels{problem.first};
  levels.reserve(std::size_t{problem.bins} + 1);
  for (std::uint32_t i = 1; i < problem.bins; ++i) {
    const Exact level =
        problem.lower + ((problem.upper - problem.lower) * place_of(i) / problem.bins);
    const Rank rank =
        problem.type.rank_from(jittered && !problem.type->floating ? std::round(level) : level);
    // Where the type has too few values for the spacing, levels take neighbouring ones.
    levels.push_back(std::clamp(rank, levels.back() + 1, problem.last + 1 - (problem.bins - i)));
  }
  levels.push_back(problem.last + 1);
  if (jittered) {
    make_uneven(levels);
  }
  return levels;
}

} // namespace

std::vector<Exact> read_levels(const std::string& file, const SampleType& type) {
  std::vector<Exact> levels;
  int number = 0;
  for (const std::string& line : lines_of(read_file_once(file))) {
    ++number;
    const std::string_view cell = cell_of(line);
    const std::optional<Exact> level = type->floating ? parse<double>(cell) : parse<Exact>(cell);
    if (cell.empty() || (!level && levels.empty() && is_title(cell))) {
      continue;
    }
    const std::string why_invalid =
        level ? why_invalid_as_next(*level, levels, type)
              : "write one number a line, with a decimal point and no thousands separator";
    if (!level || !why_invalid.empty()) {
      throw InvalidPoint("--levels-file {}: line {}, '{}': {}", file, number,
                         printable(cell.substr(0, 40)), why_invalid);
    }
    levels.push_back(*level);
  }
  if (levels.size() < 2) {
    throw InvalidPoint("--levels-file {}: a bin needs two levels, and it has {}", file,
                       levels.size());
  }
  return levels;
}

std::vector<Rank> levels_of(const Point& point) {
  const Problem problem(point);
  if (point.has(option::levels)) {
    return generate(point, problem);
  }
  std::vector<Rank> levels;
  for (const Exact level : read_levels(point[option::levels_file], problem.type)) {
    levels.push_back(problem.type.rank_from(level));
  }
  return levels;
}

} // namespace gbench::histogram
