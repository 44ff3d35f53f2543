#pragma once

#include "benchmarks/catalogue.hpp"

namespace gbench::test {

/// `box`, `polynomial` and `chase`, which are made at run time. VARIANT_OPTION names the
/// polynomial's problem option, which is otherwise `degree`.
void add_own_benchmarks(Catalogue& catalogue);

} // namespace gbench::test
