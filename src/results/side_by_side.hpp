#pragma once

#include "results/spool.hpp"

namespace gbench {

/// Sets the lines of several implementations beside each other: problem by problem, the fastest
/// first, each with its speed against `vendor` or else against the fastest. The lines of a single
/// implementation stay as they are.
class SideBySide {
public:
  SideBySide(Schema schema, RowSource lines, const std::vector<const Benchmark*>& benchmarks);

  [[nodiscard]] const Schema& schema() const { return schema_; }
  void replay(const RowVisitor& visit) const;
  /// A sentence for each implementation, if the schema has an averaged column and this is a sweep.
  [[nodiscard]] Names means() const;

private:
  struct Entry {
    std::size_t problem;
    /// The time is infinite for a line that has none.
    double time;
    Spool::Place place;
  };

  void arrange();
  [[nodiscard]] std::string short_name(const std::string& path) const;

  Schema schema_;
  RowSource lines_;
  /// The implementations are the rows' names within one benchmark, and `paths_` holds those.
  bool ranks_names_ = false;
  Names paths_;
  /// The paths of the benchmarks that call a vendor's library.
  std::set<std::string> vendors_;
  /// The words that all paths start with.
  std::string common_path_;
  std::string ratio_column_;
  std::optional<Spool> spool_;
  std::vector<Entry> entries_;
  std::vector<double> baseline_times_;
};

} // namespace gbench
