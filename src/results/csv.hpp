#pragma once

#include "results/writer.hpp"

namespace gbench {

std::unique_ptr<Writer> make_csv_writer(Sink& sink, const Schema& schema, bool with_header = true);

/// Text as a CSV field: quoted where needed, and never something that a spreadsheet would run.
std::string csv_text(std::string text);
/// Removes the apostrophe that keeps a spreadsheet from running the field.
std::string_view without_formula_guard(std::string_view text);

} // namespace gbench
