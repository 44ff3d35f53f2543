#pragma once

#include "benchmarks/stencils/data_set.hpp"

namespace gbench::stencils {

using Constants = std::vector<std::pair<std::string, Value>>;

/// How a point with all its options chosen is run.
struct Recipe {
  /// The path is relative to kernels/stencils.
  std::string file;
  Constants constants{};
  StrategyNeeds needs{};
  /// The points that a block of threads, or a CPU's thread, takes at a time.
  Triple tile{1, 1, 1};

  /// A GPU's threads and blocks along x, y and z.
  Triple threads{1, 1, 1};
  Triple blocks{1, 1, 1};
  std::int64_t shared_bytes = 0;

  /// The scratch memory of each of a CPU's threads.
  std::int64_t thread_scratch_bytes = 0;
  /// The axis of which each thread takes a share, unless that is the slowest in memory.
  std::optional<std::size_t> divided_axis{};
  /// A framework's own copies and temporaries multiply the memory.
  int memory_factor = 1;
};

/// One way to compute a stencil.
struct Strategy {
  Stencil stencil;
  /// The path's last word, if the stencil's own name is not.
  std::string name{};
  std::string summary{};
  Parameters parameters{};
  /// Chooses the unset options. Throws InvalidPoint.
  std::function<void(Point&, const Problem&, const DeviceInfo&)> tune{};
  std::function<Recipe(const Point&, const Problem&)> recipe{};
  /// Each test is run on a domain of partial blocks.
  Names smoke_tests{""};
  /// Adds the plan's notes and idle options. It may be empty.
  std::function<void(Plan&, const Problem&)> annotate{};
};

/// What all strategies of one back end share.
struct Runner {
  std::string backend;
  DeviceKind device;
  Parameters parameters;
  /// Given the strategy's choices, checks them against the device and makes the remaining ones.
  std::function<void(Point&, const Problem&, const Recipe&, const DeviceInfo&)> check{};
  /// Adds the back end's constants and flags.
  std::function<void(Program&, const Point&, const Problem&, const Recipe&)> complete;
  /// Gives a case whose launch runs the kernel on the fields that `fields` returns.
  std::function<Case(const Kernel&, const Point&, const Problem&, const Recipe&, Device&,
                     std::function<StencilArguments()> fields)>
      make_case;
  std::vector<ExtraColumn> columns{};
  /// The framework, if the kernels are in Python.
  std::string framework{};
};

Benchmark declare(const Runner& runner, const Strategy& strategy);

/// The basic stencils that do something.
inline constexpr std::array basic_stencils{Stencil::copy, Stencil::onesided_average,
                                           Stencil::symmetric_average, Stencil::laplacian};

} // namespace gbench::stencils
