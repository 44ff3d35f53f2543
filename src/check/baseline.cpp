#include "check/baseline.hpp"

#include "analyze/aggregate.hpp"
#include "base/console.hpp"
#include "check/tests.hpp"
#include "gbench/errors.hpp"
#include "results/median.hpp"

namespace gbench::check {
namespace {

/// Fewer nodes say nothing of their own spread.
constexpr std::size_t several_nodes = 3;

struct Population {
  /// This is null for the number of NVLinks.
  const RateTest* test = nullptr;
  std::vector<double> values{};
  std::size_t nodes = 0;
  const NodeRecord* latest_node = nullptr;

  void add(const NodeRecord& node, double value) {
    values.push_back(value);
    nodes += std::exchange(latest_node, &node) != &node ? 1U : 0U;
  }
};

using Populations = std::map<std::string, std::map<std::string, Population>>;

/// Figures that another process has disturbed are left out.
Populations populations_of(const std::vector<NodeRecord>& nodes) {
  Populations populations;
  for (const NodeRecord& node : nodes) {
    for (const DeviceRecord& device : node.devices) {
      auto& of_model = populations[device.model];
      for (const Figure& figure : device.figures) {
        if (figure.value > 0 && device.other_users.empty()) {
          Population& population = of_model[figure.key()];
          population.test = rate_test(figure.test);
          population.add(node, figure.value);
        }
      }
      if (device.active_nvlinks >= 0) {
        of_model[test::nvlinks].add(node, device.active_nvlinks);
      }
    }
  }
  return populations;
}

/// Returns how far the worst value lies from the median, as a fraction of it. One outlier must not
/// widen that, so it is four standard deviations at most, as the median deviation estimates them.
double spread_of(const Population& population, double median) {
  std::vector<double> deviations;
  double worst = 0;
  for (const double value : population.values) {
    deviations.push_back(std::abs(value - median));
    worst = std::max(worst, population.test->is_latency ? value - median : median - value);
  }
  return std::min(worst, 4 * analyze::deviations_per_mad * median_among(std::move(deviations))) /
         median;
}

/// Four digits read well in a file of limits.
double worse_by(const Population& population, double median, double fraction) {
  const double limit = median * (population.test->is_latency ? 1 + fraction : 1 - fraction);
  const double scale = std::pow(10, 3 - std::floor(std::log10(median)));
  return std::max(
             (population.test->is_latency ? std::ceil(limit * scale) : std::floor(limit * scale)),
             0.0) /
         scale;
}

std::string basis_of(const std::string& source, const Population& population, double median,
                     double threshold) {
  return fmt::format("the {}'s median of {:.{}f}, {} {:g}% and its spread", source, median,
                     median < 100 ? 2 : 0, population.test->is_latency ? "plus" : "less",
                     100 * threshold);
}

void check_is_good(const NodeRecord& node) {
  std::string fault = node.incomplete;
  for (const DeviceRecord& device : node.devices) {
    for (const Figure& figure : device.figures) {
      fault = figure.worst_status.status == status::wrong ? figure.worst_status.reason : fault;
    }
    for (const WorstStatus* worst_status :
         {&device.memory_test.worst_status, &device.compute_burn.worst_status,
          &device.other_results}) {
      fault = worst_status->status == status::wrong ? worst_status->reason : fault;
    }
    fault = device.fault.empty() ? fault : device.fault;
    if (!device.other_users.empty()) {
      console::note(fmt::format("warning: --baseline {}: another process was using GPU {}, so its "
                                "figures are left out",
                                node.file, device.id));
    }
  }
  if (!fault.empty()) {
    throw UsageError("--baseline {}: that is no good node; leave it out\n{}", node.file,
                     printable(fault));
  }
}

} // namespace

ModelLimits baseline_limits(const std::vector<NodeRecord>& good, double threshold) {
  std::ranges::for_each(good, check_is_good);
  ModelLimits limits;
  for (const auto& [model, populations] : populations_of(good)) {
    for (const auto& [key, population] : populations) {
      if (population.test == nullptr) {
        limits[model][key] = {{std::ranges::min(population.values)}, "the fewest in the baseline"};
        continue;
      }
      const double median = median_among(population.values);
      const double margin = threshold + spread_of(population, median);
      Bounds bounds{worse_by(population, median, margin)};
      if (population.test->only_warns) {
        bounds = {.warn = worse_by(population, median, margin + population.test->host_noise)};
      } else if (population.nodes < several_nodes && population.test->host_noise > 0) {
        bounds = {worse_by(population, median, margin + population.test->host_noise), bounds.fail};
      }
      limits[model][key] = {bounds, basis_of("baseline", population, median, threshold)};
      if (!std::isnan(bounds.warn)) {
        limits[model][key].basis += fmt::format("; {:g}% more is allowed for the host's noise",
                                                100 * population.test->host_noise);
      }
    }
  }
  if (limits.empty()) {
    throw UsageError("--baseline: the files have no figure that a test uses; save one with `gbench "
                     "check -o FILE`");
  }
  return limits;
}

ModelLimits fleet_limits(const std::vector<NodeRecord>& fleet, double threshold) {
  ModelLimits limits;
  for (const auto& [model, populations] : populations_of(fleet)) {
    for (const auto& [key, population] : populations) {
      if (population.test == nullptr || population.nodes < several_nodes) {
        continue;
      }
      const double median = median_among(population.values);
      const double noise = population.test->host_noise;
      const double limit =
          worse_by(population, median, threshold + std::max(spread_of(population, median), noise));
      limits[model][key] = {noise > 0 ? Bounds{.warn = limit} : Bounds{.fail = limit},
                            basis_of("fleet", population, median, threshold)};
      if (noise > 0) {
        limits[model][key].basis += fmt::format(", which counts for {:g}% at least", 100 * noise);
      }
    }
  }
  return limits;
}

} // namespace gbench::check
