// The elimination coefficients are the thread's own: in local memory, or in registers.

#include "stencils/gpu/advection/columns.hpp"

EAGER_STENCIL_KERNEL {
  Row kept[kept_levels];
  solve_in_turn(arguments, [&](const Column& column) { return Rows<1>{column, kept}; });
}
