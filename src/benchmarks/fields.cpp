#include "benchmarks/fields.hpp"

#include "benchmarks/data_type.hpp"

namespace gbench::field_option {

const Option<Tuple> domain{{.name = "domain",
                            .role = Role::problem,
                            .unit = "points",
                            .help = "Interior points along i, j and k",
                            .fallback = "128 128 80",
                            .minimum = 1,
                            .maximum = 1e9,
                            .arity = 3}};

const Text dtype{{.name = "dtype",
                  .role = Role::problem,
                  .help = "Element type",
                  .fallback = "float64",
                  .choices = data_type_choices({"float32", "float64"})}};

const Integer alignment{
    {.name = "alignment",
     .unit = "bytes",
     .help =
         "Pads the contiguous extent to this, and aligns the first interior point; 0 for neither",
     .when_unset = "a cache line, or a sector of one; 0 for a mesh",
     .maximum = 1 << 16,
     .placeholder = "BYTES",
     .tries = {"[32-128:*2]"}}};

const Text huge_pages{{.name = "huge-pages",
                       .help = "Page size: small, huge where offered, or from the reserved pool",
                       .when_unset = "transparent on a CPU",
                       .choices = {{"none"}, {"transparent"}, {"explicit"}}}};

const Flag offset_allocations{
    {.name = "offset-allocations",
     .help = "Displace the fields against each other, by cache lines or units of alignment",
     .when_unset = "true on a CPU",
     .tries = {"[false,true]"}}};

const Integer data_sets{{.name = "data-sets",
                         .role = Role::measuring,
                         .help = "Copies of the fields, which launches take in rotation",
                         .fallback = "1",
                         .minimum = 1,
                         .maximum = 1000}};

} // namespace gbench::field_option
