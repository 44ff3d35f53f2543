#include "check/verdict.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gbench::check {

const Limit* Subject::limit_among(const ModelLimits& models, const std::string& key) const {
  const auto of_model = models.find(device.model);
  if (of_model == models.end()) {
    return nullptr;
  }
  const auto found = of_model->second.find(key);
  return found == of_model->second.end() ? nullptr : &found->second;
}

Verdict against(const std::string& test, double value, const std::string& unit, const Limit& limit,
                bool is_latency) {
  const auto& [fail, warn] = limit.bounds;
  const auto misses = [&](double bound) { return is_latency ? value > bound : value < bound; };
  Verdict verdict{test, Grade::pass, limit.basis, value, std::isnan(fail) ? warn : fail, unit};
  if (misses(fail)) {
    verdict.grade = Grade::fail;
  } else if (misses(warn)) {
    verdict.grade = Grade::warn;
    verdict.limit = warn;
  } else if (std::isnan(verdict.limit)) {
    verdict.grade = Grade::not_tested;
    verdict.basis = "its limits are turned off";
  }
  return verdict;
}

std::optional<Verdict> failure_of(const std::string& test, const WorstStatus& worst_status) {
  if (worst_status.status == status::wrong) {
    return Verdict{.test = test,
                   .grade = Grade::fail,
                   .basis = "every result must be right",
                   .advice = "a result was wrong, so take this device out of service: " +
                             worst_status.reason,
                   .is_wrong = true};
  }
  const auto says = [&](const char* words) { return contains(worst_status.reason, words); };
  const bool lacked_resources =
      std::ranges::any_of(std::array{"could not compile", "out of memory", "out of host memory",
                                     "cannot allocate", "cannot be bound"},
                          says);
  if (worst_status.status == status::failed && !lacked_resources) {
    return Verdict{.test = test,
                   .grade = Grade::fail,
                   .basis = "the test must run to its end",
                   .advice = worst_status.reason + "; look at the system's log with `dmesg`"};
  }
  return std::nullopt;
}

Verdict not_tested(const std::string& test, const WorstStatus& worst_status,
                   const NodeRecord& node) {
  const char* const absent = node.level.empty() ? "the file has no rows for it" : "it was not run";
  return {.test = test, .basis = worst_status.reason.empty() ? absent : worst_status.reason};
}

void downgrade_if_disturbed(Verdict& verdict, const std::string& disturbances) {
  if (verdict.grade >= Grade::warn && !disturbances.empty()) {
    verdict.grade = Grade::warn;
    verdict.advice =
        fmt::format("the rate is low, but {}; test again without that. If it stays low: {}",
                    disturbances, verdict.advice);
  }
}

} // namespace gbench::check
