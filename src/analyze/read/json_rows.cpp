#include "analyze/read/json_rows.hpp"

#include <nlohmann/json.hpp>

namespace gbench::analyze {

/// Each method moves past one piece of JSON, or returns false if that piece does not come next.
class RepeatedRows::Scanner {
public:
  explicit Scanner(std::string_view text) : text_(text) {}

  [[nodiscard]] std::size_t offset() const { return at_; }

  bool symbol(char letter) {
    if (accept(letter)) {
      return true;
    }
    skip_blanks();
    return accept(letter);
  }

  bool word(std::string_view expected) {
    skip_blanks();
    const bool is_next = text_.substr(at_).starts_with(expected);
    at_ += is_next ? expected.size() : 0;
    return is_next;
  }

  bool value(Cell& cell) {
    skip_blanks();
    cell.is_null = next() == 'n';
    switch (next()) {
    case 'n':
      return word("null");
    case 't':
      cell.text = "True";
      return word("true");
    case 'f':
      cell.text = "False";
      return word("false");
    case '"':
      return string(cell);
    default:
      return number(cell.text);
    }
  }

  bool list_of_numbers(std::vector<std::string_view>& numbers) {
    if (!symbol('[')) {
      return false;
    }
    for (bool has_more = true; has_more; has_more = symbol(',')) {
      skip_blanks();
      if (!number(numbers.emplace_back())) {
        return false;
      }
    }
    return symbol(']');
  }

private:
  [[nodiscard]] char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  bool accept(char letter) {
    const bool is_next = next() == letter;
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  void skip_blanks() {
    while (next() <= ' ' && (next() == ' ' || next() == '\n' || next() == '\r' || next() == '\t')) {
      ++at_;
    }
  }

  std::size_t skip_digits() {
    const std::size_t start = at_;
    while (next() >= '0' && next() <= '9') {
      ++at_;
    }
    return at_ - start;
  }

  /// Refuses -0, and a number that may be beyond the range of a double.
  bool number(std::string_view& text) {
    constexpr std::size_t most_digits = 100;
    const std::size_t start = at_;
    accept('-');
    if ((!accept('0') && skip_digits() == 0) || (accept('.') && skip_digits() == 0)) {
      return false;
    }
    if (accept('e') || accept('E')) {
      at_ += next() == '-' || next() == '+' ? 1U : 0U;
      if (const std::size_t digits = skip_digits(); digits == 0 || digits > 2) {
        return false;
      }
    }
    text = text_.substr(start, at_ - start);
    return text.size() <= most_digits && text != "-0";
  }

  bool string(Cell& cell) {
    const std::size_t start = at_++;
    bool is_plain = true;
    for (; at_ < text_.size() && text_[at_] != '"'; ++at_) {
      const auto byte = static_cast<unsigned char>(text_[at_]);
      if (byte == '\\' || byte < ' ' || byte > '~') {
        is_plain = false;
        at_ += byte == '\\' ? 1U : 0U;
      }
    }
    if (!accept('"')) {
      return false;
    }
    const std::string_view quoted = text_.substr(start, at_ - start);
    if (!is_plain && quoted != cell.encoded) {
      const auto parsed = nlohmann::json::parse(quoted, nullptr, false);
      if (!parsed.is_string()) {
        return false;
      }
      cell.encoded = quoted;
      cell.decoded = parsed.get<std::string>();
    }
    cell.text = is_plain ? quoted.substr(1, quoted.size() - 2) : cell.decoded;
    return true;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

Builder::Slot RepeatedRows::learn_key(std::size_t position, const std::string& name) {
  if (position == cells_.size()) {
    cells_.emplace_back();
  }
  Cell& cell = cells_[position];
  if (cell.key.empty() || cell.name != name) {
    cell = {.name = name, .key = nlohmann::json(name).dump(), .holds_samples = name == samples_key};
    cell.slot = cell.holds_samples ? 0 : builder_.column(name);
  }
  return cell.slot;
}

void RepeatedRows::read(std::size_t key_count) {
  cells_.resize(key_count);
  for (std::size_t length = scan_row(input_.peek()); length > 0; length = scan_row(input_.peek())) {
    store_row(length);
  }
}

/// Returns the length of the comma and the row at the start of the text, or 0 if it refuses them.
std::size_t RepeatedRows::scan_row(std::string_view text) {
  Scanner scanner(text);
  samples_.clear();
  if (!scanner.symbol(',') || !scanner.symbol('{')) {
    return 0;
  }
  for (Cell& cell : cells_) {
    if ((&cell != cells_.data() && !scanner.symbol(',')) || !scanner.word(cell.key) ||
        !scanner.symbol(':') ||
        !(cell.holds_samples ? scanner.list_of_numbers(samples_) : scanner.value(cell))) {
      return 0;
    }
    cell.end = scanner.offset();
  }
  return scanner.symbol('}') ? scanner.offset() : 0;
}

void RepeatedRows::store_row(std::size_t length) {
  std::size_t skipped = 0;
  for (const Cell& cell : cells_) {
    if (!cell.is_null) {
      // The input follows the cells, so that an error names the line of its cell.
      input_.skip(cell.end - skipped);
      skipped = cell.end;
      if (!cell.holds_samples) {
        builder_.put(cell.slot, cell.text);
      }
    }
  }
  if (!samples_.empty()) {
    const Builder::Slot time = builder_.column(column::time);
    std::vector<double>& times = source_.samples[builder_.rows()];
    for (const std::string_view sample : samples_) {
      times.push_back(builder_.number(time, sample));
    }
  }
  input_.skip(length - skipped);
  builder_.end_row();
}

} // namespace gbench::analyze
