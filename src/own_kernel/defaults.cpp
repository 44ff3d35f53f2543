#include "own_kernel/defaults.hpp"

#include "base/text.hpp"
#include "own_kernel/option_line.hpp"

#include <algorithm>

namespace gbench::own {
namespace {

void choose_formula(const KernelFile& file, const DeclaredOption& option, const Expression& formula,
                    Point& point) {
  const Exact value = formula.number(scope_of(file, point));
  using Limits = std::numeric_limits<std::int64_t>;
  point.set(*option.parameter,
            value.integer()
                ? Value{static_cast<std::int64_t>(formula.integer(
                      scope_of(file, point), Limits::min(), Limits::max(), option.name()))}
                : Value{value.real()});
}

/// Tries the combinations in order, and leaves a branch as soon as a `require` line fails in it.
class FirstValid {
public:
  FirstValid(const KernelFile& file, const Rival& rival, Point& point, const DeviceInfo* device)
      : file_(file), rival_(rival), point_(point), device_(device) {
    for (const DeclaredOption& option : file.options) {
      if (rival.tunings.contains(option.name()) && !point.has(*option.parameter)) {
        open_.push_back({option.parameter.get(), declared_values(*option.parameter)});
      }
    }
    decided_.resize(open_.size() + 1);
    for (const Expression& requirement : file.requirements) {
      const std::set<std::string> names = file.tunings_in(requirement);
      std::size_t depth = open_.size();
      while (depth > 0 && !names.contains(open_[depth - 1].parameter->name)) {
        --depth;
      }
      if (std::ranges::includes(rival.tunings, names)) {
        decided_[depth].push_back(&requirement);
      }
    }
  }

  Instance find() {
    if (!descend(0)) {
      Names names;
      std::ranges::transform(open_, std::back_inserter(names),
                             [](const Open& one) { return one.parameter->name; });
      const std::string rest =
          visits_ > most_visits
              ? "\nthe first {} settings of {} are not valid either; give some of them a value"
              : "\nno other value of {1} is valid either";
      throw InvalidPoint(
          "{}{}", first_fault_,
          visits_ <= 1 ? "" : fmt::format(fmt::runtime(rest), most_visits, join(names, ", ")));
    }
    return instance_at(file_, rival_, point_);
  }

private:
  static constexpr std::uint64_t most_visits = 200'000;

  struct Open {
    const Parameter* parameter;
    Range values;
  };

  bool descend(std::size_t depth) {
    ++visits_;
    if (!is_valid_at(depth)) {
      return false;
    }
    if (depth == open_.size()) {
      return true;
    }
    const auto& [parameter, values] = open_[depth];
    for (std::uint64_t index = 0; index < values.size() && visits_ <= most_visits; ++index) {
      point_.set(*parameter, values.at(index));
      if (descend(depth + 1)) {
        return true;
      }
    }
    return false;
  }

  bool is_valid_at(std::size_t depth) {
    try {
      const Scope scope = scope_of(file_, point_);
      for (const Expression* requirement : decided_[depth]) {
        if (requirement->holds(scope)) {
          continue;
        }
        if (first_fault_.empty()) {
          requirement->where().fail("`require {}` is false{}", requirement->text(),
                                    requirement->describe_values(scope));
        }
        return false;
      }
      if (depth == open_.size()) {
        const Instance instance = instance_at(file_, rival_, point_);
        if (device_ != nullptr) {
          check_launch(instance, *device_);
        }
      }
      return true;
    } catch (const InvalidPoint& error) {
      first_fault_ = first_fault_.empty() ? error.what() : first_fault_;
      return false;
    }
  }

  const KernelFile& file_;
  const Rival& rival_;
  Point& point_;
  /// This is null if nothing is to be launched.
  const DeviceInfo* device_;
  std::vector<Open> open_;
  /// For each number of options that have been given a value, this has the lines that can then be
  /// computed.
  std::vector<std::vector<const Expression*>> decided_;
  std::string first_fault_;
  std::uint64_t visits_ = 0;
};

} // namespace

Instance choose_options(const KernelFile& file, const Rival& rival, Point& point,
                        const DeviceInfo& device) {
  for (const DeclaredOption& option : file.options) {
    const Parameter& parameter = *option.parameter;
    if (option.formula && !point.has(parameter)) {
      choose_formula(file, option, *option.formula, point);
    } else if (option.is_tuning() && !rival.tunings.contains(option.name())) {
      point.set(parameter, Unset{});
    }
    // The value becomes the rest of a #define line.
    if (const std::string text = to_text(point.value(parameter));
        text != printable(text) || text.ends_with('\\') || (point.has(parameter) && text.empty())) {
      point.refuse(parameter, "a value must be one line of text");
    }
  }
  return FirstValid(file, rival, point, &device).find();
}

Point point_for_reference(const KernelFile& file, const Point& point) {
  Point untuned = point;
  Point as_typed = point;
  for (const DeclaredOption& option : file.options) {
    if (option.is_tuning()) {
      untuned.set(*option.parameter, Unset{});
      if (!point.has(*option.parameter)) {
        as_typed.set(*option.parameter, declared_values(*option.parameter).at(0));
      }
    }
  }
  try {
    FirstValid(file, file.reference_call, untuned, nullptr).find();
    return untuned;
  } catch (const InvalidPoint&) {
    return as_typed; // only a value from outside of the ranges is valid
  }
}

} // namespace gbench::own
