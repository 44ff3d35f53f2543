#pragma once

#include "run/context.hpp"
#include "run/request.hpp"

namespace gbench {

/// A point of one job, valid or with the reason why it is not.
struct Step {
  const Job& job;
  std::uint64_t index;
  /// Counts the points of all jobs.
  std::uint64_t number;
  std::optional<CheckedPoint> checked{};
  std::string why_invalid{};

  [[nodiscard]] std::string describe() const { return job.describe(index); }
  /// For a point that is not valid.
  [[nodiscard]] Row skipped_row() const;
  /// Its rows before anything is measured.
  [[nodiscard]] std::vector<Row> planned_rows() const;
};

/// The points of a request. They are checked anew on each walk, so that memory stays flat.
class Steps {
public:
  using Visitor = std::function<void(const Step&)>;

  /// Checks every point, and the files that it reads and writes. Throws UsageError or NoDevice.
  Steps(const Request& request, Machine& machine);

  [[nodiscard]] const std::vector<Job>& jobs() const { return jobs_; }
  [[nodiscard]] const Equipment& equipment() const { return equipment_; }

  /// Both are of this rank's share.
  [[nodiscard]] std::uint64_t size() const;
  void for_each(const Visitor& visit) const { walk(request_.shard, visit); }

private:
  void walk(const std::optional<Rank>& shard, const Visitor& visit) const;

  const Request& request_;
  std::vector<Job> jobs_;
  std::uint64_t points_ = 0;
  Equipment equipment_;
};

} // namespace gbench
