#pragma once

#include "cli/commands.hpp"
#include "cli/tree.hpp"

#include <string>

namespace gbench {

/// Short lines, with what is typed in backticks.
Names range_help();

std::string main_help(const Catalogue& catalogue);

std::string benchmark_help(const Benchmark& benchmark);
/// A path that stops at a group gets the group's commands, and then the options of the first of the
/// `chosen` benchmarks, which are those that it would run.
std::string path_help(const Catalogue& catalogue, const Names& path, const Benchmarks& chosen);

std::string command_help(const Command& command);
/// Returns the help for a word that several commands start with, such as `analyze`.
std::string command_group_help(const std::string& word);

} // namespace gbench
