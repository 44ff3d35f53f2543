#include "results/outputs.hpp"

#include "base/console.hpp"
#include "base/launcher.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "results/burn_table.hpp"
#include "results/column_choice.hpp"
#include "results/csv.hpp"
#include "results/nvbench/nvbench.hpp"
#include "results/table.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <exception>
#include <unistd.h>

namespace gbench {
namespace {

void expand(std::string& text, std::string_view placeholder, const std::string& value) {
  for (std::size_t at = text.find(placeholder); at != std::string::npos;
       at = text.find(placeholder, at + value.size())) {
    text.replace(at, placeholder.size(), value);
  }
}

const std::time_t start_time = std::time(nullptr);

} // namespace

const std::string& command_date() {
  static const std::string date = [] {
    std::array<char, 32> text{};
    return std::string(text.data(),
                       std::strftime(text.data(), text.size(), "%FT%TZ", std::gmtime(&start_time)));
  }();
  return date;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

fs::path expand_file_name(std::string pattern) {
  const std::optional<Rank> rank = launcher_rank();
  const std::string number = std::to_string(rank.value_or(Rank{}).number);
  const bool names_rank = contains(pattern, "{rank}");
  expand(pattern, "{host}", host_name());
  expand(pattern, "{rank}", number);
  // Windows, scp and the stores of CI artifacts all stumble over a colon.
  expand(pattern, "{date}", join(split(command_date(), ':'), ""));
  fs::path path = pattern;
  // A pipe or /dev/null has no content to overwrite.
  if (std::error_code is_new; rank && rank->count != 1 && !names_rank && path.has_filename() &&
                              !fs::is_other(path, is_new)) {
    path.replace_extension(number + path.extension().string());
  }
  return path;
}

std::optional<Format> known_format(const fs::path& path) {
  static const std::map<std::string, Format> formats{
      {".csv", Format::csv}, {".json", Format::json}, {".md", Format::markdown}};
  const auto format = formats.find(lower(path.extension().string()));
  return format == formats.end() ? std::nullopt : std::optional(format->second);
}

Format format_of_file(const fs::path& path) {
  if (const std::optional<Format> format = known_format(path)) {
    return *format;
  }
  throw UsageError("--output {}: the name must end in .csv, .json or .md", path.string());
}

Outputs::Outputs(const std::vector<Destination>& destinations, Schema schema, Report report,
                 const RunFacts& facts, OutputFiles* files)
    : schema_(std::move(schema)), is_idle_shard_(facts.is_idle_shard) {
  OutputFiles& opened = files != nullptr ? *files : own_files_;
  for (const Destination& destination : destinations) {
    outputs_.push_back({destination.format,
                        destination.path.empty() ? &stdout_ : &opened.open(destination.path),
                        destination.kept_rows > 0, destination.kept_rows,
                        chosen_columns(schema_, destination.columns)});
  }
  // Whatever can take time or be interrupted comes before the first file is touched.
  Context context;
  if (std::ranges::count(destinations, Format::json, &Destination::format) > 0) {
    const console::StdoutDiversion diversion;
    context = facts.context();
  }
  throw_if_interrupted();
  set_state_of_results("no row was measured");
  const bool is_burn = std::ranges::count(schema_, column::elapsed, &Column::name) > 0;
  for (Output& output : outputs_) {
    Sink& sink = *output.sink;
    if (is_burn && &sink == &stdout_ && output.format != Format::table &&
        output.format != Format::markdown && !console::is_quiet()) {
      summary_ = make_burn_summary_writer();
    }
    const TableChoices choices{.report = report,
                               .columns = output.columns,
                               .given_options = facts.given_options,
                               .shows_every_setting =
                                   report == Report::full || output.format == Format::markdown};
    switch (output.format) {
    case Format::table:
      output.writer = is_burn && report == Report::all_medians && output.columns.empty()
                          ? make_burn_table_writer(sink, schema_)
                          : make_table_writer(sink, schema_, choices, facts.benchmarks);
      break;
    case Format::csv:
      output.writer = make_csv_writer(sink, output.columns.empty() ? schema_ : output.columns,
                                      !output.is_continued);
      break;
    case Format::json:
      output.writer = make_json_writer(sink, schema_, context);
      break;
    case Format::nvbench_csv:
      output.writer = nvbench::make_writer(sink, schema_, facts, nvbench::csv_text);
      break;
    case Format::nvbench_json:
      output.writer = nvbench::make_writer(sink, schema_, facts, nvbench::json_text);
      break;
    case Format::nvbench_markdown:
      output.writer = nvbench::make_writer(sink, schema_, facts, nvbench::markdown_text);
      break;
    case Format::markdown:
      output.writer = make_markdown_writer(sink, schema_, choices, facts.benchmarks);
      break;
    }
  }
}

void Outputs::Output::add(Row& row) {
  row.set(column::row, rows++);
  writer->add(row);
}

void Outputs::add(Row row) {
  // Rows that went only to stdout or to a pipe may not have reached a reader.
  set_state_of_results(nullptr);
  if (summary_) {
    summary_->add(row);
  }
  for_each_output([&](Output& output) {
    output.add(row);
    if (output.sink->is_own_file()) {
      set_state_of_results("the rows so far are saved");
    }
  });
}

void Outputs::add_kept(Row row) {
  for_each_output([&](Output& output) {
    if (!output.is_continued) {
      output.add(row);
    }
  });
}

void Outputs::add_appendix(const std::string& key, const Schema& schema,
                           const std::vector<Row>& rows) {
  for_each_output([&](Output& output) { output.writer->add_appendix(key, schema, rows); });
}

void Outputs::finish() {
  for_each_output([&](Output& output) {
    output.writer->finish();
    // An empty line tells this file from that of a rank that died. JSON's context says so itself.
    if (is_idle_shard_ && output.format != Format::json) {
      output.sink->write("\n");
    }
    output.sink->finish();
  });
  if (summary_) {
    summary_->finish();
  }
}

void Outputs::for_each_output(const std::function<void(Output&)>& action) {
  std::exception_ptr first_error;
  for (Output& output : outputs_) {
    try {
      if (!output.broken) {
        action(output);
      }
    } catch (const Interrupted&) {
      output.broken = true;
      first_error = first_error ? first_error : std::current_exception();
    } catch (const std::exception& error) {
      output.broken = true;
      if (first_error) {
        console::error(error.what());
      } else {
        first_error = std::current_exception();
      }
    }
  }
  if (first_error) {
    std::rethrow_exception(first_error);
  }
}

} // namespace gbench
