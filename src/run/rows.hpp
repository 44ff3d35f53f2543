#pragma once

// From points and measurements to the columns and rows of a result file.

#include "measure/engine.hpp"
#include "results/row.hpp"
#include "run/job.hpp"

namespace gbench {

Schema result_schema(const std::vector<Job>& jobs);
/// For --list-points: the options, and the memory that each point needs.
Schema point_schema(const std::vector<Job>& jobs);

/// Every column that a file of this benchmark may have.
Schema possible_columns(const Benchmark& benchmark);

/// The cells that say what ran where. `device` may be null where a point names none.
Row describe_point(const Benchmark& benchmark, const Point& point, const DeviceInfo* device);

Row describe_case(const Benchmark& benchmark, const PlannedCase& planned, const DeviceInfo& device);

void name_row(Row& row, const PlannedCase& planned);

void add_status(Row& row, const std::string& state, const std::string& reason);

void add_measurement(Row& row, const Benchmark& benchmark, const Point& point, const Case& work,
                     const Measurement& measurement, const DeviceInfo& device,
                     const std::function<double()>& timer_step);

} // namespace gbench
