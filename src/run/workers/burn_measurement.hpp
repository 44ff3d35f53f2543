#pragma once

#include "run/workers/case_measurement.hpp"

namespace gbench {

/// Does the job of measure_case for a sustained benchmark. It returns the last interval's row, and
/// gives the others to ParentCallbacks::report_interval.
Row measure_burn(const Benchmark& benchmark, const PlannedCase& planned, const Case& work,
                 const DeviceInfo& device, OpenDevice& open, const order::Measure& order,
                 const ParentCallbacks& parent);

} // namespace gbench
