#include "sweep/sweep.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cmath>

namespace gbench {
namespace {

/// Returns the body of the range that `[name=]` stands for.
std::string find_definition(const std::string& name, const Settings& settings) {
  const Parameter any_text{.name = ""};
  for (const Setting& setting : settings) {
    for (const std::string& word : setting.words) {
      const RangeText text = word.ends_with(']') ? read_range_text(any_text, word) : RangeText{};
      if (text.name == name && !text.refers_to_name()) {
        return text.body;
      }
    }
  }
  throw UsageError("no range is named {0}; define one as [{0}=1-4]", name);
}

void check_bound(const Parameter& parameter, const Value& value, double number) {
  if (number < parameter.minimum) {
    throw InvalidPoint("{}: the least allowed is {}", spell(parameter, value), parameter.minimum);
  }
  if (number > parameter.maximum) {
    throw InvalidPoint("{}: the most allowed is {}", spell(parameter, value), parameter.maximum);
  }
}

} // namespace

const Setting* find_setting(const Settings& settings, const Parameter& parameter) {
  const auto found = std::ranges::find(settings, parameter.name, &Setting::name);
  return found == settings.end() ? nullptr : &*found;
}

Sweep::Sweep(const Parameters& parameters, const Settings& settings) {
  for (const Parameter* parameter : parameters) {
    if (find_setting(settings, *parameter) == nullptr && !parameter->fallback.empty()) {
      const std::string& typed = parameter->fallback;
      bind(*parameter, parameter->arity == 1 ? Names{typed} : split(typed, ' '), settings);
    }
  }
  for (const Setting& setting : settings) {
    const auto found = std::ranges::find(parameters, setting.name, &Parameter::name);
    if (found != parameters.end()) {
      bind(**found, setting.words, settings);
    }
  }
  double points = 1;
  for (const Axis& axis : axes_) {
    points *= static_cast<double>(axis.size);
  }
  check_sweep_size(points);
  size_ = static_cast<std::uint64_t>(points);
}

void Sweep::bind(const Parameter& parameter, const Names& words, const Settings& settings) {
  if (!parameter.repeatable && std::ssize(words) != parameter.arity) {
    throw UsageError(
        "--{} takes {} values for some of these benchmarks and {} for others; run them apart",
        parameter.name, parameter.arity, words.size());
  }
  Binding binding{.parameter = &parameter, .slots = {}};
  for (const std::string& word : words) {
    try {
      RangeText text = read_range_text(parameter, word);
      if (text.refers_to_name()) {
        text.body = find_definition(text.name, settings);
      }
      Range range(parameter, text);
      const std::size_t axis = axis_for(text.name, range.size());
      binding.slots.push_back({std::move(range), axis});
    } catch (const UsageError& error) {
      throw UsageError("--{}{}: {}", parameter.name, word.starts_with('[') ? " " + word : "",
                       error.what());
    }
  }
  bindings_.push_back(std::move(binding));
}

std::size_t Sweep::axis_for(const std::string& name, std::uint64_t size) {
  const auto found = name.empty() ? axes_.end() : std::ranges::find(axes_, name, &Axis::name);
  if (found == axes_.end()) {
    axes_.push_back({name, size});
    return axes_.size() - 1;
  }
  if (found->size != size) {
    throw UsageError("ranges named {} move together, but have {} and {} values", name, found->size,
                     size);
  }
  return static_cast<std::size_t>(found - axes_.begin());
}

Point Sweep::point(std::uint64_t index) const {
  std::vector<std::uint64_t> positions(axes_.size());
  for (std::size_t axis = axes_.size(); axis-- > 0;) {
    positions[axis] = index % axes_[axis].size;
    index /= axes_[axis].size;
  }
  const auto value_of = [&](const Slot& slot) { return slot.range.at(positions[slot.axis]); };
  Point point;
  for (const auto& [parameter, slots] : bindings_) {
    if (parameter->arity == 1) {
      const Value value = value_of(slots.front());
      // For an option that counts bytes, 4KiB is just another way to write 4096.
      const auto* size = parameter->unit == "bytes" ? std::get_if<ByteCount>(&value) : nullptr;
      point.set(*parameter, size != nullptr ? size->bytes : value);
      continue;
    }
    Tuple tuple;
    for (const Slot& slot : slots) {
      tuple.push_back(std::get<std::int64_t>(value_of(slot)));
    }
    point.set(*parameter, std::move(tuple));
  }
  return point;
}

std::vector<std::uint64_t> Sweep::along(const Parameter& parameter, std::uint64_t index) const {
  const auto binding = std::ranges::find(bindings_, &parameter, &Binding::parameter);
  if (binding == bindings_.end()) {
    return {index};
  }
  const std::size_t axis = binding->slots.front().axis;
  std::uint64_t stride = 1;
  for (std::size_t later = axis + 1; later < axes_.size(); ++later) {
    stride *= axes_[later].size;
  }
  std::vector<std::uint64_t> indices(axes_[axis].size);
  const std::uint64_t first = index - (index / stride % indices.size() * stride);
  for (std::size_t position = 0; position < indices.size(); ++position) {
    indices[position] = first + (position * stride);
  }
  return indices;
}

std::string Sweep::describe(std::uint64_t index) const {
  const Point values = point(index);
  Names options;
  for (const auto& [parameter, slots] : bindings_) {
    if (std::ranges::any_of(slots, [](const Slot& slot) { return slot.range.size() > 1; })) {
      options.push_back(spell(*parameter, values.value(*parameter)));
    }
  }
  return join(options, " ");
}

void check_sweep_size(double points) {
  if (points > max_points) {
    throw UsageError("the sweep has {:.0f} points, and the limit is 1,000,000; narrow its ranges",
                     points);
  }
}

void check_bounds(const Point& point) {
  for (const auto& [parameter, value] : point) {
    if (const auto* tuple = std::get_if<Tuple>(&value)) {
      for (const std::int64_t slot : *tuple) {
        check_bound(*parameter, value, static_cast<double>(slot));
      }
    } else if (const auto* size = std::get_if<ByteCount>(&value)) {
      check_bound(*parameter, value, static_cast<double>(size->bytes));
    } else {
      check_bound(*parameter, value, to_number(value));
    }
  }
}

} // namespace gbench
