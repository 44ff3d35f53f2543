#pragma once

// `check` adds these columns to ordinary rows, so that a saved CSV holds all that a verdict needs.

#include "backends/gpu/health.hpp"
#include "results/row.hpp"

namespace gbench::column {

// These columns describe the node.
inline const std::string check = "check";
inline const std::string check_finished = "check-finished";
inline const std::string visible_gpus = "visible-gpus";
inline const std::string expected_gpus = "expected-gpus";
inline const std::string missing_gpus = "missing-gpus";
inline const std::string hidden_gpus = "hidden-gpus";
inline const std::string local_ranks = "local-ranks";
inline const std::string driver_fault = "driver-fault";

// These columns describe a GPU.
inline const std::string gpu_fault = "gpu-fault";
inline const std::string nvml_error = "nvml-error";
inline const std::string ecc_errors = "ecc-errors";
inline const std::string lifetime_ecc_errors = "lifetime-ecc-errors";
inline const std::string remapped_rows = "remapped-rows";
inline const std::string remap_pending = "remap-pending";
inline const std::string remap_failed = "remap-failed";
inline const std::string power_limit = "power-limit";
inline const std::string default_power_limit = "default-power-limit";
inline const std::string other_processes = "other-processes";
inline const std::string nvlinks = "nvlinks";
inline const std::string active_nvlinks = "active-nvlinks";
inline const std::string has_nvswitch = "nvswitch";

// These columns describe a copy to a peer.
inline const std::string peer_link = "peer-link";
inline const std::string peer_link_rate = "peer-link-bytes-per-second";

} // namespace gbench::column

namespace gbench::check {

/// `other-processes` has this value if the list could be read and was empty.
inline const std::string no_processes = "none";

/// The reason of the CPU's skipped rows, where they only carry what is known of the node.
inline const std::string cpu_left_out = "no GPU was found, and the CPU is left out";

/// The values of `peer-link` for which the link's rate is the limit.
inline const std::string nvlink = "nvlink";
inline const std::string pcie_switch = "pcie-switch";

/// The first returns the columns that describe a GPU, and the second all of a check's columns.
const Schema& health_columns();
const Schema& check_columns();

Results health_cells(const GpuHealth& health);

} // namespace gbench::check
