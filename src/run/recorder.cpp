#include "run/recorder.hpp"

#include "base/console.hpp"
#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench {
namespace {

RunFacts facts_of(const Request& request, const Steps& steps, Machine& machine) {
  const Inventory& inventory = steps.inventory();
  RunFacts facts{.context =
                     [&] {
                       Context context = run_context(request.command_line, inventory, machine);
                       context.emplace_back("/warnings", request.warnings);
                       if (request.shard) {
                         context.emplace_back("/shard-points",
                                              static_cast<std::int64_t>(steps.size()));
                       }
                       return context;
                     },
                 .command_line = request.command_line};
  for (const auto& [key, device] : inventory.devices) {
    facts.devices.push_back(device);
  }
  std::ranges::transform(request.tasks, std::back_inserter(facts.benchmarks), &Task::benchmark);
  std::ranges::transform(request.settings, std::back_inserter(facts.given_options), &Setting::name);
  for (const Benchmark* benchmark : facts.benchmarks) {
    // The user wrote the problem in a kernel file, so its defaults count as given.
    for (const auto& option : benchmark->own_options) {
      if (option->role == Role::problem) {
        facts.given_options.push_back(option->name);
      }
    }
  }
  facts.is_idle_shard = request.shard && steps.size() == 0;
  return facts;
}

std::vector<Destination> destinations_of(const Request& request, std::int64_t kept_rows) {
  std::vector<Destination> destinations = request.destinations;
  for (Destination& destination : destinations) {
    if (request.resumed && destination.path == request.resumed->file) {
      destination.kept_rows = kept_rows;
    }
  }
  return destinations;
}

} // namespace

void StatusReporter::report(const std::string& place, const std::string& state,
                            const std::string& reason, int failure_code) {
  if (state == status::wrong) {
    exit_code_ = exit_code::wrong_result;
  } else if (state == status::failed && !skip_failures_) {
    exit_code_ = std::max(exit_code_, failure_code);
  }
  // The cases of one point often fail in the same way, and it is enough to say so once.
  const std::string message = fmt::format("{}: {}: {}", place, state, reason);
  const std::string& reported = state == status::skipped ? reason : message;
  if (std::exchange(last_reported_, reported) == reported) {
    return;
  }
  // A sweep over tuning options may skip thousands of points.
  constexpr int most_skips = 10;
  if (state != status::skipped) {
    console::error(message);
  } else if (++skips_ <= most_skips) {
    console::note(message);
  } else if (skips_ == most_skips + 1) {
    console::note("more points are skipped; the column `reason` says why");
  }
}

Recorder::Recorder(const Request& request, const Steps& steps, Machine& machine, Schema schema,
                   OutputFiles* files, std::int64_t kept_rows)
    : request_(request), outputs_(destinations_of(request, kept_rows), std::move(schema),
                                  request.report, facts_of(request, steps, machine), files),
      reporter_(request.skip_failures) {}

void Recorder::record(const Step& step, Row row) {
  row.set(request_.tags);
  note(step, row, "");
  outputs_.add(std::move(row));
}

void Recorder::replay(const Step& step, Row row) {
  note(step, row, " (a kept row)");
  outputs_.add_kept(std::move(row));
}

void Recorder::note(const Step& step, Row& row, const std::string& origin) {
  row.point = step.number;
  if (!is_set(row[column::together])) {
    row.set(column::together, step.together);
  }
  const std::string state = row.text(column::status);
  if (state != status::ok && request_.reports_statuses) {
    const std::string name = state == status::wrong ? ": " + row.text(column::name) : "";
    reporter_.report(step.describe() + name + origin, state, row.text(column::reason),
                     row.is_usage_error ? exit_code::usage : exit_code::failure);
  } else if (row[column::throttled] == Value{true} && origin.empty()) {
    console::note(fmt::format("warning: {}: {} ran with the clock under --throttle-threshold; "
                              "check power and cooling",
                              step.describe(), row.text(column::name)));
  }
  if (request_.copy_of_rows != nullptr) {
    request_.copy_of_rows->add(row);
  }
}

int Recorder::finish_after(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception&) {
    outputs_.finish();
    throw;
  }
  outputs_.finish();
  return reporter_.exit_code();
}

} // namespace gbench
