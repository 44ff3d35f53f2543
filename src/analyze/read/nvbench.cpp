#include "analyze/read/nvbench.hpp"

#include "base/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace gbench::analyze::nvbench {
namespace {

using Json = nlohmann::json;

struct Meaning {
  Names columns;
  double scale = 1;
};

/// nvbench's headline is the mean.
const std::map<std::string, Meaning> summaries{
    {"nv/cold/sample_size", {{"samples"}}},
    {"nv/cold/time/gpu/mean", {{column::time, column::mean_time}}},
    {"nv/cold/time/gpu/median", {{column::median_time}}},
    {"nv/cold/time/gpu/min", {{"best-time"}}},
    {"nv/cold/time/gpu/max", {{"max-time"}}},
    {"nv/cold/time/gpu/stdev/relative", {{column::noise}}},
    {"nv/cold/time/cpu/mean", {{"cpu-avg-time"}}},
    {"nv/cold/time/cpu/median", {{"cpu-time"}}},
    {"nv/cold/time/cpu/stdev/relative", {{"cpu-noise"}}},
    {"nv/batch/sample_size", {{"batch-launches"}}},
    {"nv/batch/time/gpu/mean", {{column::batch_time}}},
    {"nv/cold/bw/item_rate", {{"item-rate"}}},
    {"nv/cold/bw/global/bytes_per_second", {{column::bandwidth}, 1e-9}},
    {"nv/cold/bw/global/utilization", {{column::percent_of_peak}, 100}}};

const std::map<std::string, std::string> tag_of_title{
    {"gpu time (sec)", "nv/cold/time/gpu/mean"},
    {"cpu time (sec)", "nv/cold/time/cpu/mean"},
    {"batch gpu (sec)", "nv/batch/time/gpu/mean"},
    {"elem/s (elem/sec)", "nv/cold/bw/item_rate"},
    {"globalmem bw (bytes/sec)", "nv/cold/bw/global/bytes_per_second"},
    {"bwutil", "nv/cold/bw/global/utilization"}};

const std::map<std::string, std::string> column_of_title{
    {"benchmark", column::name}, {"device", column::device}, {"device name", column::device_name}};

/// Also gives the reason. gbench writes a wrong or failed row as a skipped state, with its status
/// before the reason.
std::pair<std::string, std::string> status_of(const Json& state) {
  if (!state.value("is_skipped", false)) {
    return {status::ok, ""};
  }
  const std::string reason = state.value("skip_reason", "");
  for (const std::string& fault : {status::wrong, status::failed}) {
    if (reason.starts_with(fault + ": ")) {
      return {fault, reason.substr(fault.size() + 2)};
    }
  }
  return {status::skipped, reason};
}

CellReader text_reader(Builder::Slot slot, Builder& builder) {
  return [slot, &builder](std::string_view text) { builder.put(slot, text); };
}

CellReader summary_reader(const Meaning& meaning, Builder& builder) {
  std::vector<Builder::Slot> slots;
  for (const std::string& name : meaning.columns) {
    slots.push_back(builder.column(name));
  }
  if (meaning.scale == 1) {
    return [slots, &builder](std::string_view text) {
      for (const Builder::Slot slot : slots) {
        builder.put(slot, text);
      }
    };
  }
  const bool is_rate = meaning.columns.front() == column::bandwidth;
  const Builder::Slot unit = is_rate ? builder.column(column::bandwidth_unit) : 0;
  return [=, scale = meaning.scale, &builder](std::string_view text) {
    const double number = builder.number(slots.front(), text) * scale;
    builder.put_number(slots.front(), number);
    if (is_rate && !std::isnan(number)) {
      builder.put(unit, "GB/s");
    }
  };
}

/// `Noise` and `Samples` each appear twice, so only their neighbours say which is which.
std::string tag_at(const Names& titles, std::size_t index) {
  const std::string& title = titles[index];
  const std::string previous = index > 0 ? titles[index - 1] : "";
  if (title == "noise" || title == "noise.1") {
    if (previous != "gpu time (sec)" && previous != "cpu time (sec)") {
      throw Malformed("a Noise column must follow the CPU Time or GPU Time that it belongs to");
    }
    return fmt::format("nv/cold/time/{}/stdev/relative", previous.substr(0, 3));
  }
  if (title == "samples" || title == "samples.1") {
    const bool batch = index + 1 < titles.size() && titles[index + 1] == "batch gpu (sec)";
    return batch ? "nv/batch/sample_size" : "nv/cold/sample_size";
  }
  return tag_of_title.contains(title) ? tag_of_title.at(title) : "";
}

/// A benchmark's own summaries have a unit after their name, and follow from the axes.
bool is_summary_title(const std::string& title) {
  const Names units{" (sec)", " (bytes)", " (bytes/sec)", " (elem/sec)", " (hz)"};
  return std::ranges::any_of(units, [&](const std::string& unit) { return title.ends_with(unit); });
}

std::string text_of(const Json& value) {
  if (value.is_structured()) {
    throw Malformed("a list or object stands where a value should");
  }
  if (value.is_null()) {
    return "";
  }
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void read_summaries(const Json& state, Builder& builder) {
  for (const Json& summary : state.value("summaries", Json())) {
    const auto meaning = summaries.find(summary.at("tag").get<std::string>());
    for (const Json& datum : meaning == summaries.end() ? Json() : summary.at("data")) {
      if (datum.at("name") == "value") {
        summary_reader(meaning->second, builder)(text_of(datum.at("value")));
      }
    }
  }
}

} // namespace

bool is_own_title(std::string_view title) {
  const std::string key = lower(title);
  return tag_of_title.contains(key) || key == "benchmark" || key == "skipped";
}

std::vector<CellReader> cell_readers(const Names& header, Builder& builder) {
  Names titles;
  std::ranges::transform(header, std::back_inserter(titles), lower);
  std::vector<CellReader> readers;
  std::set<std::string> seen;
  for (std::size_t index = 0; index < titles.size(); ++index) {
    const std::string& title = titles[index];
    const std::string tag = tag_at(titles, index);
    if (!title.empty() && !seen.insert(tag.empty() ? title : tag).second) {
      throw Malformed("the header has {} once too often", header[index]);
    }
    if (!tag.empty()) {
      readers.push_back(summary_reader(summaries.at(tag), builder));
    } else if (column_of_title.contains(title)) {
      readers.push_back(text_reader(builder.column(column_of_title.at(title)), builder));
    } else if (title == "skipped") {
      readers.emplace_back([slot = builder.column(column::status), &builder](auto text) {
        if (lower(text) != "yes" && lower(text) != "no") {
          throw Malformed("Skipped is '{}', and should be Yes or No", text);
        }
        builder.put(slot, lower(text) == "yes" ? status::skipped : status::ok);
      });
    } else if (title.empty() || title.ends_with(" (pow2)")) {
      readers.emplace_back([](std::string_view /*same_as_the_plain_axis*/) {});
    } else if (is_summary_title(title)) {
      readers.push_back(text_reader(builder.result(header[index]), builder));
    } else {
      readers.push_back(text_reader(builder.axis(header[index]), builder));
    }
  }
  return readers;
}

void read_document(const Json& document, Builder& builder) {
  if (!document.contains("meta")) {
    throw Malformed("nvbench's files from before 2022 have another layout; run it again");
  }
  if (const Json& version = document.at("meta").at("version").at("json").at("major");
      version != 1) {
    throw Malformed("the file has nvbench's format version {}, and gbench reads 1",
                    text_of(version));
  }
  std::map<std::string, std::string> device_names;
  for (const Json& device : document.value("devices", Json())) {
    device_names[text_of(device.at("id"))] = text_of(device.at("name"));
  }
  const auto put = [&](const std::string& name, const std::string& text) {
    builder.put(builder.column(name), text);
  };
  for (const Json& benchmark : document.at("benchmarks")) {
    for (const Json& state : benchmark.at("states")) {
      put(column::name, text_of(benchmark.at("name")));
      put(column::device, text_of(state.at("device")));
      put(column::device_name, device_names[text_of(state.at("device"))]);
      const auto [outcome, reason] = status_of(state);
      put(column::status, outcome);
      if (outcome != status::ok) {
        put(column::reason, reason);
      }
      read_summaries(state, builder);
      for (const Json& axis : state.value("axis_values", Json())) {
        builder.put(builder.axis(text_of(axis.at("name"))), text_of(axis.at("value")));
      }
      builder.end_row();
    }
  }
}

bool names_a_gpu(const std::string& device_name) {
  const std::string name = lower(device_name);
  return std::ranges::any_of(
      std::array{"nvidia", "tesla", "quadro", "geforce", "titan", "instinct", "radeon", "gfx"},
      [&](const char* word) { return contains(name, word); });
}

} // namespace gbench::analyze::nvbench
