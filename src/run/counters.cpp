#include "run/counters.hpp"

#include "base/console.hpp"
#include "gbench/options.hpp"
#include "measure/sampling.hpp"
#include "results/counter_columns.hpp"

#include <algorithm>
#include <cmath>

namespace gbench {
namespace {

const std::string duration_metric = "gpu__time_duration.sum";
const std::string dram_metric = "dram__bytes.sum";

bool wants_usual_counters(const Point& point) {
  return point.value_or(options::counters, false);
}

/// The first metric is each kernel's duration. The list is empty if no metric is wanted.
Names metrics_of(const Point& point) {
  Names wanted = point.value_or(options::metrics, {});
  if (wants_usual_counters(point)) {
    wanted.push_back(dram_metric);
    std::ranges::transform(counter_fractions, std::back_inserter(wanted), &CounterColumn::metric);
  }
  Names metrics(wanted.empty() ? 0 : 1, duration_metric);
  std::ranges::copy_if(wanted, std::back_inserter(metrics), [&](const std::string& metric) {
    return std::ranges::count(metrics, metric) == 0;
  });
  return metrics;
}

/// Combines the values of a launch of several kernels. Counts add up, and a rate or a share is the
/// mean in which each kernel weighs as much as it lasts.
double over_kernels(const std::vector<CounterReader::KernelCounts>& kernels,
                    const std::string& metric, std::size_t position) {
  const bool is_count = std::ranges::any_of(std::array{".sum", ".avg", ".min", ".max"},
                                            [&](const char* end) { return metric.ends_with(end); });
  double sum = 0;
  double weights = 0;
  for (const CounterReader::KernelCounts& kernel : kernels) {
    if (std::isfinite(kernel[position])) {
      const double weight = is_count ? 1 : kernel.front();
      sum += weight * kernel[position];
      weights += weight;
    }
  }
  return sum / (is_count ? std::min(weights, 1.0) : weights);
}

void note_no_counters(const std::string& reason) {
  static std::set<std::string> told;
  if (told.insert(reason).second) {
    console::note("warning: no counters: " + reason);
  }
}

} // namespace

void check_counter_options(const Point& point, const DeviceInfo& device) {
  for (const std::string& metric : point.value_or(options::metrics, {})) {
    if (!is_metric_name(metric)) {
      point.refuse(options::metrics, fmt::format("{} is not a whole name, such as "
                                                 "sm__cycles_elapsed.avg; `ncu "
                                                 "--query-metrics-mode all` lists them",
                                                 metric));
    }
  }
  if (metrics_of(point).empty()) {
    return;
  }
  const Parameter& option = point.has(options::metrics)
                                ? static_cast<const Parameter&>(options::metrics)
                                : options::counters;
  if (device.backend == "hip") {
    point.refuse(option,
                 "counters are read through CUDA's CUPTI; on AMD, use rocprof and --profile");
  }
  if (point[options::profile]) {
    point.refuse(option, "--profile takes one launch and nothing else");
  }
}

Schema counter_columns(const Point& point) {
  Schema columns;
  const auto add = [&](const std::string& name, Unit unit) {
    columns.push_back({.name = name, .numeric = true, .unit = unit, .in_short_table = true});
  };
  if (point.has(options::counters)) {
    add(column::dram_bytes, Unit::bytes);
    for (const CounterColumn& fraction : counter_fractions) {
      add(fraction.name, Unit::fraction);
    }
  }
  for (const std::string& metric : point.value_or(options::metrics, {})) {
    add(metric, Unit::none);
  }
  return columns;
}

Counters::Counters(const Point& point, OpenDevice& device)
    : point_(point), metrics_(metrics_of(point)) {
  try {
    reader_ = metrics_.empty() ? nullptr : device.counter_reader(metrics_);
  } catch (const NoCounters& error) {
    note_no_counters(error.what());
  } catch (const UsageError& unknown_metric) {
    // A GPU that lacks one of the usual metrics is no fault of the user's.
    if (point.has(options::metrics)) {
      throw;
    }
    note_no_counters(unknown_metric.what());
  }
}

void Counters::add_to(Row& row, const CounterReader::Replay& replay) const {
  if (!reader_) {
    return;
  }
  std::vector<CounterReader::KernelCounts> kernels;
  try {
    kernels = reader_->read(replay);
  } catch (const NoCounters& error) {
    note_no_counters(error.what());
    return;
  }
  if (kernels.empty()) {
    note_no_counters("they count what kernels do, and this launch has none");
    return;
  }
  std::map<std::string, double> values;
  for (std::size_t position = 0; position < metrics_.size(); ++position) {
    values[metrics_[position]] = over_kernels(kernels, metrics_[position], position);
  }
  for (const std::string& metric : point_.value_or(options::metrics, {})) {
    row.set(metric, values[metric]);
  }
  if (wants_usual_counters(point_)) {
    row.set(column::dram_bytes, values[dram_metric]);
    for (const CounterColumn& fraction : counter_fractions) {
      row.set(fraction.name, values[fraction.metric] / 100);
    }
  }
}

} // namespace gbench
