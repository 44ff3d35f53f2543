#pragma once

#include "analyze/read/reader.hpp"
#include "results/page.hpp"

namespace gbench::analyze {

/// Lists the devices that `analyze outliers` calls slow, with the slowest first. Prints nothing
/// unless two devices of one model can be compared. The frame must be standardized, and must have
/// the column `file_number`.
void print_slow_hosts(const Frame& frame, const std::vector<Source>& sources,
                      const Glossary& glossary, Page& page);

} // namespace gbench::analyze
