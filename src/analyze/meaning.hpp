#pragma once

// These functions say what a row measured and what its numbers mean, whichever tool wrote it.

#include "analyze/frame.hpp"
#include "analyze/glossary.hpp"

namespace gbench::analyze {

/// The family is the first word of the benchmark's path. `standardize` adds this column.
inline const std::string family = "family";

/// Gives sbench's rows gbench's paths and names, and all rows their family and bandwidth unit.
void standardize(Frame& frame);

/// Gives the rows of earlier releases what later columns would have said of them.
void add_later_columns(Frame& frame);

/// Returns the unit of an option or a rate. It is empty if it is unknown, or if the rows have
/// several.
std::string unit_of(const Frame& frame, const Column& column);
/// Returns the main result of those rows: the one that their benchmark declares, or else a rate
/// that all of them have, or else `time`.
const Series& headline_of(const Frame& frame, const Glossary& glossary, const Rows& rows);

/// Converts every rate whose unit is known.
void to_gigabytes(Frame& frame);
/// Converts the rates, with a note, if their units differ. Call it before pooling or drawing them.
void unify_bandwidth_units(Frame& frame);

/// `memory bandwidth`, `vector`, `matrix` and the burns repeat their work for as long as suits the
/// device. So half the cores do half the work in the same time. This scales the times of such rows,
/// with a note, to the work of the first row that has the same problem. The options `compared` do
/// not count as a part of it.
void scale_to_equal_work(Frame& frame, const Glossary& glossary, const Names& compared = {});

/// Returns the rows whose status is ok. A row without a status counts as ok.
Rows ok_rows(const Frame& frame);

/// The trials of --tune are many settings of one case, and are kept only for their faults.
Rows without_trials(const Frame& frame, Rows rows);

/// Returns the columns that say what was computed in that family, without `name` and `metric`.
Keys problem_keys(const Frame& frame, const Glossary& glossary, const std::string& family_name);
/// Returns the columns that say how and where it was computed, in this order: implementation,
/// device, tuning options, measuring options.
Keys setup_keys(const Frame& frame, const Glossary& glossary, const std::string& family_name);

/// Returns texts such as "triad" and "domain 64 64 80". Missing cells are left out.
Names description(const Keys& keys, RowIndex row);
std::string describe(const Keys& keys, RowIndex row);
/// Names the benchmark, the kernel, and the problem options that vary in the frame.
std::string describe_point(const Frame& frame, const Glossary& glossary, RowIndex row);
std::string describe_device(const Frame& frame, RowIndex row);

bool is_cpu(const Frame& frame, RowIndex row);

/// Returns the columns that identify a device. The id is not enough, because a launcher may give
/// each GPU the id 0.
Keys device_keys(const Frame& frame);

} // namespace gbench::analyze
