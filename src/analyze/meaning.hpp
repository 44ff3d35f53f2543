#pragma once

// What a row is about and what its numbers mean, whichever tool wrote it.

#include "analyze/frame.hpp"
#include "analyze/glossary.hpp"

namespace gbench::analyze {

/// The first word of the benchmark's path. `standardize` adds this column.
inline const std::string family = "family";

/// Gives sbench's rows gbench's paths and names, and all rows their family and bandwidth unit.
void standardize(Frame& frame);

/// "MB/s" or "GB/s" where all of the frame's rates are known to be in that unit, else nothing.
std::string bandwidth_unit(const Frame& frame);
/// Converts every rate whose unit is known.
void to_gigabytes(Frame& frame);
/// Before rates are pooled or drawn together: converts them, with a note, if their units differ.
void unify_bandwidth_units(Frame& frame);

/// The rows that have a verified or at least unrefuted result. A file with no status has only
/// those.
Rows ok_rows(const Frame& frame);

/// The columns that say what was computed in that family, without `name` and `metric`.
Keys problem_keys(const Frame& frame, const Glossary& glossary, const std::string& family_name);
/// Those that say how and where, the most telling first: implementation, device, tuning, measuring.
Keys setup_keys(const Frame& frame, const Glossary& glossary, const std::string& family_name);

/// Such as "triad" and "domain 64 64 80". Missing cells are left out.
Names description(const Keys& keys, RowIndex row);
std::string describe(const Keys& keys, RowIndex row);
/// The benchmark, the kernel, and the options of the problem that vary in the frame.
std::string describe_point(const Frame& frame, const Glossary& glossary, RowIndex row);
std::string describe_device(const Frame& frame, RowIndex row);

bool is_cpu(const Frame& frame, RowIndex row);

/// What tells one device from all others. A launcher may give each GPU the id 0.
Keys device_keys(const Frame& frame);

} // namespace gbench::analyze
