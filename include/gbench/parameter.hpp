#pragma once

#include "gbench/value.hpp"

#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace gbench {

enum class Role : std::uint8_t {
  problem,   ///< what is computed
  tuning,    ///< how it is computed; when unset it is chosen for the device
  measuring, ///< how it is sampled
  run,       ///< holds for the whole run: takes no range and has no column
};

enum class Type : std::uint8_t {
  flag,
  integer,
  real,
  number, ///< an integer where 64 bits hold it exactly, else a real
  text,
  name_list,
};

struct Choice {
  std::string name;
  Names aliases{};
};

/// One declaration gives an option its parsing, its checks, its help and its column.
struct Parameter {
  std::string name;
  Role role = Role::tuning;
  /// The unit is one word for plots and for JSON's `columns`, such as "elements" or "µs". A plain
  /// count of what the option's name says needs none.
  std::string unit{};
  std::string help{};
  /// The default as it would be typed. Without one the option starts unset.
  std::string fallback{};
  /// The help shows this text to say what an unset option becomes.
  std::string when_unset{};
  std::vector<Choice> choices{};
  double minimum = 0;
  double maximum = std::numeric_limits<double>::infinity();
  bool accepts_bytes = false;
  /// The value is in seconds, and also takes 90s, 10m or 2h.
  bool is_duration = false;
  bool repeatable = false;
  /// The option takes all words up to the next option, as a shell's pattern gives them.
  bool takes_many = false;
  int arity = 1;
  char letter = '\0';
  Names aliases{};
  /// A name for the switch's opposite, besides --no-NAME.
  std::string negation{};
  std::string placeholder{};
  /// The name of the axis that nvbench has for the same thing.
  std::string nvbench_axis{};
  /// The values that --tune tries, as a range for each slot, in order. Without any it leaves the
  /// option alone.
  Names tries{};
  /// The option's value is the row's `name`, so it has no column of its own.
  bool names_row = false;
  /// Option's constructor sets this.
  Type type = Type::text;

  [[nodiscard]] bool is_numeric() const {
    return type == Type::integer || type == Type::real || type == Type::number;
  }
  /// Whether --no-NAME exists.
  [[nodiscard]] bool has_negation() const { return type == Type::flag && !name.starts_with("no-"); }
};

using Parameters = std::vector<const Parameter*>;

/// A parameter that a Point can be indexed with.
template <class T>
struct Option : Parameter {
  explicit Option(Parameter declaration) : Parameter(std::move(declaration)) {
    if constexpr (std::is_same_v<T, bool>) {
      type = Type::flag;
    } else if constexpr (std::is_same_v<T, std::int64_t> || std::is_same_v<T, Tuple>) {
      type = Type::integer;
    } else if constexpr (std::is_same_v<T, double>) {
      type = Type::real;
    } else if constexpr (std::is_same_v<T, Value>) {
      type = Type::number;
    } else if constexpr (std::is_same_v<T, Names>) {
      type = Type::name_list;
    } else {
      static_assert(std::is_same_v<T, std::string>);
    }
  }
};

using Flag = Option<bool>;
using Integer = Option<std::int64_t>;
using Real = Option<double>;
using Number = Option<Value>;
using Text = Option<std::string>;

} // namespace gbench
