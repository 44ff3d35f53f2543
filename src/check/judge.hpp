#pragma once

// The second of a check's two steps. It needs no device.

#include "check/verdict.hpp"

namespace gbench::check {

struct NodeVerdicts {
  std::string host;
  /// The order is that of a table: the node, then each GPU, then the CPU.
  Verdicts verdicts;
  /// Whether any row of the node is ok.
  bool has_results = false;
};

/// `expected_gpus` takes the place of the number that the node was measured with.
NodeVerdicts judge(const NodeRecord& node, const Limits& limits,
                   std::optional<std::int64_t> expected_gpus);

Grade worst_grade(const NodeVerdicts& node);

/// Leaves one verdict: the most pressing, which also names the others that warn or fail.
void keep_worst(NodeVerdicts& node);

int exit_code_of(const std::vector<NodeVerdicts>& nodes, bool is_strict);

} // namespace gbench::check
