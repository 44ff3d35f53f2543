#include "analyze/read/csv_parser.hpp"

#include <cstdlib>

namespace gbench::analyze {

CsvParser::CsvParser(char separator) {
  csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  // A field grows by this much at a time, and an unclosed quote makes one of the whole file.
  csv_set_blk_size(&parser_, std::size_t{1} << 16);
}

CsvParser::~CsvParser() {
  csv_free(&parser_);
}

bool CsvParser::feed(std::string_view text) {
  return csv_parse(&parser_, text.data(), text.size(), add_field, end_record, this) == text.size();
}

bool CsvParser::finish() {
  return csv_fini(&parser_, add_field, end_record, this) == 0;
}

const std::vector<std::string_view>& CsvParser::fields() {
  fields_.resize(ends_.size());
  std::size_t start = 0;
  for (std::size_t field = 0; field < ends_.size(); start = ends_[field++]) {
    fields_[field] = {&text_[start], ends_[field] - start};
  }
  return fields_;
}

void CsvParser::clear() {
  text_.clear();
  ends_.clear();
  has_record_ = false;
}

void CsvParser::add_field(void* text, std::size_t size, void* self) {
  auto& parser = *static_cast<CsvParser*>(self);
  parser.text_.append(static_cast<const char*>(text), size);
  parser.ends_.push_back(parser.text_.size());
}

void CsvParser::end_record(int /*terminator*/, void* self) {
  static_cast<CsvParser*>(self)->has_record_ = true;
}

} // namespace gbench::analyze
