#include "results/json.hpp"

#include "results/json_value.hpp"

#include <fmt/core.h>

namespace gbench {
namespace {

constexpr std::string_view ending = "\n]}\n";

class JsonWriter : public Writer {
public:
  JsonWriter(Sink& sink, const Schema& schema, const Context& context)
      : sink_(sink), schema_(schema) {
    Json facts = Json::object();
    for (const auto& [pointer, value] : context) {
      facts[Json::json_pointer(pointer)] = json_of(value);
    }
    sink_.write(fmt::format("{{\"format-version\": {},\n\"context\": {},\n\"rows\": [",
                            format_version, dump(facts, 2)),
                ending);
  }

  void add(const Row& row) override {
    Json object = Json::object();
    for (const Column& column : schema_) {
      object[column.name] = json_of(row[column.name]);
    }
    if (!row.samples.empty()) {
      object["sample-times"] = row.samples;
    }
    sink_.write(std::exchange(separator_, ",\n") + dump(object), ending);
  }

private:
  Sink& sink_;
  const Schema& schema_;
  std::string separator_ = "\n";
};

} // namespace

std::string valid_utf8(std::string_view text) {
  return Json::parse(dump(Json(text))).get<std::string>();
}

std::unique_ptr<Writer> make_json_writer(Sink& sink, const Schema& schema, const Context& context) {
  return std::make_unique<JsonWriter>(sink, schema, context);
}

} // namespace gbench
