#pragma once

// reader.cpp chooses one of these readers for each file. Each throws FileError.

#include "analyze/read/builder.hpp"
#include "analyze/read/input.hpp"
#include "analyze/read/reader.hpp"

namespace gbench::analyze {

void read_csv(Input& input, Builder& builder, Source& source);
void read_json(Input& input, Builder& builder, Source& source);

void warn_of_torn_row(const Input& input, std::size_t line);

} // namespace gbench::analyze
