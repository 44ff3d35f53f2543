#pragma once

#include "analyze/read/reader.hpp"

namespace gbench::analyze {

/// Gives the frame's columns the roles and units that the files declare, in JSON's `columns` or in
/// the column `roles`, and teaches them to the glossary. Throws FileError.
void apply_declarations(ResultSet& results, Glossary& glossary);

/// CSV has no place for JSON's `columns`, so this puts what they say into the column `roles`.
void keep_declarations_in_rows(ResultSet& results);

} // namespace gbench::analyze
