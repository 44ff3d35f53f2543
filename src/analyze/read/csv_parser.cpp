#include "analyze/read/csv_parser.hpp"

#include <utility>

namespace gbench::analyze {

void Records::visit(const std::function<void(Fields, std::size_t)>& visitor) const {
  std::vector<std::string_view> fields;
  std::size_t field = 0;
  std::size_t start = 0;
  for (const auto& [end_field, line] : records_) {
    fields.clear();
    for (; field < end_field; start = field_ends_[field++]) {
      fields.emplace_back(&text_[start], field_ends_[field] - start);
    }
    visitor(fields, line);
  }
}

CsvParser::CsvParser(char separator) : separator_(separator) {}

bool CsvParser::feed(std::string_view text, std::size_t line) {
  while (!text.empty() && state_ != State::stray_quote) {
    if (state_ == State::before_record || state_ == State::before_field) {
      text = read_blanks(text, line);
    } else if (state_ == State::unquoted) {
      text = read_unquoted(text);
    } else if (state_ == State::quoted) {
      text = read_quoted(text);
    } else {
      text = read_after_quotes(text);
    }
  }
  return state_ != State::stray_quote;
}

bool CsvParser::finish() {
  return state_ != State::quoted && feed("\n", record_line_);
}

Records CsvParser::take() {
  Records whole = std::exchange(records_, {});
  const std::size_t fields = whole.records_.empty() ? 0 : whole.records_.back().end_field;
  const std::size_t bytes = fields == 0 ? 0 : whole.field_ends_[fields - 1];
  records_.text_.reserve(whole.text_.size() + (whole.text_.size() / 8));
  records_.field_ends_.reserve(whole.field_ends_.size() + (whole.field_ends_.size() / 8));
  records_.text_ += whole.text_.substr(bytes);
  for (const std::size_t end : std::span(whole.field_ends_).subspan(fields)) {
    records_.field_ends_.push_back(end - bytes);
  }
  return whole;
}

inline std::string_view CsvParser::read_blanks(std::string_view text, std::size_t line) {
  const char letter = text.front();
  if (is_blank(letter) || (!is_in_record() && (letter == '\n' || letter == '\r'))) {
    return text.substr(1);
  }
  if (!is_in_record()) {
    record_line_ = line;
  }
  state_ = letter == '"' ? State::quoted : State::unquoted;
  return text.substr(letter == '"' ? 1 : 0);
}

inline std::string_view CsvParser::read_unquoted(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && !ends_field(text[size]) && text[size] != '"') {
    ++size;
  }
  std::string& letters = records_.text_;
  letters += text.substr(0, size);
  if (size == text.size()) {
    return {};
  }
  if (text[size] == '"') {
    state_ = State::stray_quote;
    return {};
  }
  const std::size_t start = records_.field_ends_.empty() ? 0 : records_.field_ends_.back();
  while (letters.size() > start && is_blank(letters.back())) {
    letters.pop_back();
  }
  end_field(text[size]);
  return text.substr(size + 1);
}

inline std::string_view CsvParser::read_quoted(std::string_view text) {
  const std::size_t quote = text.find('"');
  records_.text_ += text.substr(0, quote);
  if (quote == std::string_view::npos) {
    return {};
  }
  state_ = State::after_quote;
  return text.substr(quote + 1);
}

inline std::string_view CsvParser::read_after_quotes(std::string_view text) {
  if (const char letter = text.front(); letter == '"' && state_ == State::after_quote) {
    records_.text_ += letter;
    state_ = State::quoted;
  } else if (ends_field(letter)) {
    end_field(letter);
  } else {
    state_ = is_blank(letter) ? State::after_field : State::stray_quote;
  }
  return text.substr(1);
}

inline bool CsvParser::is_blank(char letter) const {
  return (letter == ' ' || letter == '\t') && letter != separator_;
}

inline bool CsvParser::ends_field(char letter) const {
  return letter == separator_ || letter == '\n' || letter == '\r';
}

inline void CsvParser::end_field(char terminator) {
  records_.field_ends_.push_back(records_.text_.size());
  if (terminator == separator_) {
    state_ = State::before_field;
  } else {
    records_.records_.push_back({records_.field_ends_.size(), record_line_});
    state_ = State::before_record;
  }
}

} // namespace gbench::analyze
