#pragma once

#include "base/files.hpp"
#include "results/output_files.hpp"
#include "results/spool.hpp"
#include "run/job.hpp"

#include <map>
#include <optional>
#include <set>

namespace gbench {

/// The content of the file that --resume continues.
struct EarlierRun {
  fs::path file;
  Schema columns;
  /// The rows are kept in a temporary file, so that a long sweep's memory stays flat.
  std::shared_ptr<Spool> rows = std::make_shared<Spool>();
  std::vector<Spool::Place> places{};

  [[nodiscard]] std::size_t size() const { return places.size(); }
  [[nodiscard]] Row row(std::size_t index) const { return rows->at(places.at(index)); }
};

/// Hands out an earlier run's rows, each once, to the points that would otherwise measure them.
/// Rows are matched by what they ran and not by their place, so a sweep may grow between runs.
class KeptRows {
public:
  /// Adds the columns that only the file has to `schema`. Throws UsageError unless the rows are
  /// measurements of the jobs' benchmarks, and then rewrites the file in that schema, ready for
  /// more rows.
  KeptRows(const std::optional<EarlierRun>& earlier, const std::vector<Job>& jobs, Schema& schema,
           OutputFiles& files);

  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(earlier_.size()); }

  [[nodiscard]] bool has_all(const std::vector<Row>& planned) const;
  /// Takes the row with the same name, execution, options and device model.
  std::optional<Row> take(const Row& planned);
  /// Takes all rows of the --tune search whose defaults are `planned`, or none.
  std::vector<Row> take_search(const std::vector<Row>& planned);

  /// Warns of the rows that no point has taken.
  void warn_of_unmatched_rows() const;

private:
  /// Returns the row with the types that a new row's cells have.
  [[nodiscard]] Row typed_row(std::size_t place) const;
  [[nodiscard]] std::size_t identity(const Row& row) const;
  void rewrite(const Schema& schema, OutputFiles& files);

  /// Without --resume it has no rows.
  EarlierRun earlier_{.file = {}, .columns = {}, .rows = nullptr};
  Names identifying_columns_;
  Names problem_columns_;
  /// Only a benchmark that is made at run time has these.
  Names numeric_columns_;
  /// The key is the benchmark's path.
  std::map<std::string, std::set<std::string>> real_options_;
  std::multimap<std::size_t, std::size_t> place_of_identity_;
  std::size_t taken_ = 0;
};

} // namespace gbench
