#include "results/csv.hpp"

#include "base/text.hpp"

namespace gbench {
namespace {

class CsvWriter : public Writer {
public:
  CsvWriter(Sink& sink, const Schema& schema) : sink_(sink), schema_(schema) {
    Names header;
    for (const Column& column : schema_) {
      header.push_back(column.name);
    }
    sink_.write(join(header, ",") + '\n');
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

std::unique_ptr<Writer> make_csv_writer(Sink& sink, const Schema& schema) {
  return std::make_unique<CsvWriter>(sink, schema);
}

std::string csv_text(std::string text) {
  // Looking past apostrophes lets a reader remove exactly the one that was added.
  const std::size_t first = text.find_first_not_of("' \t\r\n");
  if (first != std::string::npos && contains("=+-@", text.substr(first, 1))) {
    text.insert(0, "'");
  }
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
    return text;
  }
  return '"' + join(split(text, '"'), "\"\"") + '"';
}

} // namespace gbench
