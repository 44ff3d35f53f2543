#pragma once

// The commands that are no benchmark.

#include "backends/machine.hpp"
#include "benchmarks/catalogue.hpp"
#include "run/workers/workers.hpp"
#include "sweep/sweep.hpp"

#include <functional>

namespace gbench {

struct Invocation {
  const Catalogue& catalogue;
  Machine& machine;
  Workers& workers;
  const Names& command_line;
  /// The words after the command's path that are no options.
  Names operands;
  Settings settings;
  Point options;

  /// Every word of a repeatable option, or of one that takes several.
  [[nodiscard]] Names all(const Parameter& parameter) const;
  [[nodiscard]] bool is_on(const Flag& flag) const { return options.value_or(flag, false); }
};

struct Command {
  /// One word, or a group's and its own.
  std::string path;
  /// The operands as the usage line shows them. NAME... is one or more, and [NAME] is optional.
  std::string operands{};
  std::string summary;
  std::string example{};
  Parameters parameters{};
  /// Returns the exit code.
  std::function<int(const Invocation&)> run;
};

Command print_command();
Command plot_command();
Command merge_command();
Command compare_command();
Command outliers_command();
Command history_command();
Command report_command();
Command suite_command();
Command check_command();
Command reference_command();
std::vector<Command> completion_commands();

/// Returns the commands above, and the few that need no file of their own.
const std::vector<Command>& other_commands();

/// A line of help for the first word of each path.
std::vector<std::pair<std::string, std::string>> command_summaries();

} // namespace gbench
