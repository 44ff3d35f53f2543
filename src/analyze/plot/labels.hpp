#pragma once

// The words on a chart.

#include "analyze/plot/chart.hpp"

namespace gbench::analyze {

/// Grouped by hand, labels are sbench's, for the sake of --label-regex.
std::string label_of(const Keys& keys, RowIndex row, bool typed);

std::string names_of(const Keys& keys, std::string_view separator);
std::string x_label(const Frame& frame, const Glossary& glossary, const Series& along);

/// Sets the title and the subtitle, from what all rows share.
void name_chart(Chart& chart, const Frame& frame, const Glossary& glossary);

} // namespace gbench::analyze
