#pragma once

#include <cmath>
#include <cstddef>

namespace gbench {

/// The geometric mean of the numbers that were added. It is NaN if there are none, or if one of
/// them is NaN or negative.
class GeometricMean {
public:
  void add(double number) {
    sum_of_logarithms_ += std::log(number);
    ++count_;
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double value() const {
    return std::exp(sum_of_logarithms_ / static_cast<double>(count_));
  }

private:
  double sum_of_logarithms_ = 0;
  std::size_t count_ = 0;
};

} // namespace gbench
