#pragma once

// These functions read nvbench's files into gbench's columns and units.

#include "analyze/read/builder.hpp"

#include <nlohmann/json_fwd.hpp>

namespace gbench::analyze::nvbench {

/// The tags of a benchmark that uses no GPU begin with this.
inline const std::string cpu_only_prefix = "nv/cpu_only/";

/// Puts the result with that tag into the current row, if gbench has a column for it. Throws
/// Malformed.
void put_summary(const std::string& tag, std::string_view text, Builder& builder);

/// Makes a title for the second or a later column of one name.
std::string numbered_title(const std::string& title, std::ptrdiff_t number);

/// Throws Malformed, or one of the JSON library's errors.
void read_document(const nlohmann::json& document, Builder& builder);

/// nvbench runs only on GPUs, but gbench writes a CPU's results in its formats too.
bool names_a_gpu(const std::string& device_name);

} // namespace gbench::analyze::nvbench
