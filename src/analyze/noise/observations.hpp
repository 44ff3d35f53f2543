#pragma once

// The process is the unit of repetition: all rows that one process gave for a case are one
// observation of it.

#include "analyze/frame.hpp"

namespace gbench::analyze {

struct Observation {
  /// The rows of one process have the same value here.
  std::uint32_t process = 0;
  double time = 0;
  /// This is the standard error of the time's logarithm, from the samples within the process. It is
  /// NaN if the file does not say, and infinite for a single sample.
  double error = 0;
};

using Observations = std::vector<Observation>;

/// The frame must be standardized, and must have the column `file_number`.
class Observer {
public:
  explicit Observer(const Frame& frame);

  /// The observations are in the order of their processes. Rows without such a time are left out.
  [[nodiscard]] Observations observe(const Rows& rows, const Series& times) const;

private:
  [[nodiscard]] double error_of(RowIndex row, const Series& times) const;

  std::vector<std::uint32_t> processes_;
  const Series& lows_;
  const Series& highs_;
  const Series& bests_;
  const Series& noises_;
  const Series& samples_;
  const Series& medians_;
  const Series& batch_times_;
  const Series& batch_noises_;
};

} // namespace gbench::analyze
