#include "base/text.hpp"
#include "results/counter_columns.hpp"
#include "results/csv.hpp"
#include "results/nvbench/nvbench.hpp"
#include "results/page.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::nvbench {
namespace {

/// It never writes an exponent, because the scripts that read the tables do not expect one.
std::string duration(double seconds) {
  if (seconds >= 1) {
    return fmt::format("{:.3f} s", seconds);
  }
  return seconds >= 1e-3 ? fmt::format("{:.3f} ms", seconds * 1e3)
                         : fmt::format("{:.3f} us", seconds * 1e6);
}

std::string percent(double fraction) {
  return fmt::format("{:.2f}%", 100 * fraction);
}

/// A single sample has no deviation, but the tables' readers lose a line that lacks the number.
double noise_of(const Row& state, const std::string& column) {
  return is_set(state[column]) ? state.number(column) : 0;
}

std::string byte_rate(double rate) {
  return rate >= 1e12 ? fmt::format("{:.3f} TB/s", rate / 1e12)
                      : fmt::format("{:.3f} GB/s", rate / 1e9);
}

struct Cell {
  std::string title;
  /// The text is empty if the state has no such result.
  std::string text;
};

std::vector<Cell> cells_of(const Section& section, const Row& state, const DeviceInfo& device) {
  std::vector<Cell> cells;
  cells.reserve(section.axes.size());
  for (const Axis& axis : section.axes) {
    // Repeats are repeated lines, since a further cell would shift the others.
    const bool shown = axis.column != column::execution;
    cells.push_back({axis.title, shown ? gbench::markdown_text(axis_text(axis, state)) : ""});
  }
  for (const auto& [name, metric, title] : counter_fractions) {
    const bool shown = *title != '\0' && is_set(state[name]);
    cells.push_back({title, shown ? percent(state.number(name)) : ""});
  }
  const bool moves_data = is_set(state["bytes"]);
  const bool has_peak = moves_data && device.peak_bytes_per_second > 0;
  const bool batched = is_set(state["batch-time"]);
  cells.insert(
      cells.end(),
      {{"Samples", state.text("samples") + "x"},
       {"CPU Time", duration(state.number("cpu-avg-time"))},
       {"Noise", percent(noise_of(state, "cpu-noise"))},
       {"GPU Time", duration(state.number("avg-time"))},
       {"Noise", percent(noise_of(state, "noise"))},
       {"GlobalMem BW", moves_data ? byte_rate(mean_rate(state)) : ""},
       {"BWUtil", has_peak ? percent(mean_rate(state) / device.peak_bytes_per_second) : ""},
       {"Samples", batched ? state.text("batch-launches") + "x" : ""},
       {"Batch GPU", batched ? duration(state.number("batch-time")) : ""}});
  return cells;
}

/// Leaves out the columns that no line fills.
std::string table(const std::vector<std::vector<Cell>>& lines) {
  Names text(lines.size() + 2, "|");
  for (std::size_t column = 0; column < lines.front().size(); ++column) {
    std::size_t width = 0;
    for (const std::vector<Cell>& line : lines) {
      width = std::max(width, display_width(line[column].text));
    }
    if (width == 0) {
      continue;
    }
    const std::string& title = lines.front()[column].title;
    width = std::max(width, title.size());
    text[0] += fmt::format(" {:^{}} |", title, width);
    text[1] += std::string(width + 2, '-') + '|';
    for (std::size_t line = 0; line < lines.size(); ++line) {
      text[line + 2] += fmt::format(" {:>{}} |", lines[line][column].text, width);
    }
  }
  return join(text, "\n") + '\n';
}

std::string device_lines(const Document& document, const DeviceInfo& device) {
  std::string text = fmt::format("\n## [{}] `{}`\n* Architecture: {}\n* Number of SMs: {}\n* SM "
                                 "Default Clock Rate: {:.0f} MHz\n"
                                 "* Global Memory: {} MiB Total\n* L2 Cache Size: {} KiB\n",
                                 document.id_of(device), device.name, device.architecture,
                                 device.units, device.clock_hertz / 1e6, device.memory_bytes >> 20U,
                                 device.last_level_cache_bytes >> 10U);
  if (device.peak_bytes_per_second > 0) {
    text += fmt::format("* Global Memory Bus Peak: {:.0f} GB/sec\n",
                        device.peak_bytes_per_second / 1e9);
  }
  return text;
}

std::string section_text(const Document& document, const Section& section) {
  std::string text = fmt::format("\n## {}\n", section.name);
  for (const DeviceInfo& device : document.devices) {
    std::vector<std::vector<Cell>> lines;
    for (const Row& state : section.states) {
      if (state.is_ok() && document.device_of(state) == &device) {
        lines.push_back(cells_of(section, state, device));
      }
    }
    if (!lines.empty()) {
      text += fmt::format("\n### [{}] {}\n\n{}", document.id_of(device), device.name, table(lines));
    }
  }
  if (std::ranges::any_of(section.states,
                          [](const Row& state) { return state["verify"] == Value{false}; })) {
    text += "\nThese results are not verified.\n";
  }
  for (const Row& state : section.states) {
    if (!state.is_ok()) {
      text += fmt::format("\n{}\n", gbench::markdown_text(state.text(column::status) +
                                                          place_of(section, state) + ": " +
                                                          state.text(column::reason)));
    }
  }
  return text;
}

Names csv_fields(const Document& document, const Section& section, const Row& state,
                 const Names& axis_titles) {
  const DeviceInfo* device = document.device_of(state);
  Names fields{section.name, device != nullptr ? std::to_string(document.id_of(*device)) : "",
               gbench::csv_text(state.text(column::device_name)), state.is_ok() ? "No" : "Yes"};
  for (const char* column : {"samples", "cpu-avg-time", "cpu-noise", "avg-time", "noise",
                             "batch-launches", "batch-time"}) {
    fields.push_back(state.text(column));
  }
  for (const std::string& title : axis_titles) {
    const auto axis = std::ranges::find(section.axes, title, &Axis::title);
    fields.push_back(axis == section.axes.end() ? "" : gbench::csv_text(axis_text(*axis, state)));
  }
  const bool moves_data = is_set(state["bytes"]);
  const bool has_peak = moves_data && device != nullptr && device->peak_bytes_per_second > 0;
  fields.push_back(moves_data ? to_text(mean_rate(state)) : "");
  fields.push_back(has_peak ? to_text(mean_rate(state) / device->peak_bytes_per_second) : "");
  return fields;
}

/// Returns the counters that nvbench has too, and for which at least one state has a value.
std::vector<CounterColumn> counters_in(const Document& document) {
  std::vector<CounterColumn> found;
  std::ranges::copy_if(counter_fractions, std::back_inserter(found), [&](const CounterColumn& one) {
    return *one.nvbench_title != '\0' &&
           std::ranges::any_of(document.sections, [&](const Section& section) {
             return std::ranges::any_of(section.states,
                                        [&](const Row& state) { return is_set(state[one.name]); });
           });
  });
  return found;
}

} // namespace

std::string markdown_text(const Document& document) {
  std::string text = "# Devices\n";
  for (const DeviceInfo& device : document.devices) {
    text += device_lines(document, device);
  }
  text += "\n# Benchmark Results\n";
  for (const Section& section : document.sections) {
    text += section_text(document, section);
  }
  return text;
}

std::string csv_text(const Document& document) {
  Names axis_titles;
  std::string text = "Benchmark,Device,Device Name,Skipped,Samples,CPU Time (sec),Noise,"
                     "GPU Time (sec),Noise,Samples,Batch GPU (sec),";
  for (const Section& section : document.sections) {
    for (const Axis& axis : section.axes) {
      if (std::ranges::count(axis_titles, axis.title) == 0) {
        axis_titles.push_back(axis.title);
        text += axis.title + ',';
      }
    }
  }
  text += "GlobalMem BW (bytes/sec),BWUtil";
  const std::vector<CounterColumn> counters = counters_in(document);
  for (const CounterColumn& counter : counters) {
    text += std::string(",") + counter.nvbench_title;
  }
  text += '\n';
  for (const Section& section : document.sections) {
    for (const Row& state : section.states) {
      Names fields = csv_fields(document, section, state, axis_titles);
      for (const CounterColumn& counter : counters) {
        fields.push_back(state.text(counter.name));
      }
      text += join(fields, ",") + '\n';
    }
  }
  return text;
}

} // namespace gbench::nvbench
