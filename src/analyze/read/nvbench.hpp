#pragma once

// nvbench's files, in gbench's columns and units.

#include "analyze/read/builder.hpp"

#include <nlohmann/json_fwd.hpp>

#include <functional>

namespace gbench::analyze::nvbench {

/// Takes one column's cell of the current row.
using CellReader = std::function<void(std::string_view)>;

/// Whether a title is one that only nvbench's CSV has.
bool is_own_title(std::string_view title);

/// One for each title of the header. Throws Malformed, as do they.
std::vector<CellReader> cell_readers(const Names& header, Builder& builder);

/// Throws Malformed, or one of the JSON library's errors.
void read_document(const nlohmann::json& document, Builder& builder);

/// nvbench runs only on GPUs, but gbench writes a CPU's results in its formats too.
bool names_a_gpu(const std::string& device_name);

} // namespace gbench::analyze::nvbench
