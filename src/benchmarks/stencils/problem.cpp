#include "benchmarks/stencils/problem.hpp"

#include "gbench/errors.hpp"

#include <algorithm>
#include <bit>

namespace gbench::stencils {

namespace option {

const Option<Tuple> halo{{.name = "halo",
                          .role = Role::problem,
                          .unit = "points",
                          .help = "Points on either side of the domain",
                          .fallback = "3 3 3",
                          .maximum = 1e6,
                          .arity = 3}};

const Option<Tuple> layout{{.name = "layout",
                            .role = Role::problem,
                            .help = "The rank of each axis in memory: 2 is contiguous, 0 slowest",
                            .fallback = "2 1 0",
                            .maximum = 2,
                            .arity = 3}};

const Flag all_components{{.name = "all-components",
                           .role = Role::problem,
                           .help = "Solve for v and w as well as u",
                           .fallback = "false"}};

const Text count_bytes{{.name = "count-bytes",
                        .role = Role::measuring,
                        .help = "Credit the compulsory traffic, or what sbench credits",
                        .fallback = "compulsory",
                        .choices = {{"compulsory"}, {"sbench"}}}};

} // namespace option

namespace {

const Integer axis{{.name = "axis",
                    .role = Role::problem,
                    .help = "Along which the neighbours lie: 0 is i, 1 is j and 2 is k",
                    .fallback = "0",
                    .maximum = 2}};

Flag along(const std::string& letter, const std::string& fallback) {
  return Flag{{.name = "along-" + letter,
               .role = Role::problem,
               .help = "Include the second difference along " + letter,
               .fallback = fallback}};
}

const std::array<Flag, 3> along_axes{along("x", "true"), along("y", "true"), along("z", "false")};

bool is_average(Stencil stencil) {
  return stencil == Stencil::onesided_average || stencil == Stencil::symmetric_average;
}

std::uint32_t axes_of(Stencil stencil, const Point& point) {
  if (is_average(stencil)) {
    return 1U << point.count(axis);
  }
  std::uint32_t axes = stencil == Stencil::diffusion ? 3 : 0;
  for (std::size_t n = 0; n < along_axes.size(); ++n) {
    axes |= point.value_or(along_axes.at(n), false) ? 1U << n : 0;
  }
  if (stencil == Stencil::laplacian && axes == 0) {
    throw InvalidPoint("a Laplacian needs at least one of --along-x, --along-y and --along-z");
  }
  return axes;
}

Triple reach_of(const Problem& problem) {
  if (problem.stencil == Stencil::advection) {
    return {1, problem.components > 1 ? 1 : 0, 0};
  }
  const std::int64_t reach = problem.stencil == Stencil::diffusion ? 2 : 1;
  return {reach * (problem.axes & 1U), reach * ((problem.axes >> 1U) & 1U),
          reach * (problem.axes >> 2U)};
}

std::uint64_t counted_bytes(const Problem& problem, bool as_sbench) {
  const auto [nx, ny, nz] = problem.size;
  std::int64_t elements =
      problem.stencil == Stencil::empty && !as_sbench ? 0 : 2 * problem.points();
  if (problem.stencil == Stencil::diffusion) {
    elements += (nx + 4) * (ny + 4) * (as_sbench ? nz + 4 : nz);
  } else if (problem.stencil == Stencil::advection) {
    // The traffic is wcon, and five passes for each component. sbench adds four for the two
    // coefficients.
    elements = ((5 * problem.components) + (as_sbench ? 5 : 1)) * problem.points();
  }
  return static_cast<std::uint64_t>(elements * problem.element_bytes());
}

} // namespace

Triple triple_of(const Tuple& values) {
  return {values.at(0), values.at(1), values.size() > 2 ? values[2] : 1};
}

std::string name_of(Stencil stencil) {
  return Names{"empty",
               "copy",
               "onesided-average",
               "symmetric-average",
               "laplacian",
               "horizontal-diffusion",
               "vertical-advection"}
      .at(static_cast<std::size_t>(stencil));
}

std::string summary_of(Stencil stencil) {
  return Names{"The launch alone", "The input, point for point",
               "The mean of a point and its next neighbour", "The mean of a point's two neighbours",
               "Second differences along up to three axes"}
      .at(static_cast<std::size_t>(stencil));
}

std::string traffic_of(Stencil stencil) {
  std::string elements = stencil == Stencil::empty ? "No" : "2N";
  if (stencil == Stencil::diffusion) {
    elements = "2N + (nx+4)(ny+4)nz";
  } else if (stencil == Stencil::advection) {
    elements = "6N, or with all components 16N,";
  }
  return elements + " elements, for a domain of N points. bandwidth is those bytes over the "
                    "median time, in GB/s.";
}

Parameters problem_parameters(Stencil stencil) {
  Parameters all{&field_option::domain, &option::halo, &field_option::dtype, &option::layout};
  if (is_average(stencil)) {
    all.push_back(&axis);
  } else if (stencil == Stencil::laplacian) {
    for (const Flag& flag : along_axes) {
      all.push_back(&flag);
    }
  } else if (stencil == Stencil::advection) {
    all.push_back(&option::all_components);
  }
  return all;
}

Problem::Problem(Stencil which, const Point& point)
    : stencil(which), type(data_type(point[field_option::dtype])),
      size(triple_of(point[field_option::domain])), halo(triple_of(point[option::halo])),
      axes(axes_of(which, point)),
      components(point.value_or(option::all_components, false) ? 3 : 1) {
  const Tuple& ranks = point[option::layout];
  if (!std::ranges::is_permutation(ranks, Triple{0, 1, 2})) {
    point.refuse(option::layout, "it takes each of 0, 1 and 2 once");
  }
  const Triple reach = reach_of(*this);
  double elements = 1;
  for (std::size_t n = 0; n < 3; ++n) {
    order.at(static_cast<std::size_t>(2 - ranks[n])) = n;
    elements *= static_cast<double>(size.at(n) + (2 * halo.at(n)));
    if (halo.at(n) < reach.at(n)) {
      point.refuse(option::halo, fmt::format("{} needs at least {} {} {}", name_of(which), reach[0],
                                             reach[1], reach[2]));
    }
  }
  // The limit leaves room for padding, and for sums over all fields.
  if (elements > 0x1p40) {
    point.refuse(field_option::domain, "no memory holds such fields; choose a smaller size");
  }
}

int Problem::fields() const {
  if (stencil == Stencil::advection) {
    return 1 + (4 * components);
  }
  return stencil == Stencil::diffusion ? 3 : 2;
}

std::uint64_t compulsory_bytes(const Problem& problem) {
  return counted_bytes(problem, false);
}

std::uint64_t operations_of(const Problem& problem) {
  // The counts are in the order of the enumeration.
  const std::array each_point{
      0, 0, 2, 2, 1 + (2 * std::popcount(problem.axes)), 16, 20 * problem.components};
  return static_cast<std::uint64_t>(each_point.at(static_cast<std::size_t>(problem.stencil)) *
                                    problem.points());
}

std::uint64_t credited_bytes(const Problem& problem, const Point& point) {
  return counted_bytes(problem, point[option::count_bytes] == "sbench");
}

} // namespace gbench::stencils
