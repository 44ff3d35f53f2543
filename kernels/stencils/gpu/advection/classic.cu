// The elimination coefficients go to two whole fields in global memory.

#include "stencils/gpu/advection/columns.hpp"

static_assert(kept_levels == 0, "no level is kept");

EAGER_STENCIL_KERNEL {
  solve_in_turn(arguments, [](const Column& column) { return Rows<1>{column, nullptr}; });
}
