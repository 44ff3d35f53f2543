#include "check/rate_verdicts.hpp"

#include "check/columns.hpp"
#include "check/tests.hpp"
#include "results/median.hpp"

#include <fmt/core.h>

namespace gbench::check {
namespace {

/// Returns the values of that figure in the node, on devices of the same model.
std::vector<double> alike(const Subject& subject, const Figure& own, bool with_own) {
  std::vector<double> values;
  for (const DeviceRecord& device : subject.node.devices) {
    if (device.model != subject.device.model) {
      continue;
    }
    for (const Figure& figure : device.figures) {
      if (figure.value > 0 && figure.test == own.test && figure.kind == own.kind &&
          (with_own || &figure != &own)) {
        values.push_back(figure.value);
      }
    }
  }
  return values;
}

/// Judges one figure that has a value.
class RateJudge {
public:
  RateJudge(const Subject& subject, const Figure& figure)
      : subject_(subject), figure_(figure), test_(*rate_test(figure.test)) {
    const Limit* own = subject.limit_among(subject.limits.models, figure.key());
    own = own != nullptr ? own : subject.limit_among(subject.limits.models, figure.test);
    if (own != nullptr) {
      add(against(test_.name, figure.value, test_.unit, *own, test_.is_latency));
      return;
    }
    apply_built_in_limits();
    if (const Limit* fleet = subject.limit_among(subject.limits.fleet, figure.key());
        fleet != nullptr && !is_changed()) {
      add(against(test_.name, figure.value, test_.unit, *fleet, test_.is_latency));
    }
  }

  Verdict finish() && {
    verdict_.value = figure_.value;
    verdict_.unit = test_.unit;
    if (verdict_.grade >= Grade::warn) {
      verdict_.advice = test_.advice;
      downgrade_if_disturbed(verdict_, disturbances());
    }
    return std::move(verdict_);
  }

private:
  [[nodiscard]] bool is_changed() const { return subject_.limits.changed.contains(test_.name); }
  [[nodiscard]] bool is_host_link() const {
    return test_.name == test::h2d_bandwidth || test_.name == test::d2h_bandwidth;
  }

  [[nodiscard]] std::string disturbances() const {
    std::string found = subject_.device.disturbances();
    if (found.empty() && is_host_link() && is_mig_instance(subject_.device.model)) {
      return "a MIG instance shares its link with the others";
    }
    if (found.empty() && figure_.is_contended) {
      return "other ranks were testing the GPUs of this host at the same time";
    }
    return found;
  }

  void add(Verdict verdict) {
    if (verdict.grade > verdict_.grade || verdict_.basis.empty()) {
      verdict_ = std::move(verdict);
    }
  }

  void add_no_limit(const std::string& reason) {
    add({.test = test_.name, .basis = reason + "; --baseline gives a limit"});
  }

  /// `reference` is what 100% stands for.
  void add_share(Bounds percent, double reference, const std::string& name,
                 const std::string& remark = "") {
    const auto scaled = [&](double share) {
      return test_.is_latency ? reference * 100 / share : reference * share / 100;
    };
    Verdict verdict = against(test_.name, figure_.value, test_.unit,
                              {{scaled(percent.fail), scaled(percent.warn)}, ""}, test_.is_latency);
    if (verdict.grade != Grade::not_tested) {
      const auto share_of = [&](double value) {
        return test_.is_latency ? 100 * reference / value : 100 * value / reference;
      };
      verdict.basis = fmt::format("{:.4g}% of {}; it has {:.0f}%{}", share_of(verdict.limit), name,
                                  std::floor(share_of(figure_.value)), remark);
    }
    add(std::move(verdict));
  }

  /// Returns bounds under which a former failure only warns, down to `fail`.
  static Bounds as_warning(const Bounds& percent, double fail = NAN) {
    return {std::min(fail, percent.fail), std::fmax(percent.fail, percent.warn)};
  }

  void apply_built_in_limits() {
    const Bounds& percent = subject_.limits.percent.at(test_.name);
    if (test_.host_noise == 0) {
      compare_with_peak(percent);
    } else if (is_host_link() && figure_.peak > 0) {
      add_share(percent, figure_.peak, "the link's rate");
    } else if (is_host_link()) {
      add_no_limit("the host link is not PCIe, or its rate is unknown");
    } else if (test_.name == test::peer_bandwidth) {
      compare_with_link_and_pairs(percent);
    } else if (const std::vector<double> others = alike(subject_, figure_, false);
               !others.empty() && (subject_.device.is_gpu || !figure_.part.empty())) {
      add_share(percent, median_among(others),
                subject_.device.is_gpu ? "the other GPUs' speed" : "the other NUMA nodes' speed");
    } else {
      add_no_limit("there is nothing to compare with");
    }
  }

  void compare_with_peak(const Bounds& percent) {
    const DeviceRecord& gpu = subject_.device;
    if (test_.name == test::memory_bandwidth && is_mig_instance(gpu.model)) {
      add_no_limit("a MIG instance's share of the memory's peak is unknown");
    } else if (!(figure_.peak > 0)) {
      add_no_limit("this GPU's peak is unknown");
    } else if (gpu.capability == measured_capability || is_changed() || std::isnan(percent.fail)) {
      add_share(percent, figure_.peak, "its peak");
    } else {
      add_share(as_warning(percent, subject_.limits.percent.at(unmeasured_architecture).fail),
                figure_.peak, "its peak", ", on an architecture that was not measured");
    }
  }

  /// Over PCIe the rate depends on the host's chips and settings, so a low one only warns.
  void compare_with_link_and_pairs(const Bounds& percent) {
    const bool is_strict = figure_.kind.starts_with(nvlink) || is_changed();
    const std::string pair = fmt::format(" to GPU {} ({})", figure_.part, figure_.kind);
    if (figure_.peak > 0) {
      add_share(is_strict ? percent : as_warning(percent), figure_.peak, "the link's rate" + pair);
    }
    // Two figures may be the two directions of one pair.
    if (const std::vector<double> pairs = alike(subject_, figure_, true); pairs.size() > 2) {
      const Bounds& among_pairs = subject_.limits.percent.at(peer_pairs);
      add_share(is_strict ? among_pairs : as_warning(among_pairs), median_among(pairs),
                "the median of pairs like that" + pair);
    }
    add_no_limit("there is nothing to compare with the copy" + pair);
  }

  const Subject& subject_;
  const Figure& figure_;
  const RateTest& test_;
  Verdict verdict_;
};

Verdict judge_figure(const Subject& subject, const Figure& figure) {
  if (std::optional<Verdict> failure = failure_of(figure.test, figure.worst_status)) {
    return std::move(*failure);
  }
  return std::isnan(figure.value) ? not_tested(figure.test, figure.worst_status, subject.node)
                                  : RateJudge(subject, figure).finish();
}

/// One pair that was not tested keeps the others from passing for all.
Verdict worst_pair(Verdicts pairs, const DeviceRecord& gpu) {
  Verdict worst = std::ranges::min(pairs, {}, [](const Verdict& pair) {
    const int severity = pair.grade == Grade::pass ? -1 : static_cast<int>(pair.grade);
    return std::tuple{!pair.is_wrong, -severity,
                      pair.value > 0 && pair.limit > 0 ? pair.value / pair.limit : 0};
  });
  if (worst.grade == Grade::pass && gpu.nvlinks > 0 && gpu.active_nvlinks == 0) {
    worst.grade = Grade::not_tested;
    worst.limit = NAN;
    worst.basis = "none of its NVLinks is active, so the copies went over PCIe";
  }
  return worst;
}

} // namespace

Verdicts judge_rates(const Subject& subject, const std::string& test) {
  Verdicts verdicts;
  for (const Figure& figure : subject.device.figures) {
    if (figure.test == test) {
      verdicts.push_back(judge_figure(subject, figure));
      if (!subject.device.is_gpu && !figure.part.empty()) {
        verdicts.back().device = "cpu:" + figure.part;
      }
    }
  }
  if (verdicts.empty()) {
    const bool lacks_peer = test == test::peer_bandwidth && !subject.node.level.empty();
    return {not_tested(test, {.reason = lacks_peer ? "no other whole GPU was tested with it" : ""},
                       subject.node)};
  }
  return test == test::peer_bandwidth ? Verdicts{worst_pair(std::move(verdicts), subject.device)}
                                      : verdicts;
}

Verdict judge_same_model(const Subject& subject) {
  if (is_mig_instance(subject.device.model)) {
    return {.test = test::same_model, .basis = "a MIG instance is left out of this rule"};
  }
  double lowest = HUGE_VAL;
  const Figure* slowest = nullptr;
  std::size_t gpus = 0;
  for (const Figure& figure : subject.device.figures) {
    if (figure.value > 0 && rate_test(figure.test)->host_noise == 0) {
      const std::vector<double> values = alike(subject, figure, true);
      if (const double percent = 100 * figure.value / median_among(values);
          values.size() > 1 && percent < lowest) {
        lowest = percent;
        slowest = &figure;
        gpus = values.size();
      }
    }
  }
  if (slowest == nullptr) {
    return {.test = test::same_model, .basis = "no other GPU of this model has a rate beside it"};
  }
  Verdict verdict = against(test::same_model, lowest, "%",
                            {subject.limits.percent.at(test::same_model),
                             fmt::format("{} against the median of {} GPUs", slowest->test, gpus)});
  if (verdict.grade >= Grade::warn) {
    verdict.advice = fmt::format("its {} is lower than that of the node's other GPUs; {}",
                                 slowest->test, rate_test(slowest->test)->advice);
    downgrade_if_disturbed(verdict, subject.device.disturbances());
  }
  return verdict;
}

} // namespace gbench::check
