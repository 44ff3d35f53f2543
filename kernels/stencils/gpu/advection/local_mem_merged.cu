// This is like local_mem.cu, but the components go up and down in one loop, and share their loads
// of wcon.

#include "stencils/gpu/advection/columns.hpp"

EAGER_STENCIL_KERNEL {
  const Place<> place(arguments);
  if (!place.is_inside()) {
    return;
  }
  Row kept[components][kept_levels];
  const auto rows = [&](int component) {
    return Rows<1>{place.column(component), kept[component]};
  };
#if COMPONENTS == 3
  solve(Pack<Rows<1>, 3>{rows(0), rows(1), rows(2)});
#else
  solve(Pack<Rows<1>, 1>{rows(0)});
#endif
}
