#include "benchmarks/stencils/data_set.hpp"

#include "benchmarks/count_of.hpp"
#include "benchmarks/huge_pages.hpp"
#include "gbench/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

namespace gbench::stencils {
namespace {

/// This scale keeps the systems diagonally dominant. From [0, 1), correct float32 solvers would
/// fail.
constexpr double wcon_scale = 0.1;
constexpr std::uint64_t seeds_per_set = 32;
const std::string component_letters = "uvw";

/// How many columns the reference solves at once.
std::int64_t reference_slots(const Problem& problem, DeviceKind kind) {
  const std::int64_t points = kind == DeviceKind::gpu ? 1 << 20 : 1 << 18;
  return std::clamp<std::int64_t>(points / problem.size[2], 1, problem.size[0] * problem.size[1]);
}

/// A negative wcon would let the results of a batch grow exponentially.
bool keeps_sign(const std::string& name) {
  return name == "wcon";
}

} // namespace

Program verifier_program(const Problem& problem) {
  return {.file = "stencils/verifier.cpp",
          .constants = {{"REAL", problem.type.kernel_type()}},
          .trusted = true};
}

ReferenceScratch::ReferenceScratch(const Problem& problem, Device& device)
    : device_(device),
      slots_(static_cast<std::uint64_t>(reference_slots(problem, device.info().kind))),
      bytes_(bytes(problem, device.info().kind)) {}

std::uint64_t ReferenceScratch::bytes(const Problem& problem, DeviceKind kind) {
  const auto numbers =
      static_cast<std::uint64_t>(3 * reference_slots(problem, kind) * problem.size[2]);
  return problem.stencil == Stencil::advection ? numbers * sizeof(double) : 0;
}

double* ReferenceScratch::memory() {
  if (!memory_ && bytes_ > 0) {
    memory_ = device_.allocate(bytes_, HugePages::transparent);
  }
  return reinterpret_cast<double*>(memory_.get());
}

DataSet::DataSet(const Problem& problem, const Point& point, StrategyNeeds needs, Device& device,
                 std::shared_ptr<ReferenceScratch> scratch, int number,
                 std::optional<std::size_t> divided_axis)
    : device_(device), problem_(problem), storage_(problem, point), needs_(needs),
      pages_(huge_pages_named(point[field_option::huge_pages])),
      touch_period_(divided_axis ? storage_.period_of(*divided_axis) : 0),
      seed_(((point.count(options::seed) << 16U) + static_cast<std::uint64_t>(number)) *
            seeds_per_set),
      change_input_(device.load(verifier_program(problem), "verifier_change_input")),
      spoil_points_(device.load(verifier_program(problem), "verifier_spoil_points")),
      unchanged_(device.load(verifier_program(problem), "verifier_unchanged")),
      compare_(device.load(verifier_program(problem), "verifier_compare")),
      solve_(device.load(verifier_program(problem), "verifier_solve")), inspection_(device),
      scratch_(std::move(scratch)) {
  std::ranges::copy(problem.size, std::begin(arguments_.size));
  std::ranges::copy(storage_.strides(), std::begin(arguments_.stride));
  if (problem.stencil == Stencil::advection) {
    add_advection_fields();
    return;
  }
  // Displaced the other way, loads would wait for earlier stores at their place in another page.
  arguments_.output = add_field("output", Use::result, not_numbers);
  arguments_.input = add_field("input", Use::input, 1);
  arguments_.coefficient = problem.stencil == Stencil::diffusion
                               ? add_field("coefficient", Use::input, 1)
                               : arguments_.input;
}

std::uint64_t DataSet::field_bytes(const Problem& problem, const Point& point,
                                   StrategyNeeds needs) {
  int fields = problem.fields();
  if (problem.stencil == Stencil::advection) {
    fields +=
        (needs.coefficient_fields ? 2 * problem.components : 0) + (needs.solution_field ? 1 : 0);
  }
  return static_cast<std::uint64_t>(fields * Storage(problem, point).allocation()) *
         problem.type.bytes;
}

std::uint64_t DataSet::verifier_bytes(const Problem& problem, const Point& point) {
  const int results = point[options::verify] ? problem.components : 0;
  return static_cast<std::uint64_t>(results * Storage(problem, point).allocation()) *
         problem.type.bytes;
}

void* DataSet::add_field(const std::string& name, Use use, double scale) {
  const FloatField floats(device_, verifier_program(problem_),
                          {.type = problem_.type,
                           .places = static_cast<std::uint64_t>(storage_.allocation()),
                           .content = {seed_ + fields_.size(), scale},
                           .pages = pages_,
                           .touch_period = static_cast<std::uint64_t>(touch_period_)});
  const std::int64_t origin = storage_.origin(floats.start(), static_cast<int>(fields_.size()));
  fields_.push_back({name, use, floats, origin});
  return floats.start() + (origin * problem_.element_bytes());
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
    if (needs_.coefficient_fields) {
      component.upper = add_field(letter + "upper", Use::temporary, not_numbers);
      component.right = add_field(letter + "right", Use::temporary, not_numbers);
    }
  }
  if (needs_.solution_field) {
    arguments_.solution = add_field("solution", Use::temporary, not_numbers);
  }
}

StencilArguments DataSet::displaced_arguments() const {
  // This keeps the widest vector aligned, and leaves two of them in the guard zone.
  constexpr std::uint64_t displacement = field_guard_bytes / 4;
  StencilArguments arguments = arguments_;
  if (problem_.stencil != Stencil::advection) {
    arguments.input = static_cast<std::byte*>(arguments.input) + displacement;
  }
  return arguments;
}

void DataSet::refill(const Named& named) const {
  // Only the flat range is refilled, so that earlier launches' stray writes can still be found.
  named.floats.refill(named.origin, named.origin + storage_.flat_size());
}

void DataSet::restart() const {
  for (const Named& named : fields_) {
    if (named.use == Use::result && problem_.stencil == Stencil::advection) {
      refill(named);
    }
  }
}

void DataSet::prepare(const Preparation& preparation) {
  if (problem_.stencil == Stencil::empty) {
    return;
  }
  restart();
  // Spoiling needs the accepted values, some of which a change of the inputs forgets.
  for (const Named& named : fields_) {
    spoil(named, preparation);
  }
  for (Named& named : fields_) {
    if (named.use == Use::input) {
      change_input(named, preparation);
    }
  }
}

void DataSet::spoil(const Named& named, const Preparation& preparation) const {
  if (named.use == Use::temporary && preparation.spoils_all()) {
    refill(named);
  }
  if (named.use != Use::result || problem_.stencil == Stencil::advection) {
    return;
  }
  if (preparation.spoils_all()) {
    named.floats.spoil(preparation);
  } else if (preparation.spoil == Preparation::Spoil::few) {
    PointChangeArguments change{};
    change.geometry = storage_.geometry();
    change.field = named.field();
    change.points = few_places(static_cast<std::uint64_t>(problem_.points()),
                               mixed_seed(seed_, preparation.draw));
    spoil_points_(threads_for(device_.info(), 0), change);
  }
}

void DataSet::change_input(Named& named, const Preparation& preparation) {
  // Solving a changed column for a whole batch takes far longer than the batch, and once is enough.
  const bool follows_batch = problem_.stencil == Stencil::advection && accepted_launches_ > 2;
  if (preparation.inputs == Preparation::Inputs::unchanged || follows_batch) {
    return;
  }
  PointChangeArguments change{};
  change.geometry = storage_.geometry();
  change.field = named.field();
  change.points =
      changed_places(preparation, named.changed, static_cast<std::uint64_t>(problem_.points()),
                     named.floats.memory().content.seed);
  change.points_before = std::exchange(named.changed, change.points);
  change.keeps_sign = keeps_sign(named.name);
  change.by_columns = problem_.stencil == Stencil::advection;
  Field* next = std::begin(change.results);
  for (const Named& other : fields_) {
    if (other.use == Use::result) {
      *next++ = other.field();
    }
  }
  change_input_(threads_for(device_.info(), 0), change);
}

std::pair<u64, u64> DataSet::free_places(const Named& named) const {
  if (named.use == Use::input ||
      (named.use == Use::result && !needs_.writes_flat_range && !needs_.writes_halo)) {
    return {0, 0};
  }
  const std::int64_t reach = needs_.writes_halo ? storage_.offset(problem_.halo) : 0;
  return {named.origin - reach, named.origin + storage_.flat_size() + reach};
}

CompareArguments DataSet::comparison_of(const Named& named) const {
  CompareArguments arguments{};
  arguments.stencil = problem_.stencil;
  arguments.axes = problem_.axes;
  arguments.geometry = storage_.geometry();
  arguments.result = named.field();
  std::tie(arguments.free_begin, arguments.free_end) = free_places(named);
  Names inputs{"input", problem_.stencil == Stencil::diffusion ? "coefficient" : "input"};
  if (problem_.stencil == Stencil::advection) {
    const std::string letter = named.name.substr(0, 1);
    arguments.axes = (1U << component_letters.find(letter)) % 4;
    inputs = {"wcon", letter + "stage", letter + "pos", letter + "tens"};
  }
  std::ranges::transform(inputs, std::begin(arguments.inputs), [&](const std::string& name) {
    return std::ranges::find(fields_, name, &Named::name)->field();
  });
  arguments.slots = scratch_->slots();
  arguments.scratch = scratch_->memory();
  return arguments;
}

Mismatch DataSet::check_results(std::int64_t launches) {
  const bool solves_all = std::exchange(accepted_launches_, launches) != launches;
  for (Named& named : fields_) {
    if (named.use != Use::result) {
      continue;
    }
    named.floats.start_accepting();
    CompareArguments arguments = comparison_of(named);
    arguments.launches = static_cast<u32>(launches);
    arguments.solves_all = solves_all;
    const std::optional<Findings> found = inspection_.run([&](Findings* findings) {
      arguments.findings = findings;
      compare_(named.floats.shape(), arguments);
      if (problem_.stencil == Stencil::advection) {
        solve_(threads_for(device_.info(), arguments.slots), arguments);
      }
    });
    if (found) {
      return describe(named, *found);
    }
  }
  return std::nullopt;
}

Mismatch DataSet::check_inputs() const {
  for (const Named& named : fields_) {
    if (named.use == Use::result) {
      continue;
    }
    const auto [begin, end] = free_places(named);
    UnchangedArguments arguments{storage_.geometry(),
                                 named.field(),
                                 named.changed,
                                 keeps_sign(named.name),
                                 begin,
                                 end,
                                 nullptr};
    const std::optional<Findings> found = inspection_.run([&](Findings* findings) {
      arguments.findings = findings;
      unchanged_(named.floats.shape(), arguments);
    });
    if (found) {
      return describe(named, *found);
    }
  }
  return std::nullopt;
}

std::string DataSet::describe(const Named& named, const Findings& findings) const {
  if (findings.first >= first_stray) {
    const auto place = static_cast<std::int64_t>(findings.first - first_stray);
    return fmt::format("it changed {} of {} that it may not write, the first {}: {}",
                       count_of(findings.strays, "element"), named.name,
                       storage_.describe(place - named.origin),
                       describe_written(findings, problem_.type));
  }
  const auto number = static_cast<std::int64_t>(findings.first);
  const auto [nx, ny, nz] = problem_.size;
  return fmt::format("{} has {}, the first at ({}, {}, {}): {}", named.name,
                     count_of(findings.mismatches - findings.strays, "wrong point"), number % nx,
                     number / nx % ny, number / nx / ny, describe_values(findings, problem_.type));
}

} // namespace gbench::stencils
