// Stencils in NumPy, Numba and JAX.

#include "benchmarks/stencils/stencils.hpp"
#include "benchmarks/stencils/strategy.hpp"
#include "gbench/options.hpp"

#include <algorithm>

namespace gbench::stencils {
namespace {

const Text implementation{{.name = "implementation",
                           .help = "Set the interior, pad it, roll the whole array, or convolve it",
                           .when_unset = "set",
                           .choices = {{"pad"}, {"set"}, {"roll"}, {"convolve"}},
                           .tries = {"[pad,set,roll,convolve]"}}};

const Text loop{{.name = "loop",
                 .help = "A compiled loop over the levels, or one that is unrolled while tracing",
                 .when_unset = "jax",
                 .choices = {{"jax"}, {"python"}}}};

const Integer unroll_factor{{.name = "unroll-factor",
                             .help = "Levels in each step of the two scans",
                             .when_unset = "1",
                             .minimum = 1,
                             .maximum = 1024,
                             .tries = {"[1-16:*2]"}}};

void complete(Program& program, const Point& point, const Problem& /*problem*/,
              const Recipe& /*recipe*/) {
  program.code = Code::python;
  program.constants.insert(program.constants.end(), {{"SIZE", point[field_option::domain]},
                                                     {"HALO", point[option::halo]},
                                                     {"LAYOUT", point[option::layout]}});
}

/// Returns whole fields with their halos, in the order of memory.
Arrays arrays_of(const Problem& problem, const StencilArguments& fields) {
  Tuple shape;
  Tuple strides;
  std::int64_t to_corner = 0;
  for (const std::size_t axis : {problem.order[2], problem.order[1], problem.order[0]}) {
    shape.push_back(problem.size.at(axis) + (2 * problem.halo.at(axis)));
    strides.push_back(fields.stride[axis] * problem.element_bytes());
    to_corner += problem.halo.at(axis) * strides.back();
  }
  Arrays arrays;
  const auto add = [&](void* origin, bool is_result) {
    arrays.push_back({static_cast<std::byte*>(origin) - to_corner, problem.type.name, shape,
                      strides, is_result});
  };
  if (problem.stencil != Stencil::advection) {
    add(fields.output, true);
    add(fields.input, false);
    if (problem.stencil == Stencil::diffusion) {
      add(fields.coefficient, false);
    }
    return arrays;
  }
  add(fields.wcon, false);
  for (int n = 0; n < problem.components; ++n) {
    add(fields.components[n].stage_tendency, true);
    for (void* input : {fields.components[n].stage, fields.components[n].position,
                        fields.components[n].tendency}) {
      add(input, false);
    }
  }
  return arrays;
}

Runner runner_for(const std::string& backend, const std::string& framework, Parameters parameters) {
  parameters.push_back(&options::python);
  return {.backend = backend,
          .device = DeviceKind::cpu,
          .parameters = parameters,
          .complete = complete,
          .make_case =
              [](const Kernel& kernel, const Point&, const Problem& problem, const Recipe&, Device&,
                 const std::function<StencilArguments()>& fields) {
                return Case{.launch = [=] { kernel({}, arrays_of(problem, fields())); }};
              },
          .framework = framework};
}

const Runner numpy = runner_for("numpy", "numpy", {});
const Runner numba = runner_for("numba-cpu", "numba", {});
const Runner jax = runner_for("jax", "jax", {&options::platform, &options::print_jaxpr});

/// The storage is unpadded, as the frameworks' own arrays are.
void choose_plain_storage(Point& point, const Runner& runner) {
  const auto choose = [&](const auto& option, auto plain) {
    if (point.choose(option, plain) != plain && &runner == &jax) {
      point.refuse(option, "JAX copies the fields into arrays that it places itself");
    }
  };
  choose(field_option::alignment, 0);
  choose(field_option::huge_pages, "none");
  choose(field_option::offset_allocations, false);
}

Recipe recipe_of(const std::string& file, std::string function, const Point& point,
                 const Problem& problem) {
  if (point.has(implementation)) {
    function += "_" + point[implementation];
  }
  std::ranges::replace(function, '-', '_');
  const bool staged =
      problem.stencil == Stencil::diffusion || problem.stencil == Stencil::advection;
  return {.file = "python/" + file + ".py",
          .constants = {{"FUNCTION", function},
                        {"LOOP", point.value_or(loop, "")},
                        {"UNROLL", point.value_or(unroll_factor, 1)}},
          .needs = {.writes_halo =
                        function == "copy_1d" || point.value_or(implementation, "set") != "set"},
          .memory_factor = staged ? 4 : 3};
}

Benchmark in_python(const Runner& runner, Stencil stencil, const std::string& name = "",
                    const std::string& summary = "", const Parameters& parameters = {}) {
  const std::string file =
      "with_" + runner.framework + (stencil == Stencil::advection ? "_advection" : "");
  const auto takes = [parameters](const Parameter& option) {
    return std::ranges::count(parameters, &option) > 0;
  };
  Strategy strategy{stencil, name, summary, parameters};
  strategy.tune = [&runner, takes](Point& point, const Problem&, const DeviceInfo&) {
    choose_plain_storage(point, runner);
    if (takes(implementation)) {
      point.choose(implementation, "set");
    } else if (takes(loop)) {
      point.choose(loop, "jax");
    } else if (takes(unroll_factor)) {
      point.choose(unroll_factor, 1);
    }
  };
  strategy.recipe = [=](const Point& point, const Problem& problem) {
    return recipe_of(file, name.empty() ? name_of(stencil) : name, point, problem);
  };
  Benchmark benchmark = declare(runner, strategy);
  benchmark.fastest = name == "basic" || name == "column-scan";
  return benchmark;
}

} // namespace

Benchmarks python_stencils() {
  using enum Stencil;
  return {
      in_python(numpy, copy),
      in_python(numpy, copy, "copy-1d", "The whole array, halo included, in one assignment"),
      in_python(numpy, onesided_average),
      in_python(numpy, symmetric_average),
      in_python(numpy, laplacian),
      in_python(numpy, diffusion, "on-the-fly", "Each stage is a whole temporary array"),
      in_python(numba, copy),
      in_python(numba, laplacian),
      in_python(jax, empty),
      in_python(jax, copy),
      in_python(jax, onesided_average),
      in_python(jax, symmetric_average),
      in_python(jax, laplacian, "", "", {&implementation}),
      in_python(jax, diffusion, "basic", "Array expressions in three dimensions, which XLA fuses"),
      in_python(jax, diffusion, "vmapped", "Written for one plane, and batched over k"),
      in_python(jax, advection, "plane-loop", "Both sweeps step through k on whole planes",
                {&loop}),
      in_python(jax, advection, "column-loop", "Written for one column, and batched over i and j",
                {&loop}),
      in_python(jax, advection, "column-scan", "Two scans of one column, batched over i and j",
                {&unroll_factor}),
  };
}

} // namespace gbench::stencils
