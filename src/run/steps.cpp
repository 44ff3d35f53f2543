#include "run/steps.hpp"

#include "base/console.hpp"
#include "base/signals.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"
#include "measure/sampling.hpp"
#include "run/execution_order.hpp"
#include "run/option_notes.hpp"
#include "run/rows.hpp"

#include <algorithm>

namespace gbench {
namespace {

void check_run_options(const Request& request, const Point& point) {
  const bool profiles = point.value_or(options::profile, false);
  if (request.tuning_seconds && (!point.value_or(options::verify, true) || profiles)) {
    throw UsageError("--tune lets only verified, sampled results win; leave out {}",
                     profiles ? "--profile" : "--no-verify or GBENCH_VERIFY");
  }
  if (request.together && profiles) {
    throw UsageError("--together needs a process for each device, and --profile has only one; "
                     "leave out either");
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
  } else {
    for (const PlannedCase& planned : benchmark.rows(job.point(index))) {
      name_row(rows.emplace_back(skipped_row()), planned);
    }
  }
  for (Row& row : rows) {
    row.set(column::together, together);
  }
  return rows;
}

Steps::Steps(const Request& request, Machine& machine,
             const std::function<void(const Job&)>& while_gpus_open)
    : request_(request), files_(request.destinations) {
  // With --profile the drivers are loaded into this very process.
  const console::StdoutDiversion diversion;
  for (const Task& task : request.tasks) {
    first_numbers_.push_back(points_);
    points_ += jobs_
                   .emplace_back(*task.benchmark, task.settings, machine, request.mode,
                                 task.share_of_duration)
                   .size();
  }
  check_sweep_size(static_cast<double>(points_));
  std::ranges::for_each(jobs_, while_gpus_open);
  OptionNotes notes(request);
  bool runs_together = false;
  // Every rank checks the whole sweep, so that all refuse a bad one alike.
  for_each_leader([&](Place leader, bool is_own) {
    for (const Step& step : checked_group(leader)) {
      own_points_ += is_own ? 1 : 0;
      runs_together = runs_together || step.together;
      if (step.checked) {
        inventory_.add(step.job.benchmark(), *step.checked);
        files_.add(step.checked->plan);
        notes.add(step.job.benchmark(), *step.checked);
        check_run_options(request, step.checked->plan.point);
      }
    }
  });
  notes.print();
  if (request.together && !runs_together &&
      std::ranges::count(request.settings, column::together, &Setting::name) > 0) {
    console::note("each point has one device, so --together has no effect; name several with "
                  "--device");
  }
}

std::vector<Steps::Place> Steps::group_of(Place place) const {
  std::vector<Place> places;
  const std::optional<std::size_t> group = request_.tasks[place.job].group;
  if (!request_.together) {
    places.push_back(place);
  } else if (group) {
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      if (request_.tasks[job].group == group && place.index < jobs_[job].size()) {
        places.push_back({job, place.index});
      }
    }
  } else {
    for (const std::uint64_t index : jobs_[place.job].on_each_device(place.index)) {
      places.push_back({place.job, index});
    }
  }
  return places;
}

void Steps::for_each_leader(const std::function<void(Place, bool)>& visit) const {
  const Rank rank = request_.shard.value_or(Rank{.count = 1});
  std::int64_t groups = 0;
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    std::map<std::uint64_t, bool> owns_rivals;
    for (std::uint64_t index = 0; index < jobs_[job].size(); ++index) {
      throw_if_interrupted();
      if (const Place first = group_of({job, index}).front();
          first.job == job && first.index == index) {
        // Dealt out in turn, a sweep's large and small problems reach every rank. Rivals stay
        // together, since only one device can rank them.
        const std::uint64_t rival = jobs_[job].first_rival(index);
        const bool is_own =
            rival != index ? owns_rivals.at(rival) : groups++ % rank.count == rank.number;
        if (jobs_[job].benchmark().rows_are_rivals) {
          owns_rivals.emplace(rival, is_own);
        }
        visit(first, is_own);
      }
    }
  }
}

Group Steps::checked_group(Place leader) const {
  Group group;
  for (const auto& [job, index] : group_of(leader)) {
    Step& step = group.emplace_back(Step{jobs_[job], index, first_numbers_[job] + index});
    try {
      step.checked = step.job.check(step.job.point(index));
    } catch (const InvalidPoint& error) {
      const auto* unsupported = dynamic_cast<const Unsupported*>(&error);
      const bool is_unasked = unsupported != nullptr &&
                              (request_.skip_unsupported || step.job.has_chosen(*unsupported));
      if (!request_.skip_invalid && !is_unasked) {
        throw InvalidPoint("{}{}", error.what(),
                           points_ == 1 ? ""
                                        : "\nat " + step.describe() + "; -s skips such points");
      }
      step.why_invalid = error.what();
    }
  }
  const auto is_valid = [](const Step& step) { return step.checked.has_value(); };
  for (const bool together = std::ranges::count_if(group, is_valid) > 1; Step & step : group) {
    step.together = together;
  }
  return group;
}

void Steps::for_each(const Visitor& visit) const {
  for_each_group(0, [&](const Group& group) { std::ranges::for_each(group, visit); });
}

void Steps::for_each_group(std::int64_t execution,
                           const std::function<void(const Group&)>& visit) const {
  std::vector<Place> leaders;
  std::vector<std::uint64_t> problems;
  for_each_leader([&](Place leader, bool is_own) {
    if (is_own && execution == 0) {
      visit(checked_group(leader));
    } else if (is_own) {
      const Job& job = jobs_[leader.job];
      leaders.push_back(leader);
      problems.push_back(problem_key(job.benchmark(), job.point(leader.index)));
    }
  });
  const auto seed = static_cast<std::uint64_t>(jobs_.front().point(0)[options::seed]);
  for (const std::size_t place : execution_order(problems, execution, seed)) {
    throw_if_interrupted();
    visit(checked_group(leaders[place]));
  }
}

} // namespace gbench
