#pragma once

#include "benchmarks/catalogue.hpp"
#include "run/kept_rows.hpp"

namespace gbench {

/// Returns nothing if the file is missing or has no rows. Throws FileError if it is malformed.
std::optional<EarlierRun> read_earlier_run(const fs::path& file, const Catalogue& catalogue);

} // namespace gbench
