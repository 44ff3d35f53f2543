#pragma once

// These records hold what a node's rows say, in the terms of the tests. They are small, since a
// fleet has thousands.

#include "gbench/device.hpp"
#include "results/burn_summary.hpp"

#include <cmath>
#include <map>

namespace gbench::check {

/// The worst status among some rows, and its reason.
struct WorstStatus {
  /// This is empty if all were ok.
  std::string status{};
  std::string reason{};

  void add(const std::string& row_status, const std::string& row_reason);
};

/// The result of a RateTest, in that test's unit.
struct Figure {
  std::string test;
  /// The NUMA node or the peer, for a test that has several figures.
  std::string part{};
  /// Figures are compared only with those of the same kind, such as "nvlink x18" or "16 threads".
  std::string kind{};
  double value = NAN;
  /// What the hardware could do at most.
  double peak = NAN;
  /// The bytes of a launch. Among several rows, the one with the most counts.
  double bytes = 0;
  /// Other GPUs may have been copying over the same links.
  bool is_contended = false;
  WorstStatus worst_status{};

  /// Returns the figure's name among a model's limits.
  [[nodiscard]] std::string key() const { return kind.empty() ? test : test + " (" + kind + ")"; }
};

struct BurnRecord {
  bool has_rows = false;
  BurnRates rates{};
  double errors = 0;
  double seconds = 0;
  double whole_passes = NAN;
  double coverage = NAN;
  WorstStatus worst_status{};
};

struct SlowdownRecord {
  std::set<std::string> reasons{};
  /// The rows that have throttle reasons, and those with a software thermal slowdown.
  int rows = 0;
  int hot_rows = 0;
  /// The time that those hot rows took in a burn.
  double hot_seconds = 0;
  double highest_celsius = NAN;
  /// A suite's row ran wholly under --throttle-threshold.
  bool was_throttled = false;
};

/// A number is NaN where no row has it.
struct DeviceRecord {
  bool is_gpu = false;
  /// A GPU's id, or its PCI address where several have one id.
  std::string id{};
  std::string address{};
  std::string model{};
  int capability = 0;
  bool has_results = false;
  /// Why the first row that is not ok is so.
  std::string first_reason{};
  std::string fault{};
  std::string nvml_error{};

  std::vector<Figure> figures{};
  BurnRecord memory_test{};
  BurnRecord compute_burn{};
  /// The worst status of the rows that belong to no test.
  WorstStatus other_results{};
  std::vector<PcieHop> hops{};
  SlowdownRecord slowdown{};

  double ecc_errors_before = NAN;
  double ecc_errors = NAN;
  double lifetime_ecc_errors = NAN;
  double remapped_rows = NAN;
  double remap_pending = NAN;
  double remap_failed = NAN;
  double nvlinks = NAN;
  double active_nvlinks = NAN;
  bool has_nvswitch = false;

  bool lists_processes = false;
  /// Each is a clause, such as "python3 (pid 42) is using it".
  Names other_users{};
  /// Anything else that may have lowered a rate, also as clauses.
  Names conditions{};

  /// Returns null if there is none.
  [[nodiscard]] const Figure* figure(const std::string& test) const;
  /// Returns both lists as one clause, or nothing.
  [[nodiscard]] std::string disturbances() const;
};

struct NodeRecord {
  std::string host;
  std::string file{};
  /// The level is quick or long. It is empty for the rows of any other command.
  std::string level{};
  /// Why the file does not hold a whole check, if it does not.
  std::string incomplete{};
  /// The launcher's ranks whose rows are here.
  std::set<std::int64_t> ranks{};
  /// When the command started.
  std::string date{};
  double visible_gpus = NAN;
  double expected_gpus = NAN;
  /// The ranks that the launcher started on this host.
  double local_ranks = NAN;
  std::string missing_gpus{};
  std::string hidden_gpus{};
  std::string driver_fault{};
  std::vector<DeviceRecord> devices{};
};

} // namespace gbench::check
