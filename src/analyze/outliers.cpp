#include "analyze/outliers.hpp"

#include "analyze/aggregate.hpp"
#include "analyze/meaning.hpp"
#include "analyze/noise/change.hpp"
#include "analyze/warnings.hpp"
#include "base/geometric_mean.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace gbench::analyze {
namespace {

/// The typical time of one model is a median, so a few slow devices do not move it. Of two devices
/// it is the faster one's time, so that even a pair shows its slow device.
struct TypicalTime {
  double usual;
  /// Chance alone would exceed this slowdown in about one fleet of a thousand.
  double spread = 0;

  /// `most` caps the spread, in median deviations.
  TypicalTime(std::vector<double> times, double comparisons, double most = HUGE_VAL)
      : usual(lower_median(times)) {
    for (double& time : times) {
      time = std::abs(std::log(time / usual));
    }
    const double deviations = deviations_per_mad * std::sqrt(2 * std::log(100 * comparisons));
    spread = std::expm1(lower_median(std::move(times)) * std::min(deviations, most));
  }
};

struct Finding {
  std::int64_t points = 0;
  double slowdown = NAN;
  /// This is the worst or the first of the points. It is unset if only their mean is slow.
  std::optional<RowIndex> row{};
};

struct Device {
  RowIndex row;
  Rows rows;
  std::map<std::string, Finding> findings{};
  /// The ratios are its time over the typical one, at each point that other devices have too.
  GeometricMean ratios{};
  /// This sums, over those points, what the noise between processes could add to the logarithm.
  double sum_of_floors = 0;
  bool has_result = false;
  /// Its last slow point was timed by the host's clock, in one process.
  bool may_be_disturbed = false;
};

void name_hosts(Frame& frame, const std::vector<Source>& sources) {
  const Series& hosts = frame[column::host];
  std::vector<Value> levels = hosts.levels();
  std::vector<std::uint32_t> codes(frame.size);
  const auto first_file = static_cast<std::uint32_t>(levels.size());
  for (const Source& source : sources) {
    levels.emplace_back(source.name);
  }
  const Series& files = frame[file_number];
  for (RowIndex row = 0; row < frame.size; ++row) {
    codes[row] = hosts.has(row) ? hosts.code(row)
                                : first_file + static_cast<std::uint32_t>(files.number(row));
  }
  frame.set({{column::host, Kind::context}, std::move(levels), std::move(codes)});
}

class Inspection {
public:
  Inspection(const Frame& frame, const Glossary& glossary, double threshold)
      : frame_(frame), glossary_(glossary), threshold_(threshold), times_(frame[column::time]),
        states_(frame[column::status]), observer_(frame), floors_(frame),
        confidence_(usual_false_alarm_chance, static_cast<double>(frame.size)) {
    std::vector<double> numbers(frame.size);
    for (const Rows& rows : group_rows(frame.all_rows(), device_keys(frame))) {
      for (const RowIndex row : rows) {
        numbers[row] = static_cast<double>(devices_.size());
      }
      devices_.push_back({rows.front(), rows});
    }
    device_numbers_ = {{"device-number"}, std::move(numbers)};
    for (const Rows& model :
         group_rows(frame.all_rows(), {&frame[column::device_name], &frame[column::backend]})) {
      inspect_model(model);
    }
  }

  [[nodiscard]] const std::vector<Device>& devices() const { return devices_; }

private:
  Device& device_of(RowIndex row) {
    return devices_[static_cast<std::size_t>(device_numbers_.number(row))];
  }

  void inspect_model(const Rows& rows) {
    std::vector<Device*> same_model;
    for (const Rows& device : group_rows(rows, {&device_numbers_})) {
      same_model.push_back(&device_of(device.front()));
    }
    for (const Rows& kernel : group_rows(
             rows, {&frame_[column::benchmark], &frame_[column::name], &frame_[column::metric]})) {
      const std::string kind = frame_[family].text(kernel.front());
      const Keys setup = setup_keys(frame_, glossary_, kind);
      for (const Rows& problem : group_rows(kernel, problem_keys(frame_, glossary_, kind))) {
        // A node that has lost cores has fewer threads, and must still be compared with the others.
        for (const Rows& point : group_rows(
                 problem, distinguishing_keys(group_rows(problem, {&device_numbers_}), setup))) {
          inspect_point(point, same_model);
        }
      }
    }
    // Two devices with no point in common were given different work, as --shard does.
    for (Device* device : same_model) {
      if (same_model.size() == 2 && device->ratios.count() == 0 && device->has_result) {
        device->findings.erase("missing");
      }
    }
    for (Device* device : same_model) {
      ignore_one_disturbed_point(*device);
    }
    inspect_means(same_model);
  }

  /// A GPU's peers and its NUMA node follow from its place, and so differ from the others'.
  [[nodiscard]] bool depends_on_slot(RowIndex row) const {
    return frame_["peer"].has(row) || (frame_["memory-node"].has(row) && !is_cpu(frame_, row));
  }

  static void add(Device& device, const std::string& kind, std::optional<RowIndex> row,
                  double slowdown = NAN) {
    Finding& finding = device.findings[kind];
    if (finding.points++ == 0 || slowdown > finding.slowdown) {
      finding.row = row;
      finding.slowdown = slowdown;
    }
  }

  void inspect_point(const Rows& rows, const std::vector<Device*>& same_model) {
    std::set<const Device*> present;
    // STREAM's `time` is its best sample, which moves more from process to process than the median.
    const Series& medians = frame_[column::median_time];
    const bool has_medians = std::ranges::all_of(
        rows, [&](RowIndex row) { return medians.has(row) || !times_.has(row); });
    Rows timed;
    std::vector<double> times;
    std::vector<double> processes;
    for (Rows executions : group_rows(rows, {&device_numbers_})) {
      Device& device = device_of(executions.front());
      for (const std::string& state : {status::failed, status::wrong}) {
        const auto bad =
            std::ranges::find(executions, state, [&](RowIndex row) { return states_.text(row); });
        if (bad != executions.end()) {
          add(device, state, *bad);
          present.insert(&device);
        }
      }
      std::erase_if(executions, [&](RowIndex row) {
        return !(times_.number(row) > 0) || (states_.has(row) && states_.text(row) != status::ok);
      });
      if (!executions.empty()) {
        present.insert(&device);
        device.has_result = true;
        timed.push_back(executions.front());
        times.push_back(median_of(has_medians ? medians : times_, executions));
        processes.push_back(
            executions.size() == 1
                ? 1
                : static_cast<double>(observer_.observe(executions, times_).size()));
      }
    }
    const bool is_expected =
        2 * present.size() >= same_model.size() && !depends_on_slot(rows.front());
    for (Device* device : is_expected ? same_model : std::vector<Device*>{}) {
      if (!present.contains(device)) {
        add(*device, "missing", rows.front());
      }
    }
    if (times.size() >= 2) {
      judge_times(timed, times, processes);
    }
  }

  /// Each device has a row in `timed`, its time, and the number of its processes.
  void judge_times(const Rows& timed, const std::vector<double>& times,
                   const std::vector<double>& processes) {
    const TypicalTime typical(times, static_cast<double>(frame_.size));
    const NoiseFloor floor = floors_.of(timed, typical.usual);
    const auto others = static_cast<double>(times.size() - 1);
    // A process's offset is in all of its points, so it does not cancel in their mean. But a large
    // fleet shows by itself how far its hosts' means scatter.
    constexpr double enough_hosts = 10;
    const double share_in_mean = floor.is_host_timed ? std::min(enough_hosts / others, 1.0) : 1;
    for (std::size_t index = 0; index < times.size(); ++index) {
      Device& device = device_of(timed[index]);
      device.ratios.add(times[index] / typical.usual);
      const double slowdown = (times[index] / typical.usual) - 1;
      // The fleet's own spread misses the rare process that is far off, so the floor holds too.
      const double allowed =
          Evidence{.floor = floor, .counts = {processes[index], others}}.floor_half_width(
              confidence_);
      device.sum_of_floors += allowed * share_in_mean;
      if (slowdown > std::max({threshold_, typical.spread, std::expm1(allowed)})) {
        add(device, "slow", timed[index], slowdown);
        device.may_be_disturbed = floor.is_host_timed && processes[index] == 1;
      }
    }
  }

  /// Something else that runs on a host for a moment can halve the speed of one point.
  static void ignore_one_disturbed_point(Device& device) {
    constexpr double beyond_disturbance = 2;
    const auto slow = device.findings.find("slow");
    if (slow != device.findings.end() && slow->second.points == 1 && device.may_be_disturbed &&
        device.ratios.count() > 1 && slow->second.slowdown < beyond_disturbance) {
      device.findings.erase(slow);
    }
  }

  /// Noise cancels over the points, so the mean shows what no single one does.
  void inspect_means(std::vector<Device*> same_model) const {
    std::erase_if(same_model, [](const Device* device) { return device->ratios.count() == 0; });
    std::vector<double> means;
    means.reserve(same_model.size());
    for (const Device* device : same_model) {
      means.push_back(device->ratios.value());
    }
    if (same_model.empty()) {
      return;
    }
    // In a handful of devices, one that is a little slow must not hide one that is far slower.
    const TypicalTime typical(means, static_cast<double>(devices_.size()),
                              static_cast<double>(same_model.size() - 1));
    for (std::size_t index = 0; index < same_model.size(); ++index) {
      const double slowdown = (means[index] / typical.usual) - 1;
      const double floor =
          same_model[index]->sum_of_floors / static_cast<double>(same_model[index]->ratios.count());
      if (slowdown > std::max({threshold_, typical.spread, std::expm1(floor)})) {
        same_model[index]->findings.try_emplace(
            "slow",
            Finding{static_cast<std::int64_t>(same_model[index]->ratios.count()), slowdown});
      }
    }
  }

  const Frame& frame_;
  const Glossary& glossary_;
  double threshold_;
  const Series& times_;
  const Series& states_;
  Observer observer_;
  NoiseFloors floors_;
  Confidence confidence_;
  Series device_numbers_;
  std::vector<Device> devices_;
};

struct Host {
  Value name;
  std::string cpu{};
  std::string gpu{};
  std::int64_t gpus = 0;
};

std::vector<Host> hosts_of(const Frame& frame, const std::vector<Device>& devices) {
  std::vector<Host> hosts;
  for (const Device& device : devices) {
    if (const Value name = frame[column::host].at(device.row);
        hosts.empty() || hosts.back().name != name) {
      hosts.push_back({name});
    }
    const bool cpu = is_cpu(frame, device.row);
    (cpu ? hosts.back().cpu : hosts.back().gpu) = frame[column::device_name].text(device.row);
    hosts.back().gpus += cpu ? 0 : 1;
  }
  return hosts;
}

/// A GPU that has dropped off the bus leaves no row at all. Its host then has fewer GPUs than most
/// hosts with the same model of GPU or, if it has none left, with the same CPU.
std::vector<std::pair<Value, std::string>> hosts_with_missing_gpus(const std::vector<Host>& hosts) {
  std::map<std::string, std::map<std::int64_t, std::size_t>> counts;
  for (const Host& host : hosts) {
    for (const std::string& model : {host.cpu, host.gpu}) {
      ++counts[model][host.gpus];
    }
  }
  std::vector<std::pair<Value, std::string>> found;
  for (const Host& host : hosts) {
    const std::string& model = host.gpus > 0 ? host.gpu : host.cpu;
    std::size_t same_model = 0;
    std::size_t with_more = 0;
    for (const auto& [gpus, number] : counts[model]) {
      same_model += number;
      with_more += gpus > host.gpus ? number : 0;
    }
    if (!model.empty() && 2 * with_more > same_model) {
      found.emplace_back(
          host.name, fmt::format("it has rows of {} GPUs, and {} of {} hosts of its kind have more",
                                 host.gpus, with_more, same_model));
    }
  }
  return found;
}

std::string detail_of(const Frame& frame, const Glossary& glossary, const std::string& kind,
                      const Finding& finding) {
  if (!finding.row) {
    return "the geometric mean of its points";
  }
  const std::string reason = kind == "missing" ? "" : frame[column::reason].text(*finding.row);
  return describe_point(frame, glossary, *finding.row) + (reason.empty() ? "" : ": " + reason);
}

Names warning_lines(const Frame& frame, const std::vector<Device>& devices) {
  constexpr std::size_t most_devices = 16;
  std::vector<bool> has_findings(frame.size);
  for (const Device& device : devices) {
    for (const RowIndex row : device.rows) {
      has_findings[row] = !device.findings.empty();
    }
  }
  Names lines;
  for (auto& [text, rows] : warnings_in(frame, frame.all_rows())) {
    const auto others = std::ranges::stable_partition(
        rows, [&](RowIndex row) -> bool { return has_findings[row]; });
    const std::size_t outliers =
        group_rows(Rows(rows.begin(), others.begin()), device_keys(frame)).size();
    lines.push_back(device_list(frame, rows, std::max(outliers, most_devices)) + ": " + text);
  }
  return lines;
}

} // namespace

Fleet find_outliers(Frame frame, const std::vector<Source>& sources, const Names& empty_files,
                    const Glossary& glossary, double threshold) {
  name_hosts(frame, sources);
  const Inspection inspection(frame, glossary, threshold);
  const Schema schema{{column::host, Kind::label},
                      {column::device, Kind::label},
                      {column::device_address, Kind::label},
                      {column::device_name, Kind::label},
                      {"finding"},
                      {.name = "points", .numeric = true},
                      {.name = "slowdown", .numeric = true, .unit = Unit::fraction},
                      {"detail"}};
  std::vector<std::vector<Value>> lines;
  std::vector<Value> warnings;
  Fleet fleet{{}, inspection.devices().size()};
  for (const Device& device : inspection.devices()) {
    fleet.outliers += device.findings.empty() ? 0U : 1U;
    fleet.uncompared_devices += device.ratios.count() == 0 ? 1U : 0U;
    for (const auto& [kind, finding] : device.findings) {
      const auto cell = [&](const std::string& name) { return frame[name].at(device.row); };
      lines.push_back({cell(column::host), cell(column::device), cell(column::device_address),
                       cell(column::device_name), kind, finding.points,
                       std::isnan(finding.slowdown) ? Value{} : finding.slowdown,
                       detail_of(frame, glossary, kind, finding)});
      warnings.push_back(warnings_cell(frame, device.rows));
      if (kind == "slow") {
        fleet.slow_devices.push_back({describe_device(frame, device.row), finding.slowdown,
                                      detail_of(frame, glossary, kind, finding)});
      }
    }
  }
  fleet.compared_devices = fleet.devices - fleet.uncompared_devices;
  auto absent = hosts_with_missing_gpus(hosts_of(frame, inspection.devices()));
  // Where ranks were dealt no points, their hosts have rows of fewer GPUs too.
  if (std::ranges::any_of(sources, &Source::is_idle_shard)) {
    absent.clear();
  }
  for (const std::string& file : empty_files) {
    absent.emplace_back(file, "the file has no rows");
  }
  for (const auto& [host, detail] : absent) {
    lines.push_back({host, {}, {}, {}, "missing", {}, {}, detail});
  }
  fleet.devices += absent.size();
  fleet.outliers += absent.size();
  fleet.warnings = warning_lines(frame, inspection.devices());
  warnings.resize(lines.size());
  fleet.warnings_of_findings =
      Series::of_values({column::warnings, Kind::context}, std::move(warnings));
  fleet.findings.size = lines.size();
  for (std::size_t index = 0; index < schema.size(); ++index) {
    std::vector<Value> cells;
    std::ranges::transform(lines, std::back_inserter(cells),
                           [&](const auto& line) { return line[index]; });
    fleet.findings.set(Series::of_values(schema[index], std::move(cells)));
  }
  return fleet;
}

} // namespace gbench::analyze
