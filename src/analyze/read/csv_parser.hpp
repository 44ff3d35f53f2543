#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

namespace gbench::analyze {

/// libcsv, a record at a time.
class CsvParser {
public:
  explicit CsvParser(char separator);
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser();

  /// Takes text with no line end but at its end. False for a stray quote.
  bool feed(std::string_view text);
  /// At the end of the file. False inside quotes.
  bool finish();

  [[nodiscard]] bool has_record() const { return has_record_; }
  /// Valid until `clear`.
  const std::vector<std::string_view>& fields();
  void clear();

private:
  static void add_field(void* text, std::size_t size, void* self);
  static void end_record(int terminator, void* self);

  csv_parser parser_{};
  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<std::string_view> fields_;
  bool has_record_ = false;
};

} // namespace gbench::analyze
