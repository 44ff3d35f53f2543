#include "cli/printed_tables.hpp"

#include "analyze/frame_output.hpp"
#include "analyze/meaning.hpp"
#include "base/text.hpp"
#include "results/layout.hpp"

#include <algorithm>

namespace gbench {
namespace {

using namespace analyze;

struct Family {
  /// The words that the paths of all its benchmarks start with.
  Names common_words;
  Rows rows;
};

std::vector<Family> families_of(const Frame& frame) {
  const Series& paths = frame[column::benchmark];
  std::map<std::string, Family> by_word;
  for (const Rows& rows : group_rows(frame.all_rows(), {&paths})) {
    const Names words = split(paths.text(rows.front()), ' ');
    Family& family =
        by_word.try_emplace(words.empty() ? "" : words.front(), Family{words, {}}).first->second;
    Names& common = family.common_words;
    common.erase(std::ranges::mismatch(common, words).in1, common.end());
    family.rows.insert(family.rows.end(), rows.begin(), rows.end());
  }
  std::vector<Family> families;
  for (auto& [word, family] : by_word) {
    std::ranges::sort(family.rows);
    families.push_back(std::move(family));
  }
  std::ranges::sort(families, {}, [](const Family& family) { return family.rows.front(); });
  return families;
}

/// Options and labels come before the circumstances of a run, such as its date.
std::set<std::string> key_columns(const Frame& frame) {
  Keys candidates;
  for (const Kind kind :
       {Kind::label, Kind::problem, Kind::tuning, Kind::measuring, Kind::context}) {
    for (const Series& series : frame.columns) {
      if (series.column().kind == kind && !is_annotation(series.name())) {
        candidates.push_back(&series);
      }
    }
  }
  std::set<std::string> names;
  for (const Series* key : distinguishing_keys({frame.all_rows()}, candidates)) {
    names.insert(key->name());
  }
  return names;
}

/// The title has the words that the paths have in common.
void shorten_paths(Frame& frame, std::size_t common_letters) {
  const Series& paths = frame[column::benchmark];
  std::vector<Value> rests;
  for (const RowIndex row : frame.all_rows()) {
    rests.emplace_back(std::string(trim(paths.text(row).substr(common_letters))));
  }
  frame.set(Series::of_values(paths.column(), std::move(rests)));
}

void print_table(Frame frame, const Arrangement& how, const Glossary& glossary,
                 const std::string& title, Page& page) {
  std::map<std::string, std::string> units;
  for (const std::string& rate : {column::bandwidth, column::throughput}) {
    units[rate] = unit_of(frame, frame[rate].column());
  }
  const std::string headline =
      frame.size > 0 ? headline_of(frame, glossary, frame.all_rows()).name() : "";
  if (!title.empty()) {
    shorten_paths(frame, title.size());
  }
  Arranged result = arrange(std::move(frame), how);
  const bool chooses_columns = how.selection.empty() && !how.unstack;
  // A rate's heading has its unit, if there is only one.
  std::erase_if(result.frame.columns, [&](const Series& series) {
    return chooses_columns && std::ranges::any_of(units, [&](const auto& rate) {
             return series.name() == unit_column_of(rate.first) && !rate.second.empty();
           });
  });
  std::set<std::string> keys = key_columns(result.frame);
  keys.insert(how.groups.begin(), how.groups.end());
  const auto place_of = [&](const Series& series) {
    if (series.name() == column::row || series.name() == column::name ||
        keys.contains(series.name())) {
      return 0;
    }
    return series.name() == headline ? 1 : 2;
  };
  if (chooses_columns) {
    std::ranges::stable_sort(result.frame.columns, {}, place_of);
  }
  Grid grid = grid_of(result.frame, units);
  grid.hint = "choose with --select";
  for (std::size_t index = 0; index < grid.headings.size(); ++index) {
    const Series& series = result.frame.columns[index];
    Grid::Heading& heading = grid.headings[index];
    heading.is_key = place_of(series) == 0;
    heading.rank =
        chooses_columns && place_of(series) == 2 ? std::max(rank_of(series.column()), 1) : 0;
  }
  if (const std::string& caption = result.caption.empty() ? title : result.caption;
      !caption.empty()) {
    page.title(caption);
  }
  page.grid(grid);
}

} // namespace

void print_tables(Frame frame, const Arrangement& how, const Glossary& glossary, Page& page) {
  if (frame.find(column::bandwidth_unit) != nullptr ||
      unit_of(frame, frame[column::bandwidth].column()) == megabytes_per_second.name) {
    to_gigabytes(frame);
  }
  const std::vector<Family> families =
      how.pools() || !how.selection.empty() ? std::vector<Family>{} : families_of(frame);
  if (families.size() < 2) {
    const std::string title = families.empty() ? "" : join(families.front().common_words, " ");
    print_table(std::move(frame), how, glossary, title, page);
    return;
  }
  for (const Family& family : families) {
    print_table(frame.take(family.rows), how, glossary, join(family.common_words, " "), page);
  }
}

} // namespace gbench
