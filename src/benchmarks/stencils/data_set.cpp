#include "benchmarks/stencils/data_set.hpp"

#include "benchmarks/count_of.hpp"
#include "benchmarks/huge_pages.hpp"
#include "gbench/options.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::stencils {
namespace {

/// The scale of a field that starts as NaN.
constexpr double poison = 0;
/// Keeps the systems diagonally dominant. From [0, 1), correct float32 solvers would fail.
constexpr double wcon_scale = 0.1;
constexpr std::uint64_t seeds_per_set = 32;
const std::string component_letters = "uvw";

/// How many columns the reference solves at once.
std::int64_t reference_columns(const Problem& problem, DeviceKind kind) {
  const std::int64_t numbers = kind == DeviceKind::gpu ? 1 << 23 : 1 << 18;
  return std::clamp<std::int64_t>(numbers / problem.size[2], 1, problem.size[0] * problem.size[1]);
}

std::uint64_t reference_bytes(const Problem& problem, DeviceKind kind) {
  const auto numbers =
      static_cast<std::uint64_t>(2 * reference_columns(problem, kind) * problem.size[2]);
  return problem.stencil == Stencil::advection ? numbers * sizeof(double) : 0;
}

} // namespace

Program verifier_program(const Problem& problem) {
  return {.file = "stencils/verifier.cpp",
          .constants = {{"REAL", problem.type.kernel_type()}},
          .trusted = true};
}

DataSet::DataSet(const Problem& problem, const Point& point, Liberties liberties, Device& device,
                 int number)
    : device_(device), problem_(problem), storage_(problem, point), liberties_(liberties),
      pages_(huge_pages_named(point[field_option::huge_pages])),
      seed_(((point.count(options::seed) << 16U) + static_cast<std::uint64_t>(number)) *
            seeds_per_set),
      fill_(device.load(verifier_program(problem), "verifier_fill")),
      unchanged_(device.load(verifier_program(problem), "verifier_unchanged")),
      compare_(device.load(verifier_program(problem), "verifier_compare")),
      findings_(device.allocate(sizeof(Findings), HugePages::none)) {
  std::ranges::copy(problem.size, std::begin(arguments_.size));
  std::ranges::copy(storage_.strides(), std::begin(arguments_.stride));
  if (problem.stencil == Stencil::advection) {
    add_advection_fields();
    return;
  }
  // Displaced the other way, loads would wait for earlier stores at their place in another page.
  arguments_.output = add_field("output", Use::result, poison);
  arguments_.input = add_field("input", Use::input, 1);
  arguments_.coefficient = problem.stencil == Stencil::diffusion
                               ? add_field("coefficient", Use::input, 1)
                               : arguments_.input;
}

std::uint64_t DataSet::memory_bytes(const Problem& problem, const Point& point,
                                    Liberties liberties) {
  int fields = problem.fields();
  if (problem.stencil == Stencil::advection) {
    fields += (liberties.coefficient_fields ? 2 * problem.components : 0) +
              (liberties.solution_field ? 1 : 0);
  }
  return (static_cast<std::uint64_t>(fields * Storage(problem, point).allocation()) *
          problem.type.bytes) +
         reference_bytes(problem, DeviceKind::gpu);
}

void* DataSet::add_field(const std::string& name, Use use, double scale) {
  const Buffer buffer = device_.allocate(
      static_cast<std::size_t>(storage_.allocation()) * problem_.type.bytes, pages_);
  const Field added{.memory = buffer.get(),
                    .origin = storage_.origin(buffer.get(), static_cast<int>(fields_.size())),
                    .content = {seed_ + fields_.size(), scale}};
  fill(added, 0, storage_.allocation());
  fields_.push_back({name, use, buffer, added});
  return buffer.get() + (added.origin * problem_.element_bytes());
}

void DataSet::add_advection_fields() {
  arguments_.wcon = add_field("wcon", Use::input, wcon_scale);
  for (std::size_t n = 0; n < static_cast<std::size_t>(problem_.components); ++n) {
    const std::string letter(1, component_letters[n]);
    ComponentFields& component = arguments_.components[n];
    component.stage = add_field(letter + "stage", Use::input, 1);
    component.position = add_field(letter + "pos", Use::input, 1);
    component.tendency = add_field(letter + "tens", Use::input, 1);
    component.stage_tendency = add_field(letter + "tensstage", Use::result, 1);
    if (liberties_.coefficient_fields) {
      component.upper = add_field(letter + "upper", Use::temporary, poison);
      component.right = add_field(letter + "right", Use::temporary, poison);
    }
  }
  if (liberties_.solution_field) {
    arguments_.solution = add_field("solution", Use::temporary, poison);
  }
}

const Field& DataSet::field(const std::string& name) const {
  return std::ranges::find(fields_, name, &Named::name)->field;
}

void DataSet::fill(const Field& field, std::int64_t begin, std::int64_t end) const {
  fill_(every_thread(device_.info()),
        SweepArguments{field, static_cast<u64>(begin), static_cast<u64>(end), nullptr});
}

void DataSet::restore_results() const {
  // No more than the flat range, so that earlier launches' stray writes can still be found.
  for (const Named& named : fields_) {
    if (named.use == Use::result) {
      fill(named.field, named.field.origin, named.field.origin + storage_.flat_size());
    }
  }
}

Mismatch DataSet::check() const {
  Mismatch mismatch;
  // The reference reads the inputs, so they come first.
  for (const Named& named : fields_) {
    if (!mismatch && named.use == Use::input) {
      mismatch = check_unchanged(named);
    }
  }
  for (const Named& named : fields_) {
    if (mismatch || named.use == Use::input) {
      continue;
    }
    const std::string letter = named.name.substr(0, 1);
    if (named.use == Use::result && problem_.stencil == Stencil::advection) {
      mismatch = check_result(named, (1U << component_letters.find(letter)) % 4,
                              {"wcon", letter + "stage", letter + "pos", letter + "tens"});
    } else if (named.use == Use::result && problem_.stencil != Stencil::empty) {
      mismatch =
          check_result(named, problem_.axes,
                       {"input", problem_.stencil == Stencil::diffusion ? "coefficient" : "input"});
    }
    if (named.use == Use::temporary || liberties_.writes_flat_range) {
      fill(named.field, named.field.origin, named.field.origin + storage_.flat_size());
    }
    if (liberties_.writes_halo) {
      const std::int64_t reach = storage_.offset(problem_.halo);
      fill(named.field, named.field.origin - reach,
           named.field.origin + storage_.flat_size() + reach);
    }
    mismatch = mismatch ? mismatch : check_unchanged(named);
  }
  return mismatch;
}

Mismatch DataSet::check_rewritten(const std::function<void()>& launch) const {
  if (problem_.stencil == Stencil::empty || problem_.stencil == Stencil::advection) {
    return std::nullopt;
  }
  // Away from the ends, where a kernel would look.
  const Triple point{problem_.size[0] * 5 / 8, problem_.size[1] * 3 / 8, problem_.size[2] / 2};
  std::byte* address = static_cast<std::byte*>(arguments_.output) +
                       (storage_.offset(point) * problem_.element_bytes());
  const std::array<std::byte, sizeof(double)> spoiled{std::byte{0x7F}, std::byte{0x7F},
                                                      std::byte{0x7F}, std::byte{0x7F}};
  auto found = spoiled;
  launch();
  device_.upload(address, spoiled.data(), problem_.type.bytes);
  launch();
  device_.download(found.data(), address, problem_.type.bytes);
  if (found != spoiled) {
    return std::nullopt;
  }
  return fmt::format("a repeated launch left the output unwritten {}",
                     storage_.describe(storage_.offset(point)));
}

Findings DataSet::gather(const std::function<void(Findings*)>& launch) const {
  Findings findings{.mismatches = 0, .first = no_place, .expected = 0, .actual = 0};
  device_.upload(findings_.get(), &findings, sizeof findings);
  launch(reinterpret_cast<Findings*>(findings_.get()));
  device_.download(&findings, findings_.get(), sizeof findings);
  return findings;
}

Mismatch DataSet::check_unchanged(const Named& named) const {
  const Findings findings = gather([&](Findings* to) {
    unchanged_(every_thread(device_.info()),
               SweepArguments{named.field, 0, static_cast<u64>(storage_.allocation()), to});
  });
  if (findings.mismatches == 0) {
    return std::nullopt;
  }
  return fmt::format(
      "it changed {} of {} that it may not write, the first {}",
      count_of(findings.mismatches, "element"), named.name,
      storage_.describe(static_cast<std::int64_t>(findings.first) - named.field.origin));
}

Mismatch DataSet::check_result(const Named& named, std::uint32_t axes, const Names& inputs) const {
  const DeviceInfo& info = device_.info();
  const Buffer scratch = device_.allocate(std::max<u64>(reference_bytes(problem_, info.kind), 1),
                                          HugePages::transparent);
  CompareArguments arguments{};
  arguments.stencil = problem_.stencil;
  arguments.axes = axes;
  std::ranges::copy(problem_.size, std::begin(arguments.size));
  std::ranges::copy(storage_.strides(), std::begin(arguments.stride));
  arguments.chunk = storage_.chunk();
  arguments.result = named.field;
  std::ranges::transform(inputs, std::begin(arguments.inputs),
                         [&](const std::string& name) { return field(name); });
  arguments.scratch = reinterpret_cast<double*>(scratch.get());

  const auto [nx, ny, nz] = problem_.size;
  const auto columns = static_cast<u64>(nx) * static_cast<u64>(ny);
  const auto batch = problem_.stencil == Stencil::advection
                         ? static_cast<u64>(reference_columns(problem_, info.kind))
                         : columns;
  const auto compare = [&](u64 describe) {
    return gather([&](Findings* to) {
      arguments.findings = to;
      arguments.describe = describe;
      for (arguments.first_column = 0; arguments.first_column < columns;
           arguments.first_column += batch) {
        arguments.columns = std::min(batch, columns - arguments.first_column);
        compare_(every_thread(info), arguments);
      }
    });
  };
  const Findings findings = compare(no_place);
  if (findings.mismatches == 0) {
    return std::nullopt;
  }
  const Findings first = compare(findings.first);
  const auto place = static_cast<std::int64_t>(findings.first);
  const int digits = problem_.type.bytes == 4 ? 7 : 16;
  return fmt::format("{} has {}, the first at ({}, {}, {}): expected {:.{}}, got {:.{}}",
                     named.name, count_of(findings.mismatches, "wrong point"), place % nx,
                     place / nx % ny, place / nx / ny, first.expected, digits, first.actual,
                     digits);
}

} // namespace gbench::stencils
