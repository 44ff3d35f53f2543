#include "own_kernel/instance.hpp"

#include "base/text.hpp"

#include <cmath>
#include <ranges>

namespace gbench::own {
namespace {

/// This is far above any memory, and so far below 2^63 that the sums over a file's arrays cannot
/// overflow.
constexpr Exact::Wide most_array_bytes = Exact::Wide{1} << 50U;
constexpr Exact::Wide largest_count = std::numeric_limits<std::int64_t>::max();

const ElementType& type_at(const KernelFile& file, const Argument& argument, const Point& point) {
  const DeclaredOption* option = file.option(argument.type);
  const std::string name =
      option != nullptr ? to_text(point.value(*option->parameter)) : argument.type;
  const ElementType* type = find_type(name);
  if (type == nullptr) {
    argument.where.fail("{} is {}, which is no type; use {}", argument.type, printable(name),
                        type_names);
  }
  return *type;
}

Bits float_bits(const Expression& expression, const Scope& scope, const ElementType& type) {
  const double value = expression.number(scope).real();
  if (!std::isfinite(type.decode(type.encode(value)))) {
    expression.where().fail("{} is too large for {}", value, type.name);
  }
  return type.encode(value);
}

/// Rounding must not take a value out of [low, high).
void set_float_range(Contents& contents, const ElementType& type, Bits low, Bits high) {
  const Bits sign = Bits{1} << ((8 * type.bytes) - 1);
  const Bits below_high = type.decode(high) > 0 ? high - 1 : (high | sign) + 1;
  contents.low = type.decode(low);
  contents.highest = type.decode(below_high);
  int exponent = 0;
  const double fraction = std::frexp(type.decode(high) - contents.low, &exponent);
  contents.span = std::ldexp(std::floor(std::ldexp(fraction, 26)), exponent - 26);
}

Contents random_contents(const Argument& array, const ElementType& type, const Scope& scope) {
  Contents contents{.fill = Fill::random};
  const std::vector<Expression>& bounds = array.random_bounds;
  bool is_empty = false;
  if (type.is_float()) {
    const Bits low = bounds.empty() ? type.encode(0.5) : float_bits(bounds[0], scope, type);
    const Bits high = bounds.empty() ? type.encode(1.5) : float_bits(bounds[1], scope, type);
    is_empty = type.decode(low) >= type.decode(high);
    set_float_range(contents, type, low, high);
  } else {
    // Small values keep the sums and products of a reference from overflowing.
    Exact::Wide low = 0;
    Exact::Wide high = type.name == "uint8" ? 256 : 100;
    if (!bounds.empty()) {
      low = bounds[0].integer(scope, type.lowest(), type.highest(), "LOW");
      high = bounds[1].integer(scope, type.lowest(), type.highest() + 1, "HIGH");
    }
    is_empty = low >= high;
    contents.lowest_integer = static_cast<Bits>(low);
    contents.integers = static_cast<Bits>(high - low);
  }
  if (is_empty || !std::isfinite(contents.span)) {
    array.where.fail("random(LOW, HIGH) needs LOW below HIGH, since HIGH itself is left out, and a "
                     "difference that {} can hold",
                     type.name);
  }
  return contents;
}

ArgumentInstance argument_at(const Argument& argument, const ElementType& type,
                             const Scope& scope) {
  ArgumentInstance result{&argument, &type};
  if (const std::optional<Expression>& value = argument.value) {
    result.bits = type.is_float()
                      ? float_bits(*value, scope, type)
                      : static_cast<Bits>(value->integer(scope, type.lowest(), type.highest(),
                                                         "the " + type.name + " " + argument.name));
    return result;
  }
  Exact::Wide size = 1;
  for (const Expression& extent : argument.extents) {
    const Exact::Wide length = extent.integer(scope, argument.is_result() ? 1 : 0, largest_count,
                                              "the size of " + argument.name);
    result.shape.push_back(static_cast<std::int64_t>(length));
    size *= length;
    if (size * type.bytes > most_array_bytes) {
      argument.where.fail("{} would take more than {}{}; choose a smaller size", argument.name,
                          human_bytes(static_cast<double>(most_array_bytes)),
                          extent.describe_values(scope));
    }
  }
  result.size = static_cast<std::uint64_t>(size);
  if (argument.is_random()) {
    result.random = random_contents(argument, type, scope);
  }
  return result;
}

Shape shape_at(const Rival& rival, const Scope& scope) {
  const auto extents = [&](const std::vector<Expression>& list, Extent most,
                           const std::string& what) {
    Extent result{1, 1, 1};
    for (std::size_t axis = 0; axis < list.size(); ++axis) {
      const std::string name = list.size() == 1 ? what : fmt::format("{}'s {}", what, "xyz"[axis]);
      result[axis] = static_cast<std::uint32_t>(list[axis].integer(scope, 1, most[axis], name));
    }
    return result;
  };
  constexpr std::uint32_t most = std::numeric_limits<std::int32_t>::max();
  Shape shape{.grid = extents(rival.grid, {most, most, most}, "the grid"),
              .block = extents(rival.block, {1024, 1024, 1024}, "the block"),
              .has_parameter_list = true};
  if (rival.shared_bytes) {
    shape.shared_bytes = static_cast<std::uint32_t>(
        rival.shared_bytes->integer(scope, 0, most, "the shared memory"));
  }
  return shape;
}

/// A count of work need not be whole, as 2/3 n^3 is not.
std::uint64_t amount_of(const Expression& expression, const Scope& scope) {
  const Exact amount = (expression.number(scope) + Exact(1, 2)).floor();
  if (amount < Exact(0) || amount > Exact(largest_count)) {
    expression.where().fail("it is {}{}, and must be from 0 to 2^63", amount.text(),
                            expression.describe_values(scope));
  }
  return static_cast<std::uint64_t>(
      amount.integer().value_or(static_cast<Exact::Wide>(amount.real())));
}

Tolerance tolerance_at(const std::vector<Expression>& line, const Scope& scope) {
  const Tolerance tolerance{line[0].number(scope).real(),
                            line.size() > 1 ? line[1].number(scope).real() : 0};
  if (tolerance.relative < 0 || tolerance.absolute < 0) {
    line[0].where().fail("a tolerance cannot be negative");
  }
  if (tolerance.relative >= 0.5) {
    line[0].where().fail("a relative tolerance of {} would pass almost any kernel, even one that "
                         "writes zeros; 1% is 0.01",
                         tolerance.relative);
  }
  return tolerance;
}

} // namespace

Scope scope_of(const KernelFile& file, const Point& point) {
  // Each value is computed once, however many others use it.
  struct Lookup {
    const KernelFile& file;
    const Point& point;
    std::shared_ptr<std::map<std::string, Scalar>> values;

    Scalar operator()(const std::string& name) const {
      if (const DeclaredOption* option = file.option(name)) {
        return scalar_of(point.value(*option->parameter));
      }
      if (const std::optional<Expression>& formula = file.value(name)->value;
          formula && !values->contains(name)) {
        values->emplace(name, formula->value(*this));
      }
      return values->at(name);
    }
  };
  return Lookup{file, point, std::make_shared<std::map<std::string, Scalar>>()};
}

std::string ArgumentInstance::element_name(std::uint64_t place) const {
  std::string indices;
  for (const std::int64_t extent : std::views::reverse(shape)) {
    indices.insert(0, fmt::format("[{}]", place % static_cast<std::uint64_t>(extent)));
    place /= static_cast<std::uint64_t>(extent);
  }
  return declared->name + indices;
}

Instance instance_at(const KernelFile& file, const Rival& rival, const Point& point) {
  const Scope scope = scope_of(file, point);
  Instance instance{file, rival};
  for (const Argument& argument : file.arguments) {
    const ArgumentInstance& one = instance.arguments.emplace_back(
        argument_at(argument, type_at(file, argument, point), scope));
    instance.bytes +=
        (argument.is_input() ? one.bytes() : 0) + (argument.is_result() ? one.bytes() : 0);
  }
  instance.shape = shape_at(rival, scope);
  instance.bytes = file.bytes ? amount_of(*file.bytes, scope) : instance.bytes;
  instance.operations = file.operations ? amount_of(*file.operations, scope) : 0;
  if (!file.tolerance.empty()) {
    instance.tolerance = tolerance_at(file.tolerance, scope);
  }
  return instance;
}

void check_launch(const Instance& instance, const DeviceInfo& device) {
  const Shape& shape = instance.shape;
  const auto check = [&](std::uint32_t value, std::uint32_t most, std::string_view what) {
    if (value > most) {
      instance.rival.where.fail("{} is {}, and this GPU allows {}", what, value, most);
    }
  };
  check(shape.threads(), device.max_block_threads, "the number of threads in a block");
  check(shape.block[2], device.max_block[2], "the block's z");
  check(shape.shared_bytes, device.max_shared_bytes, "the shared memory in bytes");
  if (device.backend == "cuda") {
    check(shape.grid[1], 65535, "the grid's y");
    check(shape.grid[2], 65535, "the grid's z");
  }
}

} // namespace gbench::own
