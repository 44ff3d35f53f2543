#pragma once

#include "analyze/read/reader.hpp"

namespace gbench::analyze {

/// Gives the frame's columns the roles and units that the files declare, in JSON's `columns` or in
/// the column `roles`, and teaches them to the glossary. Throws FileError.
void apply_declarations(ResultSet& results, Glossary& glossary);

/// Throws Malformed if the file gives one of gbench's own times another unit than seconds.
void check_declared_unit(const Column& declared, const Glossary& glossary);

/// A merged file cannot keep each source's `columns`, so this puts what they say into the column
/// `roles`.
void keep_declarations_in_rows(ResultSet& results);

} // namespace gbench::analyze
