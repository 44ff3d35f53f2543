#include "run/rows.hpp"

#include "base/launcher.hpp"
#include "base/text.hpp"
#include "gbench/options.hpp"
#include "results/outputs.hpp"
#include "run/version.hpp"

#include <algorithm>

namespace gbench {
namespace {

const Schema point_columns{
    {.name = "memory", .numeric = true, .unit = Unit::bytes, .headline = true},
    {.name = "fits", .headline = true, .is_switch = true}};

Column number(std::string name, Unit unit = Unit::none) {
  return {.name = std::move(name), .numeric = true, .unit = unit};
}

void add_once(Schema& schema, const Column& column) {
  if (std::ranges::count(schema, column.name, &Column::name) == 0) {
    schema.push_back(column);
  }
}

Kind kind_of(const Parameter& parameter) {
  if (parameter.role == Role::measuring) {
    return Kind::measuring;
  }
  return parameter.role == Role::problem ? Kind::problem : Kind::tuning;
}

/// A benchmark, and the first point of its sweep.
using Subjects = std::vector<std::pair<const Benchmark*, Point>>;

Subjects subjects_of(const std::vector<Job>& jobs) {
  Subjects subjects;
  for (const Job& job : jobs) {
    subjects.emplace_back(&job.benchmark(), job.point(0));
  }
  return subjects;
}

void add_options_and_context(Schema& schema, const Subjects& subjects) {
  schema.insert(schema.end(), {{column::status}, {column::reason}});
  const auto add_option = [&](const Point& point, const Parameter& parameter) {
    for (int slot = 0; slot < parameter.arity && &parameter != &options::backend; ++slot) {
      const std::string suffix = parameter.arity > 1 ? "-" + std::to_string(slot) : "";
      add_once(schema, {.name = parameter.name + suffix,
                        .kind = kind_of(parameter),
                        .numeric = parameter.is_numeric(),
                        .typed = point.has(parameter),
                        .nvbench_axis = parameter.nvbench_axis,
                        .tuple = parameter.arity > 1 ? parameter.name : "",
                        .is_switch = parameter.type == Type::flag});
    }
  };
  for (const auto& [benchmark, point] : subjects) {
    for (const Parameter* parameter : benchmark->parameters) {
      add_option(point, *parameter);
    }
  }
  for (const auto& [benchmark, point] : subjects) {
    for (const Parameter* parameter : parameters_of(*benchmark)) {
      add_option(point, *parameter);
    }
  }
  schema.insert(schema.end(), {{column::benchmark, Kind::label},
                               {column::backend, Kind::label},
                               {column::device_name, Kind::label},
                               {column::device_clock, Kind::context, true},
                               {column::wall_clock, Kind::context, true},
                               {column::device_address, Kind::context},
                               {column::rank, Kind::context, true},
                               {column::host, Kind::context},
                               {"gbench-version", Kind::context},
                               {"format-version", Kind::context, true}});
}

void add_traffic(Row& row, const Benchmark& benchmark, const Case& work, const DeviceInfo& device) {
  const double rate = static_cast<double>(work.bytes) / row.number(column::time);
  const bool mega = benchmark.rate_unit == RateUnit::megabytes;
  row.set("bytes", static_cast<std::int64_t>(work.bytes));
  row.set(column::bandwidth, rate / (mega ? 1e6 : 1e9));
  row.set(column::bandwidth_unit, std::string(mega ? "MB/s" : "GB/s"));
  row.set("percent-of-peak", 100 * rate / device.peak_bytes_per_second);
  row.set(column::in_cache, work.footprint <= device.last_level_cache_bytes);
}

Schema schema_of(const Subjects& subjects, bool has_metric) {
  const Benchmark& first = *subjects.front().first;
  const auto time = [&](std::string name) { return number(std::move(name), first.time_unit); };
  Schema schema{{column::row, Kind::counter, true},
                {column::execution, Kind::counter, true},
                {column::name, Kind::label}};
  if (has_metric) {
    schema.push_back({column::metric, Kind::label});
  }
  schema.insert(schema.end(), {number(column::bandwidth, Unit::rate),
                               {column::bandwidth_unit},
                               number("percent-of-peak", Unit::percent),
                               time(column::time),
                               time("best-time"),
                               time("median-time"),
                               time("avg-time")});
  for (const auto& [benchmark, point] : subjects) {
    for (const ExtraColumn& extra : benchmark->columns) {
      add_once(schema, number(extra.name, extra.unit));
    }
  }
  schema.insert(schema.end(), {time("max-time"),
                               number("noise", Unit::fraction),
                               number("samples"),
                               time("cpu-time"),
                               time("cpu-best-time"),
                               time("cpu-avg-time"),
                               time("cpu-max-time"),
                               number("cpu-noise", Unit::fraction),
                               time("batch-time"),
                               number("batch-noise", Unit::fraction),
                               number("batch-launches"),
                               number("bytes", Unit::bytes),
                               {.name = column::in_cache, .is_switch = true},
                               {"stop-reason"},
                               {.name = column::throttled, .is_switch = true},
                               number("throttled-samples"),
                               number("invalid-samples")});
  const Names usual{column::bandwidth, "percent-of-peak", column::time,
                    "noise",           "samples",         "batch-time"};
  for (Column& column : schema) {
    column.headline = std::ranges::count(first.table_columns.empty() ? usual : first.table_columns,
                                         column.name) > 0 ||
                      column.name == "counter";
    column.averaged = first.averages_bandwidth && column.name == column::bandwidth;
  }
  add_options_and_context(schema, subjects);
  return schema;
}

} // namespace

Schema result_schema(const std::vector<Job>& jobs) {
  return schema_of(subjects_of(jobs), std::ranges::any_of(jobs, [](const Job& job) {
                     return !job.benchmark().rows(job.point(0)).front().metric.empty();
                   }));
}

Schema possible_columns(const Benchmark& benchmark) {
  Schema schema = schema_of({{&benchmark, {}}}, true);
  schema.insert(schema.end(), point_columns.begin(), point_columns.end());
  return schema;
}

Schema point_schema(const std::vector<Job>& jobs) {
  Schema schema{{column::row, Kind::counter, true}};
  schema.insert(schema.end(), point_columns.begin(), point_columns.end());
  add_options_and_context(schema, subjects_of(jobs));
  return schema;
}

Row describe_point(const Benchmark& benchmark, const Point& point, const DeviceInfo* device) {
  static const std::string host = host_name();
  static const std::optional<Rank> rank = launcher_rank();
  Row row;
  for (const auto& [parameter, value] : point) {
    row.set(parameter->name, value);
  }
  row.set(column::benchmark, benchmark.path);
  if (device != nullptr) {
    row.set(column::backend, device->backend);
    row.set(column::device_name, device->name);
    row.set(column::device_address, device->address);
    row.set(column::device_clock, known(device->clock_hertz));
    row.set(column::wall_clock, known(device->wall_clock_hertz));
  }
  row.set(column::rank, rank ? Value{rank->number} : Value{});
  row.set(column::host, host);
  row.set("gbench-version", std::string(version()));
  row.set("format-version", format_version);
  return row;
}

Row describe_case(const Benchmark& benchmark, const PlannedCase& planned,
                  const DeviceInfo& device) {
  Row row = describe_point(benchmark, planned.point, &device);
  name_row(row, planned);
  return row;
}

void name_row(Row& row, const PlannedCase& planned) {
  row.set(column::name, planned.name);
  row.set(column::metric, planned.metric.empty() ? Value{} : Value{planned.metric});
}

void add_status(Row& row, const std::string& state, const std::string& reason) {
  row.set(column::status, state);
  row.set(column::reason, join(split(reason, '\n'), ": "));
}

void add_measurement(Row& row, const Benchmark& benchmark, const Point& point, const Case& work,
                     const Measurement& measurement, const DeviceInfo& device,
                     const std::function<double()>& timer_step) {
  const Summary& time = measurement.device;
  add_status(row, status::ok, "");
  row.set(column::time, benchmark.headline == Headline::best ? time.best : time.median);
  row.set("best-time", time.best);
  row.set("median-time", time.median);
  row.set("avg-time", time.mean);
  row.set("max-time", time.worst);
  row.set("noise", time.noise);
  row.set("samples", time.count);
  row.set("cpu-time", measurement.host.median);
  row.set("cpu-best-time", measurement.host.best);
  row.set("cpu-avg-time", measurement.host.mean);
  row.set("cpu-max-time", measurement.host.worst);
  row.set("cpu-noise", measurement.host.noise);
  if (measurement.batch) {
    row.set("batch-time", measurement.batch->median);
    row.set("batch-noise", measurement.batch->noise);
    row.set("batch-launches", measurement.batch_launches);
  }
  if (measurement.events) {
    row.set("counter", static_cast<std::int64_t>(*measurement.events));
  }
  row.set("stop-reason", measurement.stop_reason);
  row.set(column::throttled, measurement.throttled);
  row.set("throttled-samples", measurement.throttled_samples);
  row.set("invalid-samples", measurement.invalid_samples);
  for (const ExtraColumn& extra : benchmark.columns) {
    if (extra.value) {
      row.set(extra.name, extra.value(point, time, timer_step));
    }
  }
  if (work.results) {
    for (const auto& [name, value] : work.results()) {
      row.set(name, value);
    }
  }
  if (work.bytes > 0) {
    add_traffic(row, benchmark, work, device);
  }
}

} // namespace gbench
