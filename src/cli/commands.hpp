#pragma once

// The commands that run no benchmark.

#include "backends/machine.hpp"
#include "benchmarks/catalogue.hpp"

#include <functional>

namespace gbench {

struct Invocation {
  const Catalogue& catalogue;
  Machine& machine;
  /// The words after the command's name that are no options.
  Names words;
  Point options;
};

struct Command {
  std::string name;
  std::string usage;
  std::string summary;
  Parameters parameters;
  /// Exactly one of these must follow the name, if there are any.
  Names actions;
  std::function<void(const Invocation&)> run;
};

const std::vector<Command>& other_commands();

} // namespace gbench
