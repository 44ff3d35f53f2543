#pragma once

#include "sweep/sweep.hpp"

namespace gbench {

struct Arguments {
  /// The settings are in the typed order. A switch has the word true or false, or its range.
  Settings settings;
  /// Every other word: the path, and what is unknown.
  Names rest;
};

/// Throws UsageError for an option that lacks its value.
Arguments parse_arguments(const Names& words, const Parameters& parameters);

Parameters each_name_once(const std::vector<Parameters>& lists);

/// Drops repeats, and throws UsageError for an option given twice with different values: which
/// of them won would depend on the order.
Settings without_repeats(const Settings& settings, const Parameters& parameters);

namespace options {
extern const Text nvbench_axis;
} // namespace options

/// Turns each `--axis 'NAME=VALUES'` into the option that has that axis. Throws UsageError.
Settings with_axes_translated(Settings settings, const Parameters& parameters);

/// Every way to type the parameter: --name, --no-name, its aliases and its letter.
Names spellings(const Parameter& parameter);

} // namespace gbench
