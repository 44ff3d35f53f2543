#pragma once

#include <array>
#include <string>

namespace gbench {

namespace column {
inline const std::string dram_bytes = "dram-bytes";
} // namespace column

/// A column of --counters that holds a fraction.
struct CounterColumn {
  const char* name;
  /// Nsight's name for it, in percent.
  const char* metric;
  /// The title is empty if nvbench has no such column.
  const char* nvbench_title;
};

/// The columns are in the order of nvbench's tables.
inline constexpr std::array<CounterColumn, 6> counter_fractions{{
    {"dram-utilization", "dram__throughput.avg.pct_of_peak_sustained_elapsed", "HBWPeak"},
    {"load-efficiency", "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct", "LoadEff"},
    {"store-efficiency", "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct",
     "StoreEff"},
    {"l1-hit-rate", "l1tex__t_sector_hit_rate.pct", "L1HitRate"},
    {"l2-hit-rate", "lts__t_sector_hit_rate.pct", "L2HitRate"},
    {"achieved-occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active", ""},
}};

/// Whether the name has the form of Nsight's metrics, such as sm__cycles_elapsed.avg.
inline bool is_metric_name(std::string_view name) {
  const std::size_t unit_end = name.find("__");
  return unit_end != std::string::npos && name.find('.', unit_end) != std::string::npos &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string::npos;
}

} // namespace gbench
