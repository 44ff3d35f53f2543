#include "run/steps.hpp"

#include "base/signals.hpp"
#include "gbench/errors.hpp"
#include "measure/sampling.hpp"
#include "run/rows.hpp"
#include "run/sweep_files.hpp"

namespace gbench {
namespace {

void check_tunable(const Point& point) {
  if (!point[options::verify] || point[options::profile]) {
    throw UsageError("--tune lets only verified, sampled results win; leave out {}",
                     point[options::profile] ? "--profile" : "--no-verify or GBENCH_VERIFY");
  }
}

} // namespace

Row Step::skipped_row() const {
  const Point point = job.point(index);
  std::optional<DeviceInfo> device;
  try {
    device = job.device_for(point);
  } catch (const Error&) {
    device.reset(); // the device may be just what makes the point invalid
  }
  Row row = describe_point(job.benchmark(), point, device ? &*device : nullptr);
  add_status(row, status::skipped, why_invalid);
  return row;
}

std::vector<Row> Step::planned_rows() const {
  const Benchmark& benchmark = job.benchmark();
  std::vector<Row> rows;
  if (checked) {
    for (const PlannedCase& planned : checked->plan.cases) {
      rows.push_back(describe_case(benchmark, planned, checked->device));
    }
    return rows;
  }
  for (const PlannedCase& planned : benchmark.rows(job.point(index))) {
    name_row(rows.emplace_back(skipped_row()), planned);
  }
  return rows;
}

Steps::Steps(const Request& request, Machine& machine) : request_(request) {
  for (const auto& [benchmark, settings] : request.tasks) {
    points_ += jobs_.emplace_back(*benchmark, settings, machine, request.mode).size();
  }
  check_sweep_size(static_cast<double>(points_));
  SweepFiles files(request.destinations);
  // Every rank checks the whole sweep, so that all refuse a bad one alike.
  walk(std::nullopt, [&](const Step& step) {
    if (step.checked) {
      equipment_.add(step.job.benchmark(), *step.checked);
      files.add(step.checked->plan);
      if (request.tuning_seconds) {
        check_tunable(step.checked->plan.point);
      }
    }
  });
}

std::uint64_t Steps::size() const {
  const Rank rank = request_.shard.value_or(Rank{.count = 1});
  const auto ranks = static_cast<std::uint64_t>(rank.count);
  return (points_ + ranks - 1 - static_cast<std::uint64_t>(rank.number)) / ranks;
}

void Steps::walk(const std::optional<Rank>& shard, const Visitor& visit) const {
  std::uint64_t number = 0;
  for (const Job& job : jobs_) {
    for (std::uint64_t index = 0; index < job.size(); ++index) {
      throw_if_interrupted();
      Step step{job, index, number++};
      // Dealt out in turn, a sweep's large and small problems reach every rank.
      if (shard && static_cast<std::int64_t>(step.number) % shard->count != shard->number) {
        continue;
      }
      try {
        step.checked = job.check(job.point(index));
      } catch (const InvalidPoint& error) {
        if (!request_.skip_invalid) {
          throw InvalidPoint("{}{}", error.what(),
                             points_ == 1 ? ""
                                          : "\nat " + step.describe() + "; -s skips such points");
        }
        step.why_invalid = error.what();
      }
      visit(step);
    }
  }
}

} // namespace gbench
