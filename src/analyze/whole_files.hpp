#pragma once

// These functions write the analysis commands' outputs. A file is either complete, or unchanged.

#include "results/outputs.hpp"

namespace gbench::analyze {

/// Lets `write` fill each destination. No file changes until all of them are complete, and pipes,
/// devices and stdout come after that. Throws FileError.
void write_to(const std::vector<Destination>& destinations,
              const std::function<void(const Destination&, Sink&)>& write);

/// Writes one content in the same way. An empty path is stdout.
void write_to(const fs::path& path, std::string_view content);

} // namespace gbench::analyze
