#pragma once

#include "run/context.hpp"
#include "run/request.hpp"
#include "run/sweep_files.hpp"

namespace gbench {

/// A point of one job, valid or with the reason why it is not.
struct Step {
  const Job& job;
  std::uint64_t index;
  /// Counts the points of all jobs.
  std::uint64_t number;
  std::optional<CheckedPoint> checked{};
  std::string why_invalid{};
  /// Whether other points run at the same time.
  bool together = false;

  [[nodiscard]] std::string describe() const { return job.describe(index); }
  /// Returns the row of a point that is not valid.
  [[nodiscard]] Row skipped_row() const;
  /// Returns the point's rows as they are before anything is measured.
  [[nodiscard]] std::vector<Row> planned_rows() const;
};

/// The points that run at the same time: with --together one on each device, and else a single one.
using Group = std::vector<Step>;

/// The points of a request. They are checked anew on each walk, so that memory stays flat.
class Steps {
public:
  using Visitor = std::function<void(const Step&)>;

  /// Checks every point, and the files that it reads and writes. Throws UsageError or NoDevice.
  /// `while_gpus_open` may use the time before that.
  Steps(const Request& request, Machine& machine,
        const std::function<void(const Job&)>& while_gpus_open);

  [[nodiscard]] const std::vector<Job>& jobs() const { return jobs_; }
  [[nodiscard]] const Inventory& inventory() const { return inventory_; }
  [[nodiscard]] const SweepFiles& files() const { return files_; }

  /// Returns the number of points. This function and the next two cover only this rank's share.
  [[nodiscard]] std::uint64_t size() const { return own_points_; }
  /// Visits the points in the typed order.
  void for_each(const Visitor& visit) const;
  /// Visits the groups in the order that this execution has.
  void for_each_group(std::int64_t execution, const std::function<void(const Group&)>& visit) const;

private:
  /// A point before it is checked: a job, and an index into its sweep.
  struct Place {
    std::size_t job;
    std::uint64_t index;
  };

  [[nodiscard]] std::vector<Place> group_of(Place place) const;
  /// Visits the first place of each group, in the typed order.
  void for_each_leader(const std::function<void(Place, bool is_own)>& visit) const;
  [[nodiscard]] Group checked_group(Place leader) const;

  const Request& request_;
  std::vector<Job> jobs_;
  /// The number of each job's first point.
  std::vector<std::uint64_t> first_numbers_;
  std::uint64_t points_ = 0;
  std::uint64_t own_points_ = 0;
  Inventory inventory_;
  SweepFiles files_;
};

} // namespace gbench
