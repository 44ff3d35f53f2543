#pragma once

#include "results/json.hpp"
#include "results/output_files.hpp"
#include "results/report.hpp"
#include "results/writer.hpp"

#include <functional>

namespace gbench {

enum class Format : std::uint8_t {
  table,
  csv,
  json,
  markdown,
  nvbench_csv,
  nvbench_json,
  nvbench_markdown
};

inline bool is_for_people(Format format) {
  return format == Format::table || format == Format::markdown;
}

struct Destination {
  Format format = Format::table;
  /// The path is empty for stdout.
  fs::path path{};
  /// The number of rows that a resumed CSV file already has.
  std::int64_t kept_rows = 0;
  /// The names that --columns gives. Without any, the format chooses.
  Names columns{};
};

/// The file that an option names, with {host}, {rank} and {date} expanded. Among several ranks, a
/// name without {rank} gets it before the extension.
fs::path expand_file_name(std::string pattern);

/// Returns the format that the file's extension names, if there is one.
std::optional<Format> known_format(const fs::path& path);
/// Throws UsageError if the file's extension names no format.
Format format_of_file(const fs::path& path);

std::string host_name();
/// When this process started, in UTC and ISO 8601.
const std::string& command_date();

/// What some formats record beside the rows.
struct RunFacts {
  /// Called only if needed, since it asks compilers for their versions.
  std::function<Context()> context;
  Names command_line{};
  std::vector<DeviceInfo> devices{};
  std::vector<const Benchmark*> benchmarks{};
  /// Whether --shard dealt this rank no points.
  bool is_idle_shard = false;
  /// The names of the options that the user gave.
  Names given_options{};
};

/// Every destination of a run. Making one replaces each file by a whole document without rows.
class Outputs {
public:
  /// `files` has the files that a run has already opened.
  Outputs(const std::vector<Destination>& destinations, Schema schema, Report report,
          const RunFacts& facts, OutputFiles* files = nullptr);

  /// Numbers the row. If one destination fails, the others still get it.
  void add(Row row);
  /// Works like `add`, for a row that the resumed file already has.
  void add_kept(Row row);
  /// Adds more objects to the JSON files, under that key. Call it after the last row.
  void add_appendix(const std::string& key, const Schema& schema, const std::vector<Row>& rows);
  void finish();

private:
  struct Output {
    Format format;
    Sink* sink;
    bool is_continued;
    std::int64_t rows;
    /// This is empty unless --columns chooses.
    Schema columns;
    std::unique_ptr<Writer> writer{};
    bool broken = false;

    void add(Row& row);
  };

  void for_each_output(const std::function<void(Output&)>& action);

  Schema schema_;
  bool is_idle_shard_;
  Sink stdout_;
  OutputFiles own_files_;
  std::vector<Output> outputs_;
  /// This is null unless a burn's summary goes to stderr.
  std::unique_ptr<Writer> summary_;
};

} // namespace gbench
