#include "results/csv.hpp"

#include "base/text.hpp"

namespace gbench {
namespace {

/// Looking past apostrophes lets a reader remove exactly the one that was added.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  return first != std::string_view::npos && contains("=+-@", text.substr(first, 1));
}

class CsvWriter : public Writer {
public:
  CsvWriter(Sink& sink, const Schema& schema, bool with_header) : sink_(sink), schema_(schema) {
    Names header;
    for (const Column& column : schema_) {
      header.push_back(csv_text(column.name));
    }
    sink_.write(with_header ? join(header, ",") + '\n' : "");
  }

  void add(const Row& row) override {
    Names fields;
    for (const Column& column : schema_) {
      const Value& value = row[column.name];
      if (const auto* text = std::get_if<std::string>(&value)) {
        fields.push_back(csv_text(*text));
      } else {
        fields.push_back(column.numeric && !is_set(value) ? "nan" : to_text(value));
      }
    }
    sink_.write(join(fields, ",") + '\n');
  }

private:
  Sink& sink_;
  const Schema& schema_;
};

} // namespace

std::unique_ptr<Writer> make_csv_writer(Sink& sink, const Schema& schema, bool with_header) {
  return std::make_unique<CsvWriter>(sink, schema, with_header);
}

std::string csv_text(std::string text) {
  if (looks_like_formula(text)) {
    text.insert(0, "'");
  }
  // Readers drop the blanks around a field that has no quotes.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos && trim(text).size() == text.size()) {
    return text;
  }
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

std::string_view without_formula_guard(std::string_view text) {
  return text.substr(text.starts_with('\'') && looks_like_formula(text) ? 1 : 0);
}

} // namespace gbench
