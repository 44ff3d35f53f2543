#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gbench::analyze {

using Fields = std::span<const std::string_view>;

/// Parsed records, each with the line that it starts on.
class Records {
public:
  void visit(const std::function<void(Fields, std::size_t line)>& visitor) const;
  [[nodiscard]] std::size_t bytes() const { return text_.size() + field_ends_.size(); }

private:
  friend class CsvParser;
  struct Record {
    std::size_t end_field;
    std::size_t line;
  };

  std::string text_;
  std::vector<std::size_t> field_ends_;
  std::vector<Record> records_;
};

/// Splits CSV into records, and is fed a line at a time. It reads RFC 4180, with these additions:
/// a record ends at LF, CR or both, blank lines are skipped, and spaces and tabs around a field are
/// dropped unless they are inside its quotes.
///
/// No library does this job, because the reader needs the line of each record, line ends inside
/// quotes, and an error for a stray quote. The parsers under a permissive licence lack some of
/// that.
class CsvParser {
public:
  explicit CsvParser(char separator);

  /// Takes a line, or a piece of one. Returns false at a stray quote, and must then get no more.
  bool feed(std::string_view text, std::size_t line);
  /// Ends a last record that has no line end. Returns false if a quote is still open.
  bool finish();

  /// Quotes may spread a record over several lines.
  [[nodiscard]] bool is_in_record() const { return state_ != State::before_record; }
  [[nodiscard]] std::size_t record_line() const { return record_line_; }
  [[nodiscard]] std::size_t bytes() const { return records_.bytes(); }

  /// Returns the whole records so far. The start of an unfinished one stays.
  Records take();

private:
  enum class State : std::uint8_t {
    before_record,
    before_field,
    unquoted,
    quoted,
    /// The last byte either closed the field, or is the first of two quotes that stand for one.
    after_quote,
    after_field,
    stray_quote,
  };

  /// Each of these reads from the start of a text that is not empty, and returns the rest.
  std::string_view read_blanks(std::string_view text, std::size_t line);
  std::string_view read_unquoted(std::string_view text);
  std::string_view read_quoted(std::string_view text);
  std::string_view read_after_quotes(std::string_view text);

  [[nodiscard]] bool is_blank(char letter) const;
  [[nodiscard]] bool ends_field(char letter) const;
  /// The terminator is the separator or a line end. A line end also ends the record.
  void end_field(char terminator);

  char separator_;
  State state_ = State::before_record;
  Records records_;
  std::size_t record_line_ = 0;
};

} // namespace gbench::analyze
