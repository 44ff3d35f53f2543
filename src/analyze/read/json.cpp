#include "analyze/read/declarations.hpp"
#include "analyze/read/formats.hpp"
#include "analyze/read/json_rows.hpp"
#include "analyze/read/nvbench.hpp"
#include "base/text.hpp"
#include "results/roles.hpp"

#include <nlohmann/json.hpp>

#include <charconv>
#include <istream>

namespace gbench::analyze {
namespace {

using Json = nlohmann::json;

std::string text_at(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// `columns` is an object by name, or a list of objects that each have a name.
void read_declarations(const Json& document, Builder& builder, Source& source) {
  const auto columns = document.find("columns");
  if (columns == document.end() || !columns->is_structured()) {
    return;
  }
  for (const auto& [key, entry] : columns->items()) {
    const std::string name = columns->is_object() ? key : text_at(entry, "name");
    const std::string role = text_at(entry, "role");
    // A later release may have more roles. Those columns are read as if nothing were declared.
    std::optional<Column> column = declared_column(name, role, text_at(entry, "unit"));
    if (!column) {
      continue;
    }
    const auto headline = entry.find("headline");
    column->is_headline |= headline != entry.end() && *headline == true;
    check_declared_unit(*column, builder.glossary());
    const bool is_unknown = builder.glossary().find(name) == nullptr && !is_annotation(name);
    if (is_unknown || name == column::roles) {
      source.has_unknown_columns = true;
      builder.infer_option_types();
    }
    if (name == column::roles) {
      builder.keep_spelling();
    }
    if (is_unknown || column->is_option() || column->is_headline) {
      source.declared.push_back(*column);
    }
  }
}

/// Passes gbench's rows to the builder as they come, and keeps only the rest of the document.
class Events final : public Json::json_sax_t {
public:
  Events(Input& input, Builder& builder, Source& source)
      : builder_(builder), source_(source), repeated_rows_(input, builder, source) {}

  [[nodiscard]] const Json& document() const { return document_; }
  [[nodiscard]] bool has_rows() const { return has_rows_; }
  [[nodiscard]] bool is_in_rows() const { return place_ != Place::elsewhere; }
  [[nodiscard]] const std::string& syntax_error() const { return syntax_error_; }

  bool null() override { return place_ == Place::row || value(nullptr, ""); }
  bool boolean(bool on) override { return value(on, on ? "True" : "False"); }
  bool number_integer(std::int64_t number) override { return integer(number); }
  bool number_unsigned(std::uint64_t number) override { return integer(number); }
  bool number_float(double number, const std::string& text) override { return value(number, text); }
  bool string(std::string& text) override { return value(text, text); }
  bool binary(Json::binary_t& /*bytes*/) override { return false; }

  bool key(std::string& name) override {
    if (place_ != Place::row) {
      key_ = name;
      return true;
    }
    slot_ = repeated_rows_.learn_key(position_++, name);
    in_sample_times_ = name == samples_key;
    return true;
  }

  bool start_object(std::size_t /*size*/) override {
    if (place_ == Place::rows) {
      place_ = Place::row;
      position_ = 0;
      return true;
    }
    return open(Json::object());
  }

  bool end_object() override {
    if (place_ == Place::row) {
      builder_.end_row();
      place_ = Place::rows;
      // The parser has read nothing beyond the brace, so it does not notice the rows that go by.
      repeated_rows_.read(position_);
    } else {
      open_.pop_back();
    }
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    if (place_ == Place::elsewhere && open_.size() == 1 && key_ == "rows") {
      place_ = Place::rows;
      has_rows_ = true;
      read_declarations(document_, builder_, source_);
    } else if (place_ == Place::row && in_sample_times_) {
      place_ = Place::samples;
    } else {
      open(Json::array());
    }
    return true;
  }

  bool end_array() override {
    if (place_ == Place::elsewhere) {
      open_.pop_back();
    }
    place_ = place_ == Place::samples ? Place::row : Place::elsewhere;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    const std::size_t dash = message.find(" - ");
    syntax_error_ = message.substr(dash == std::string_view::npos ? 0 : dash + 3, 100);
    return false;
  }

private:
  enum class Place : std::uint8_t { elsewhere, rows, row, samples };

  template <class Integer>
  bool integer(Integer number) {
    std::array<char, 24> digits{};
    return value(number, {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }

  template <class T>
  bool value(const T& held, std::string_view text) {
    if (place_ == Place::row && !in_sample_times_) {
      builder_.put(slot_, text);
    } else if (place_ == Place::samples) {
      source_.samples[builder_.rows()].push_back(
          builder_.number(builder_.column(column::time), text));
    } else if (const Json& kept = keep(held); open_.size() == 1 && key_ == column::format_version) {
      check_format_version(kept.is_number() ? kept.get<double>() : NAN);
    }
    return true;
  }

  Json& keep(Json json) {
    if (place_ != Place::elsewhere) {
      throw Malformed("each of \"rows\" should be an object of plain values");
    }
    if (open_.empty()) {
      return document_ = std::move(json);
    }
    Json& parent = *open_.back();
    return parent.is_array() ? parent.emplace_back(std::move(json))
                             : (parent[key_] = std::move(json));
  }

  bool open(Json container) {
    constexpr std::size_t max_depth = 200;
    if (open_.size() == max_depth) {
      throw Malformed("the document is nested more than {} deep", max_depth);
    }
    open_.push_back(&keep(std::move(container)));
    return true;
  }

  Builder& builder_;
  Source& source_;
  RepeatedRows repeated_rows_;
  Json document_ = Json::object();
  std::vector<Json*> open_;
  std::string key_;
  Place place_ = Place::elsewhere;
  bool has_rows_ = false;
  Builder::Slot slot_ = 0;
  std::size_t position_ = 0;
  bool in_sample_times_ = false;
  std::string syntax_error_;
};

Context context_of(const Json& json) {
  Context context;
  const Json flat = json.flatten();
  for (const auto& [pointer, value] : flat.items()) {
    if (value.is_string()) {
      context.emplace_back(pointer, value.get<std::string>());
    } else if (value.is_boolean()) {
      context.emplace_back(pointer, value.get<bool>());
    } else if (value.is_number_integer()) {
      context.emplace_back(pointer, value.get<std::int64_t>());
    } else if (value.is_number()) {
      context.emplace_back(pointer, value.get<double>());
    }
  }
  // Shorter indices come first, so that /10 follows /9.
  std::ranges::stable_sort(context, {}, [](const auto& fact) {
    const std::size_t last = fact.first.rfind('/');
    return std::pair{fact.first.substr(0, last), fact.first.size()};
  });
  return context;
}

} // namespace

void read_json(Input& input, Builder& builder, Source& source) {
  builder.start_file('.');
  Events events(input, builder, source);
  try {
    std::istream stream(&input);
    if (!Json::sax_parse(stream, &events)) {
      if (!events.is_in_rows() || !input.peek().empty()) {
        throw Malformed("this is not valid JSON: {}", events.syntax_error());
      }
      builder.drop_row();
      source.samples.erase(builder.rows());
      warn_of_torn_row(input, input.line());
    }
  } catch (const Malformed& error) {
    throw FileError("{}:{}: {}", input.name(), input.line(), error.what());
  }
  const Json& document = events.document();
  try {
    if (events.has_rows()) {
      // A tool that has rewritten the file may have moved them behind the rows.
      if (source.declared.empty()) {
        read_declarations(document, builder, source);
      }
      source.context = context_of(document.value("context", Json::object()));
    } else if (document.contains("benchmarks")) {
      nvbench::read_document(document, builder);
    } else {
      throw FileError(R"({}:1: there is neither gbench's "rows" nor nvbench's "benchmarks")",
                      input.name());
    }
  } catch (const Malformed& error) {
    throw FileError("{}, state {}: {}", input.name(), builder.rows() - source.first_row + 1,
                    error.what());
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw FileError("{}, state {}: not as nvbench writes it:{}", input.name(),
                    builder.rows() - source.first_row + 1, message.substr(message.find(']') + 1));
  }
}

} // namespace gbench::analyze
