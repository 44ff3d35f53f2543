#pragma once

// nvbench's three output formats, for the scripts that read them.

#include "results/outputs.hpp"

namespace gbench::nvbench {

/// The name that the benchmark declares for nvbench, or else the row's name and metric. `cell`
/// gives the row's values by their columns. `benchmark` may be null.
std::string benchmark_name(const Benchmark* benchmark,
                           const std::function<Value(const std::string&)>& cell);

/// An option that becomes one of nvbench's axes.
struct Axis {
  std::string column;
  std::string title;
  /// The type is int64, float64 or string.
  std::string type;
};

/// What nvbench calls a benchmark: the rows of one name, each a state.
struct Section {
  std::string name;
  std::vector<Axis> axes{};
  std::vector<Row> states{};
};

struct Document {
  Names command_line;
  /// nvbench's device ids are positions in this list, where two back ends would share one.
  std::vector<DeviceInfo> devices;
  std::vector<Section> sections{};

  [[nodiscard]] int id_of(const DeviceInfo& device) const;
  [[nodiscard]] const DeviceInfo* device_of(const Row& state) const;
};

/// An axis's value as nvbench writes it.
std::string axis_text(const Axis& axis, const Row& state);

/// " TITLE=VALUE" for each axis, as in the name of a state.
std::string place_of(const Section& section, const Row& state);

/// Returns bytes per second. It divides by the mean time, as nvbench does.
inline double mean_rate(const Row& state) {
  return state.number("bytes") / state.number("avg-time");
}

std::string csv_text(const Document& document);
std::string json_text(const Document& document);
std::string markdown_text(const Document& document);

/// These formats group their rows, so the writer keeps them all, and rewrites a file as they come.
std::unique_ptr<Writer> make_writer(Sink& sink, const Schema& schema, const RunFacts& facts,
                                    std::string (*render)(const Document&));

} // namespace gbench::nvbench
