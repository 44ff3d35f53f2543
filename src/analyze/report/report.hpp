#pragma once

#include "analyze/read/reader.hpp"

namespace gbench::analyze {

/// Makes one HTML page of a standardized frame and the files that it came from.
std::string html_report(const Frame& frame, const std::vector<Source>& sources,
                        const Glossary& glossary, const std::string& title);

} // namespace gbench::analyze
