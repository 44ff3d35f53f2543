#pragma once

#include "results/writer.hpp"

namespace gbench {

std::unique_ptr<Writer> make_csv_writer(Sink& sink, const Schema& schema);

/// Text as a CSV field: quoted where needed, and never something that a spreadsheet would run.
std::string csv_text(std::string text);

} // namespace gbench
