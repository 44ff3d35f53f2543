#pragma once

#include "benchmarks/catalogue.hpp"

#include <string>

namespace gbench {

/// A line in a list of commands.
struct HelpEntry {
  std::string name;
  std::string summary;
};

std::string main_help(const Catalogue& catalogue, const std::vector<HelpEntry>& other_commands);

/// Of a benchmark, or of the group that the path stops at.
std::string path_help(const Catalogue& catalogue, const Names& path);

std::string command_help(const std::string& usage, const std::string& summary,
                         const Parameters& parameters);

} // namespace gbench
