#include "check/record.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <array>

namespace gbench::check {

void WorstStatus::add(const std::string& row_status, const std::string& row_reason) {
  const auto severity = [](const std::string& state) {
    static const std::array order{status::skipped, status::failed, status::wrong};
    const auto* const found = std::ranges::find(order, state);
    return found == order.end() ? -1 : found - order.begin();
  };
  if (severity(row_status) > severity(status)) {
    status = row_status;
    reason = row_reason;
  }
}

const Figure* DeviceRecord::figure(const std::string& test) const {
  const auto found = std::ranges::find(figures, test, &Figure::test);
  return found == figures.end() ? nullptr : &*found;
}

std::string DeviceRecord::disturbances() const {
  Names all = other_users;
  all.insert(all.end(), conditions.begin(), conditions.end());
  return join(all, ", and ");
}

} // namespace gbench::check
