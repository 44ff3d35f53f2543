#pragma once

// Writes the titles and the labels of a chart.

#include "analyze/plot/chart.hpp"
#include "analyze/plot/roles.hpp"

namespace gbench::analyze {

/// With the user's own groups, labels have sbench's form, so that its --label-regex patterns match.
std::string label_of(const Keys& keys, RowIndex row, bool has_groups);

std::string names_of(const Keys& keys, std::string_view separator);
std::string x_label(const Frame& frame, const Glossary& glossary, const Series& along);
std::string y_label(const Series& values, Aggregation how, const std::string& unit);

/// Sets the title and the subtitle, from what all rows share.
void name_chart(Chart& chart, const Frame& frame, const Glossary& glossary);

/// Sets the key's title, and adds to the subtitle how the points and the error bars were made.
void explain_series(Chart& chart, const Roles& roles, const Arrangement& how, bool is_thinned);

} // namespace gbench::analyze
