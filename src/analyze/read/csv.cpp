#include "results/csv.hpp"
#include "analyze/read/csv_parser.hpp"
#include "analyze/read/formats.hpp"
#include "analyze/read/nvbench_csv.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <optional>

namespace gbench::analyze {
namespace {

struct Header {
  Names titles;
  char separator = ',';
  /// The rows begin at this offset.
  std::size_t end = 0;
  std::size_t line = 0;
  std::ptrdiff_t known_titles = 0;
};

Names split_line(std::string_view line, char separator) {
  CsvParser parser(separator);
  Names titles;
  if (parser.feed(line, 1) && parser.finish()) {
    parser.take().visit(
        [&](Fields fields, std::size_t /*line*/) { titles.assign(fields.begin(), fields.end()); });
  }
  std::ranges::transform(titles, titles.begin(),
                         [](const auto& title) { return std::string(trim(title)); });
  return titles;
}

/// The header is the line, and the separator the one, that give the most known columns. So a title
/// above it is passed over, whatever it holds.
Header find_header(std::string_view head, char line_end, const Glossary& glossary) {
  constexpr std::size_t max_lines = 100;
  constexpr std::ptrdiff_t enough_titles = 5;
  const auto is_known = [&](const std::string& title) {
    return glossary.find(title) != nullptr || nvbench::is_own_title(title);
  };
  Header best;
  for (std::size_t line = 1, start = 0;
       line <= max_lines && start < head.size() && best.known_titles < enough_titles; ++line) {
    const std::size_t end = std::min(head.find(line_end, start), head.size() - 1) + 1;
    for (const char separator : {',', ';', '\t'}) {
      Names titles = split_line(head.substr(start, end - start), separator);
      if (const auto known = std::ranges::count_if(titles, is_known);
          titles.size() > 1 && known > best.known_titles) {
        best = {std::move(titles), separator, end, line, known};
      }
    }
    start = end;
  }
  return best;
}

/// pandas calls a column without a title `Unnamed: 3` when it reads the file.
bool is_unnamed(const std::string& title) {
  const std::string key = letters_and_digits(title);
  return title.empty() || (key.starts_with("unnamed") && key.size() > 7 &&
                           key.find_first_not_of("0123456789", 7) == std::string::npos);
}

/// Each time that pandas writes a table, it may put an index before the columns. Those of
/// `reset_index` have names, and are known by standing before the first column of either tool.
std::size_t count_index_columns(const Names& titles) {
  const auto first_other = std::ranges::find_if_not(titles, [](const std::string& title) {
    const std::string key = letters_and_digits(title);
    return is_unnamed(title) || key == "index" || key == "level0";
  });
  const bool starts_table = first_other != titles.end() && (lower(*first_other) == column::row ||
                                                            lower(*first_other) == "benchmark");
  return static_cast<std::size_t>(
      (starts_table ? first_other : std::ranges::find_if_not(titles, is_unnamed)) - titles.begin());
}

template <class Step>
auto at_line(const Input& input, std::size_t line, const Step& step) {
  try {
    return step();
  } catch (const Malformed& error) {
    throw FileError("{}:{}: {}", input.name(), line, error.what());
  }
}

class RowReader {
public:
  RowReader(Names titles, Builder& builder, Source& source)
      : titles_(std::move(titles)), builder_(builder), source_(source) {
    while (titles_.back().empty()) {
      titles_.pop_back();
    }
    indexes_ = count_index_columns(titles_);
    if (std::ranges::count_if(titles_, nvbench::is_own_title) > 1) {
      Names own = titles_;
      std::fill_n(own.begin(), indexes_, "");
      std::ranges::replace_if(own, is_unnamed, "");
      nvbench_table_.emplace(own);
    } else {
      find_slots();
    }
  }

  void add(Fields fields, std::size_t line) {
    if (is_blank(fields) || repeats_header(fields)) {
      return;
    }
    // A newer version may spell any other cell in a way that is not known here.
    if (version_field_ < fields.size() && fields[version_field_] != version_) {
      version_ = fields[version_field_];
      if (const double version = builder_.number(builder_.column(column::format_version), version_);
          !std::isnan(version)) {
        check_format_version(version);
      }
    }
    if (nvbench_table_) {
      const Names joined = fields.size() > titles_.size() ? nvbench::with_brackets_joined(fields)
                                                          : Names(fields.begin(), fields.end());
      const std::vector<std::string_view> cells(joined.begin(), joined.end());
      check_length(cells);
      nvbench_table_->add(cells);
      nvbench_lines_.push_back(line);
      return;
    }
    check_length(fields);
    for (const std::size_t index : wanted_fields_) {
      if (const std::optional<Builder::Slot> slot = slots_[index]) {
        builder_.put(*slot, without_formula_guard(fields[index]));
      } else if (index >= indexes_ && !fields[index].empty()) {
        throw Malformed("field {} has a value, and no name in the header", index + 1);
      }
    }
    builder_.end_row();
    last_cell_ = fields[titles_.size() - 1];
  }

  void finish(const Input& input) {
    if (nvbench_table_) {
      at_line(input, 1, [&] { nvbench_table_->find_columns(builder_); });
      for (std::size_t row = 0; row < nvbench_lines_.size(); ++row) {
        at_line(input, nvbench_lines_[row], [&] { nvbench_table_->put_row(row, builder_); });
      }
    }
  }

  /// Checks a last row that has no line end, which an editor may leave too. gbench's and sbench's
  /// last columns repeat from row to row, so a cut shows there as well.
  [[nodiscard]] bool is_torn(Fields fields) const {
    if (is_blank(fields) || fields.size() != titles_.size()) {
      return !is_blank(fields) && fields.size() < titles_.size();
    }
    const std::string last = lower(titles_.back());
    const std::string_view cell = fields.back();
    return (last == column::format_version || last == column::benchmark) &&
           (cell.empty() || (cell.size() < last_cell_.size() && last_cell_.starts_with(cell)));
  }

private:
  static bool is_blank(Fields fields) {
    return std::ranges::all_of(fields, &std::string_view::empty);
  }

  void check_length(Fields fields) const {
    if (fields.size() < titles_.size() || !is_blank(fields.subspan(titles_.size()))) {
      throw Malformed("the row has {} fields, and the header names {}{}", fields.size(),
                      titles_.size(),
                      nvbench_table_ && fields.size() > titles_.size()
                          ? "; nvbench does not quote a comma in a value, so use its --json"
                          : "");
    }
  }

  /// `gbench ... >> results.csv` repeats the header.
  [[nodiscard]] bool repeats_header(Fields fields) const {
    return std::ranges::equal(fields, titles_);
  }

  void find_slots() {
    const bool has_row = std::ranges::count(titles_, column::row, lower) > 0;
    if (std::ranges::count(titles_, column::roles, lower) > 0) {
      builder_.infer_option_types();
    }
    if (std::ranges::count(titles_, column::roles) > 0 &&
        std::ranges::count(titles_, column::benchmark) > 0) {
      builder_.keep_spelling();
    }
    for (const std::string& title : titles_) {
      // The last index is the oldest, and in sbench's files it numbers the rows.
      const bool is_index = !has_row && slots_.size() + 1 == indexes_;
      source_.has_unnamed_index |= is_index;
      if ((title.empty() || slots_.size() < indexes_) && !is_index) {
        slots_.emplace_back();
        continue;
      }
      const Builder::Slot slot =
          builder_.column(is_index ? column::row : without_formula_guard(title));
      if (std::ranges::count(slots_, slot) > 0) {
        throw Malformed("the header has the column {} twice", title);
      }
      version_field_ =
          builder_.name(slot) == column::format_version ? slots_.size() : version_field_;
      slots_.emplace_back(slot);
    }
    for (std::size_t index = 0; index < slots_.size(); ++index) {
      if (const std::optional<Builder::Slot> slot = slots_[index]; !slot || builder_.wants(*slot)) {
        wanted_fields_.push_back(index);
      }
    }
  }

  Names titles_;
  Builder& builder_;
  Source& source_;
  std::vector<std::optional<Builder::Slot>> slots_;
  std::vector<std::size_t> wanted_fields_;
  std::size_t indexes_ = 0;
  std::optional<nvbench::CsvTable> nvbench_table_;
  std::vector<std::size_t> nvbench_lines_;
  std::string last_cell_;
  std::size_t version_field_ = SIZE_MAX;
  std::string version_;
};

} // namespace

void read_csv(Input& input, Builder& builder, Source& source) {
  const char line_end = contains(input.peek(), "\n") ? '\n' : '\r';
  const Header header = find_header(input.peek(), line_end, builder.glossary());
  if (header.titles.empty()) {
    throw FileError("{}:1: no header with columns such as name and time; this is no CSV or JSON "
                    "of gbench, sbench or nvbench",
                    input.name());
  }
  input.skip(header.end);
  builder.start_file(0);
  RowReader rows =
      at_line(input, header.line, [&] { return RowReader(header.titles, builder, source); });
  const auto add = [&](Fields fields, std::size_t line) {
    at_line(input, line, [&] { rows.add(fields, line); });
  };

  // Splitting and converting take about as long as each other, so a large file gets a thread for
  // each.
  constexpr std::size_t batch_bytes = 1 << 20;
  CsvParser parser(header.separator);
  std::future<void> converting = std::async(std::launch::deferred, [] {});
  std::size_t line = header.line + 1;
  bool is_well_quoted = true;
  for (std::string_view text = input.peek(); is_well_quoted && !text.empty(); text = input.peek()) {
    text = text.substr(0, std::min(text.find(line_end), text.size() - 1) + 1);
    is_well_quoted = parser.feed(text, line);
    line += text.back() == line_end ? 1U : 0U;
    input.skip(text.size());
    if (parser.bytes() > batch_bytes && !parser.is_in_record()) {
      converting.get();
      converting =
          std::async(std::launch::async, [&add, batch = parser.take()] { batch.visit(add); });
    }
  }
  converting.get();
  parser.take().visit(add);

  const bool is_closed = is_well_quoted && parser.finish();
  if (!is_well_quoted || (!is_closed && line > parser.record_line())) {
    throw FileError("{}:{}: a quote is out of place or never closed", input.name(),
                    parser.record_line());
  }
  if (!is_closed) {
    warn_of_torn_row(input, line);
  }
  parser.take().visit([&](Fields fields, std::size_t last) {
    rows.is_torn(fields) ? warn_of_torn_row(input, last) : add(fields, last);
  });
  rows.finish(input);
}

} // namespace gbench::analyze
