#pragma once

#include "analyze/read/reader.hpp"
#include "results/outputs.hpp"

namespace gbench::analyze {

/// Writes the rows of all files, numbered afresh, as CSV or JSON. The destination may be one of the
/// files: it is replaced only once the new one is whole.
void write_merged(ResultSet results, const Glossary& glossary, const Destination& destination);

} // namespace gbench::analyze
