#include "run/rows.hpp"

#include "base/text.hpp"
#include "gbench/options.hpp"
#include "results/outputs.hpp"
#include "run/version.hpp"

#include <algorithm>

namespace gbench {
namespace {

Column number(std::string name, Unit unit = Unit::none) {
  return {.name = std::move(name), .numeric = true, .unit = unit};
}

Column headline(std::string name, Unit unit = Unit::none) {
  return {.name = std::move(name), .numeric = true, .unit = unit, .headline = true};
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

void add_options_and_context(Schema& schema, const std::vector<Job>& jobs) {
  schema.insert(schema.end(), {{column::status}, {column::reason}});
  const auto add_option = [&](const Parameter& parameter) {
    const bool numeric = parameter.type == Type::integer || parameter.type == Type::real;
    for (int slot = 0; slot < parameter.arity && &parameter != &options::backend; ++slot) {
      const std::string suffix = parameter.arity > 1 ? "-" + std::to_string(slot) : "";
      add_once(schema, {parameter.name + suffix, kind_of(parameter), numeric});
    }
  };
  for (const Job& job : jobs) {
    for (const Parameter* parameter : job.benchmark().parameters) {
      add_option(*parameter);
    }
  }
  for (const Job& job : jobs) {
    for (const Parameter* parameter : parameters_of(job.benchmark())) {
      add_option(*parameter);
    }
  }
  schema.insert(schema.end(), {{column::benchmark, Kind::label},
                               {column::backend, Kind::label},
                               {column::device_name, Kind::label},
                               {"host", Kind::context},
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

} // namespace

Schema result_schema(const std::vector<Job>& jobs) {
  Schema schema{{column::row, Kind::counter, true},
                {column::execution, Kind::counter, true},
                {column::name, Kind::label},
                headline(column::bandwidth, Unit::rate),
                {column::bandwidth_unit},
                headline("percent-of-peak", Unit::percent),
                headline(column::time, Unit::seconds),
                number("best-time", Unit::seconds),
                number("median-time", Unit::seconds),
                number("avg-time", Unit::seconds),
                number("max-time", Unit::seconds),
                headline("noise", Unit::fraction),
                headline("samples"),
                number("cpu-time", Unit::seconds),
                number("cpu-noise", Unit::fraction),
                headline("batch-time", Unit::seconds),
                number("batch-noise", Unit::fraction),
                number("batch-launches")};
  for (const Job& job : jobs) {
    for (const ExtraColumn& extra : job.benchmark().columns) {
      add_once(schema, number(extra.name, extra.unit));
    }
  }
  schema.insert(schema.end(), {number("bytes", Unit::bytes),
                               {column::in_cache},
                               {"stop-reason"},
                               {column::throttled},
                               number("throttled-samples"),
                               number("invalid-samples")});
  add_options_and_context(schema, jobs);
  return schema;
}

Schema point_schema(const std::vector<Job>& jobs) {
  Schema schema{{column::row, Kind::counter, true},
                headline("memory", Unit::bytes),
                {.name = "fits", .headline = true}};
  add_options_and_context(schema, jobs);
  return schema;
}

Row describe_point(const Benchmark& benchmark, const Point& point, const DeviceInfo* device) {
  static const std::string host = host_name();
  Row row;
  for (const auto& [parameter, value] : point) {
    row.set(parameter->name, value);
  }
  row.set(column::benchmark, benchmark.path);
  if (device != nullptr) {
    row.set(column::backend, device->backend);
    row.set(column::device_name, device->name);
  }
  row.set("host", host);
  row.set("gbench-version", std::string(version()));
  row.set("format-version", format_version);
  return row;
}

void add_status(Row& row, const std::string& state, const std::string& reason) {
  row.set(column::status, state);
  row.set(column::reason, join(split(reason, '\n'), ": "));
}

void add_measurement(Row& row, const Benchmark& benchmark, const Point& point, const Case& work,
                     const Measurement& measurement, const DeviceInfo& device, double timer_step) {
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
  row.set("cpu-noise", measurement.host.noise);
  if (measurement.batch) {
    row.set("batch-time", measurement.batch->median);
    row.set("batch-noise", measurement.batch->noise);
    row.set("batch-launches", measurement.batch_launches);
  }
  row.set("stop-reason", measurement.stop_reason);
  row.set(column::throttled, measurement.throttled);
  row.set("throttled-samples", measurement.throttled_samples);
  row.set("invalid-samples", measurement.invalid_samples);
  for (const ExtraColumn& extra : benchmark.columns) {
    row.set(extra.name, extra.value(point, time, timer_step));
  }
  if (work.bytes > 0) {
    add_traffic(row, benchmark, work, device);
  }
}

} // namespace gbench
