// The elimination coefficients lie in shared memory. A thread touches only its own.

#include "stencils/gpu/advection/columns.hpp"

EAGER_STENCIL_KERNEL {
  solve_in_turn(arguments, [](const Column& column) { return shared_rows(column); });
}
