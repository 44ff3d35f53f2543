#pragma once

// These types hold what the `gbench:` lines of a user's file declare.

#include "gbench/device.hpp"
#include "own_kernel/expression.hpp"
#include "own_kernel/source_view.hpp"

namespace gbench::own {

/// A `problem`, `tune` or `define` line.
struct DeclaredOption {
  Location where;
  std::shared_ptr<Parameter> parameter;
  bool is_macro = false;
  /// Its default, where that is computed from earlier options.
  std::optional<Expression> formula{};

  [[nodiscard]] const std::string& name() const { return parameter->name; }
  [[nodiscard]] bool is_tuning() const { return parameter->role == Role::tuning; }
};

enum class Access : std::uint8_t { in, out, inout, scratch, value };

struct Argument {
  Location where;
  Access access;
  /// A type's name, or that of an option whose values are.
  std::string type{};
  std::string name{};
  std::vector<Expression> extents{};
  /// The expression of a `value` argument.
  std::optional<Expression> value{};
  /// At most one of these three gives an array's contents.
  std::vector<Expression> random_bounds{};
  bool is_zeros = false;
  std::string file{};
  std::string expected_file{};

  [[nodiscard]] bool is_array() const { return access != Access::value; }
  [[nodiscard]] bool is_input() const { return access == Access::in || access == Access::inout; }
  [[nodiscard]] bool is_result() const { return access == Access::out || access == Access::inout; }
  [[nodiscard]] bool states_contents() const {
    return is_zeros || !random_bounds.empty() || !file.empty();
  }
  [[nodiscard]] bool is_random() const {
    return !random_bounds.empty() || (is_input() && !states_contents());
  }
  /// Launches change it, and each must find its first contents.
  [[nodiscard]] bool is_restored() const {
    return access == Access::inout || (access != Access::in && states_contents());
  }
};

/// A `kernel` or `launcher` line.
struct Rival {
  Location where;
  std::string name;
  bool is_launcher = false;
  std::vector<Expression> grid{};
  std::vector<Expression> block{};
  std::optional<Expression> shared_bytes{};
  /// The tuning options that can change what it does.
  std::set<std::string> tunings{};
};

struct KernelFile {
  /// The file's name as it was typed.
  std::string name;
  DeviceKind device = DeviceKind::gpu;
  std::vector<DeclaredOption> options{};
  std::vector<Expression> requirements{};
  std::vector<Argument> arguments{};
  std::vector<Rival> rivals{};
  std::optional<Expression> bytes{};
  std::optional<Expression> operations{};
  /// The relative tolerance, and perhaps the absolute one.
  std::vector<Expression> tolerance{};
  std::map<Part, SourceView> views{};
  /// The location of the function `reference`, if the file has one.
  std::optional<Location> reference{};
  /// Stands in for a rival where the reference's arguments are computed. It uses every tuning.
  Rival reference_call{};
  Names notes{};
  /// The hash of the code and the lines, without those that only give options their values.
  std::string hash{};

  /// Both return null if there is no such name.
  [[nodiscard]] const DeclaredOption* option(std::string_view option_name) const;
  [[nodiscard]] const Argument* value(std::string_view value_name) const;
  [[nodiscard]] const SourceView& view_for(const Rival& rival) const {
    return views.at(rival.is_launcher ? Part::launcher : Part::kernel);
  }
  /// Returns the tuning options that an expression depends on, also through `value` lines.
  [[nodiscard]] std::set<std::string> tunings_in(const Expression& expression) const;
  /// Whether the reference is needed, since some result has no `expect`.
  [[nodiscard]] bool needs_reference() const;
};

/// Returns nothing if the name is not that of a kernel file.
std::optional<DeviceKind> device_of_file(const std::string& name);

/// Throws UsageError with FILE:LINE, or FileError.
KernelFile read_kernel_file(const std::string& name);

} // namespace gbench::own
