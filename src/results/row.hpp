#pragma once

#include "gbench/benchmark.hpp"
#include "gbench/value.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gbench {

inline constexpr std::int64_t format_version = 1;

enum class Kind : std::uint8_t {
  counter,   ///< row, execution
  label,     ///< what a row is about, and where it ran
  problem,   ///< these three are options
  tuning,    ///<
  measuring, ///<
  result,    ///< what was found
  context,   ///< constant over a run
};

struct Column {
  std::string name;
  Kind kind = Kind::result;
  /// A missing number is written as nan, and missing text as nothing.
  bool numeric = false;
  Unit unit = Unit::none;
  /// A result that the short table shows.
  bool in_short_table = false;
  /// A sweep's table ends with its geometric mean for each implementation.
  bool averaged = false;
  /// An option whose values come from the sweep, and are not chosen point by point.
  bool typed = false;
  std::string nvbench_axis{};
  /// The option of which this is one slot, if it has several.
  std::string tuple{};
  bool is_switch = false;
  /// The unit where `unit` does not tell it: that of an option, or of a rate that has only one.
  std::string unit_name{};
  /// The result that plots and summaries show.
  bool is_headline = false;

  [[nodiscard]] bool is_option() const {
    return kind == Kind::problem || kind == Kind::tuning || kind == Kind::measuring;
  }
};

/// The columns of a file, in order.
using Schema = std::vector<Column>;

/// Cells are switches, integers, finite reals or text. Any may be missing.
class Row {
public:
  [[nodiscard]] const Value& operator[](const std::string& column) const;
  [[nodiscard]] std::string text(const std::string& column) const {
    return to_text((*this)[column]);
  }
  [[nodiscard]] double number(const std::string& column) const {
    return to_number((*this)[column]);
  }
  [[nodiscard]] const std::map<std::string, Value>& cells() const { return cells_; }

  [[nodiscard]] bool is_ok() const;

  /// A tuple fills the columns name-0, name-1 and so on.
  void set(const std::string& column, const Value& value);
  void set(const Results& values);

  /// Counts the points in the typed order. All executions of a point share it.
  std::uint64_t point = 0;
  /// This is empty without --keep-samples.
  std::vector<double> samples;
  /// It has failed through a fault in the user's input, which the exit code is to say.
  bool is_usage_error = false;

private:
  std::map<std::string, Value> cells_;
};

/// A whole number for a quantity where zero means unknown.
template <class Number>
Value known(Number number) {
  return number > 0 ? Value{static_cast<std::int64_t>(number)} : Value{};
}

/// The columns that code reads back. docs/results.md describes them all.
namespace column {
inline const std::string row = "row";
inline const std::string execution = "execution";
inline const std::string name = "name";
inline const std::string metric = "metric";
inline const std::string time = "time";
inline const std::string bandwidth = "bandwidth";
inline const std::string bandwidth_unit = "bandwidth-unit";
inline const std::string bytes = "bytes";
inline const std::string bytes_per_second = "bytes-per-second";
inline const std::string operations = "operations";
inline const std::string peak_operations = "peak-operations-per-second";
inline const std::string peak_bytes = "peak-bytes-per-second";
inline const std::string loads = "loads";
inline const std::string throughput = "throughput";
inline const std::string throughput_unit = "throughput-unit";
inline const std::string together = "together";
inline const std::string roles = "roles";
inline const std::string source_hash = "source-hash";
inline const std::string in_cache = "in-cache";
inline const std::string throttled = "throttled";
inline const std::string status = "status";
inline const std::string reason = "reason";
inline const std::string benchmark = "benchmark-name";
inline const std::string backend = "backend";
inline const std::string device_name = "device-name";
inline const std::string device_clock = "device-clock";
inline const std::string wall_clock = "wall-clock";
inline const std::string device = "device";
inline const std::string device_address = "device-address";
inline const std::string rank = "rank";
inline const std::string host = "host";
inline const std::string median_time = "median-time";
inline const std::string median_low = "median-low";
inline const std::string median_high = "median-high";
inline const std::string date = "date";
inline const std::string driver = "driver";
inline const std::string device_uuid = "device-uuid";
inline const std::string tag_prefix = "tag-";
inline const std::string warnings = "warnings";
inline const std::string file = "file";
inline const std::string mean_time = "avg-time";
inline const std::string noise = "noise";
inline const std::string batch_time = "batch-time";
inline const std::string batch_noise = "batch-noise";
inline const std::string percent_of_peak = "percent-of-peak";
inline const std::string format_version = "format-version";
inline const std::string variant = "variant";
inline const std::string dtype = "dtype";
inline const std::string size = "size";
inline const std::string cycles = "cycles";
inline const std::string cache_level = "cache-level";
inline const std::string cache_size = "cache-size";
inline const std::string elapsed = "elapsed";
inline const std::string errors = "errors";
inline const std::string whole_passes = "whole-passes";
inline const std::string coverage = "coverage";
inline const std::string clock = "clock";
inline const std::string power = "power";
inline const std::string temperature = "temperature";
inline const std::string throttle_reasons = "throttle-reasons";
inline const std::string energy = "energy";
} // namespace column

/// Whether the column only records the circumstances of a run, as `date` and the tags do. Such a
/// column never tells rows apart, unless the user names it.
bool is_annotation(const std::string& name);

/// The column that holds a rate's unit, row by row. Empty for any column but a rate's.
std::string unit_column_of(const std::string& name);

namespace status {
inline const std::string ok = "ok";
inline const std::string skipped = "skipped";
inline const std::string failed = "failed";
inline const std::string wrong = "wrong";
} // namespace status

/// The rows of --tune.
namespace variant {
inline const std::string untuned = "default";
inline const std::string tuned = "tuned";
inline const std::string trial = "trial";
} // namespace variant

} // namespace gbench
