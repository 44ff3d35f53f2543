#pragma once

// This reads gbench's CSV and JSON, sbench's CSV, and nvbench's JSON and CSV.

#include "analyze/frame.hpp"
#include "analyze/glossary.hpp"
#include "results/json.hpp"
#include "results/spool.hpp"

namespace gbench::analyze {

struct Source {
  std::string name;
  RowIndex first_row = 0;
  RowIndex end_row = 0;
  /// Only gbench's JSON has one.
  Context context{};
  /// This is what the file's `columns` says of the options, and of all that the catalogue lacks.
  Schema declared{};
  bool has_unknown_columns = false;
  /// sbench leaves the column of row numbers without a name.
  bool has_unnamed_index = false;
  /// It has no rows, because --shard dealt its rank no points.
  bool is_idle_shard = false;
  /// These are the times of --keep-samples, by row of the frame.
  std::map<RowIndex, std::vector<double>> samples{};
};

struct ResultSet {
  /// Its first column is `row`: a single file's own numbers, else 0, 1, 2 and so on.
  Frame frame;
  std::vector<Source> sources;
};

/// A folder stands for the .csv and .json files in and below it. Throws FileError if it has none.
Names result_files(const Names& files_and_folders);

/// Says how to read the cells of a column that the glossary lacks.
enum class Unknown : std::uint8_t { inferred, text };

/// "-" is stdin. Throws FileError with the file and line of what is malformed. The glossary
/// learns what the files say of their own columns. With `only`, all other columns are passed over.
ResultSet read_results(const Names& files, Glossary& glossary, Unknown unknown = Unknown::inferred,
                       const std::set<std::string>* only = nullptr);

/// Counts the files, and so tells them apart even where `file` is the user's own column.
inline const std::string file_number = "file-number";

/// Adds the column `file`, with the name of each row's file. Returns false if it was there already.
bool add_file_names(ResultSet& results);
/// Adds that, and `file_number`.
void add_file_columns(ResultSet& results);

/// Makes a frame of rows that were just measured, as they would be read back.
Frame frame_of(const RowSource& rows, const Glossary& glossary);

} // namespace gbench::analyze
