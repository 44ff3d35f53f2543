#pragma once

// These functions turn points and measurements into the rows of a result file.

#include "backends/warning.hpp"
#include "measure/engine.hpp"
#include "results/row.hpp"

namespace gbench {

/// Returns the cells that say what ran where. `device` may be null where a point names none.
Row describe_point(const Benchmark& benchmark, const Point& point, const DeviceInfo* device);

Row describe_case(const Benchmark& benchmark, const PlannedCase& planned, const DeviceInfo& device);

void name_row(Row& row, const PlannedCase& planned);

void add_status(Row& row, const std::string& state, const std::string& reason);

/// Adds the warnings to the row, and prints each one on stderr once in a run.
void add_warnings(Row& row, const Warnings& warnings);
void add_measurement(Row& row, const Benchmark& benchmark, const Point& point, const Case& work,
                     const Measurement& measurement, const DeviceInfo& device,
                     const std::function<double()>& timer_step);

} // namespace gbench
