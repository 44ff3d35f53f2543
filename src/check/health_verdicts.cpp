#include "check/health_verdicts.hpp"

#include "check/tests.hpp"
#include "gbench/throttling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gbench::check {
namespace {

Verdict unreported(const std::string& test, const Subject& subject, const std::string& what) {
  return not_tested(
      test, {.reason = subject.node.level.empty() ? "" : "the driver does not report " + what},
      subject.node);
}

std::string link_name(const PcieLink& link) {
  return fmt::format("PCIe {} x{}", link.generation, link.lanes);
}

Verdict hot_verdict(const SlowdownRecord& slowdown, Verdict verdict) {
  constexpr double lasting_seconds = 10;
  const bool lasts =
      2 * slowdown.hot_rows >= slowdown.rows || slowdown.hot_seconds >= lasting_seconds;
  verdict.grade = lasts ? Grade::fail : Grade::warn;
  verdict.advice = fmt::format("it had a thermal slowdown ({}) in {} of {} rows; look at the fans, "
                               "the airflow and the heat sink",
                               throttling::software_thermal, slowdown.hot_rows, slowdown.rows);
  return verdict;
}

} // namespace

Verdict judge_host_link(const Subject& subject) {
  const std::vector<PcieHop>& hops = subject.device.hops;
  const auto share = [](const PcieHop& hop) {
    return hop.allowed.lanes > 0 ? hop.trained.bytes_per_second() / hop.allowed.bytes_per_second()
                                 : HUGE_VAL;
  };
  const auto worst = std::ranges::min_element(hops, {}, [&](const PcieHop& hop) {
    return std::pair{share(hop), hop.trained.bytes_per_second()};
  });
  if (worst == hops.end() || worst->allowed.lanes == 0) {
    const Figure* copy = subject.device.figure(test::h2d_bandwidth);
    return copy != nullptr && copy->value > 0
               ? Verdict{.test = test::host_link,
                         .basis = "it is not PCIe, or what its ends allow is unknown"}
               : not_tested(test::host_link, copy != nullptr ? copy->worst_status : WorstStatus{},
                            subject.node);
  }
  Verdict verdict = against(test::host_link, worst->trained.bytes_per_second() / 1e9, "GB/s",
                            {{worst->allowed.bytes_per_second() / 1e9},
                             link_name(worst->allowed) + ", which both ends allow"});
  if (verdict.grade == Grade::fail) {
    verdict.advice = fmt::format(
        "the link above {} trained at {}, and both ends allow {}, so its {} is too low; reseat the "
        "{}, and look at `lspci -vv -s {}`",
        worst->address, link_name(worst->trained), link_name(worst->allowed),
        worst->trained.lanes < worst->allowed.lanes ? "width" : "speed",
        worst == hops.begin() ? "card and its riser" : "switch's cable", worst->address);
  }
  return verdict;
}

Verdict judge_nvlinks(const Subject& subject) {
  const DeviceRecord& gpu = subject.device;
  if (!(gpu.nvlinks > 0)) {
    return unreported(test::nvlinks, subject, "any");
  }
  double most = 0;
  bool has_switch = false;
  for (const DeviceRecord& other : subject.node.devices) {
    if (other.model == gpu.model) {
      most = std::fmax(most, other.active_nvlinks);
      has_switch |= other.has_nvswitch;
    }
  }
  Limit limit{{most}, "the most that a GPU of this model has here"};
  if (const Limit* own = subject.limit_among(subject.limits.models, test::nvlinks)) {
    limit = *own;
  } else if (gpu.active_nvlinks == 0 &&
             (subject.node.visible_gpus < 2 || is_mig_instance(gpu.model))) {
    return {test::nvlinks, Grade::not_tested, "there is no other GPU to link to", 0, NAN, "links"};
  } else if (gpu.active_nvlinks == most || (gpu.active_nvlinks == 0 && !has_switch)) {
    // A card without a bridge looks just like one whose links are all down.
    const Bounds& percent = subject.limits.percent.at(test::nvlinks);
    limit = {
        {std::ceil(percent.fail * gpu.nvlinks / 100), std::ceil(percent.warn * gpu.nvlinks / 100)},
        fmt::format("it has {} links, and a model may use fewer by design", gpu.nvlinks)};
  }
  Verdict verdict = against(test::nvlinks, gpu.active_nvlinks, "links", limit);
  if (verdict.grade >= Grade::warn) {
    verdict.advice =
        fmt::format("{} of its {} NVLinks are active; {}look at `nvidia-smi nvlink -s` "
                    "and at the fabric manager",
                    gpu.active_nvlinks, gpu.nvlinks,
                    verdict.grade == Grade::warn ? "unless it has no bridge, " : "");
  }
  return verdict;
}

Verdict judge_ecc_errors(const Subject& subject) {
  const DeviceRecord& gpu = subject.device;
  if (std::isnan(gpu.ecc_errors) && !gpu.nvml_error.empty() && gpu.fault.empty()) {
    return {.test = test::ecc_errors,
            .grade = Grade::warn,
            .basis = "NVML must answer",
            .advice = fmt::format("the health readings are missing, since NVML reports {}; look at "
                                  "`nvidia-smi -q` and `dmesg`",
                                  gpu.nvml_error)};
  }
  if (std::isnan(gpu.ecc_errors)) {
    return unreported(test::ecc_errors, subject, "them, as on a GPU without ECC");
  }
  Verdict verdict{test::ecc_errors, Grade::pass, "uncorrectable, since the driver was loaded",
                  gpu.ecc_errors,   0,           "errors"};
  if (gpu.lifetime_ecc_errors >= 0) {
    verdict.basis += fmt::format("; {} in its life", gpu.lifetime_ecc_errors);
  }
  if (gpu.ecc_errors > 0) {
    verdict.grade = Grade::fail;
    verdict.advice =
        fmt::format("it had an uncorrectable ECC error {} the tests; reset the GPU, and "
                    "have it replaced if that happens again",
                    gpu.ecc_errors > gpu.ecc_errors_before ? "during" : "before");
  }
  return verdict;
}

Verdict judge_row_remaps(const Subject& subject) {
  const DeviceRecord& gpu = subject.device;
  if (std::isnan(gpu.remap_pending)) {
    return unreported(test::row_remaps, subject, "them");
  }
  const bool has_failed = gpu.remap_failed == 1;
  Verdict verdict{test::row_remaps, Grade::pass, "pending or failed",
                  gpu.remap_pending + (has_failed ? 1 : 0), 0};
  if (gpu.remapped_rows >= 0) {
    verdict.basis += fmt::format("; {} rows were remapped in its life", gpu.remapped_rows);
  }
  if (verdict.value > 0) {
    verdict.grade = Grade::fail;
    verdict.advice = has_failed
                         ? "a row remap has failed, so bad memory is in use; have the card replaced"
                         : "a row remap is pending; reset the GPU, which carries it out";
  }
  return verdict;
}

Verdict judge_slowdown(const Subject& subject) {
  const SlowdownRecord& slowdown = subject.device.slowdown;
  Verdict verdict{
      test::slowdown,           Grade::pass, "no hardware slowdown, and no lasting thermal one",
      slowdown.highest_celsius, NAN,         "°C"};
  for (const auto& [reason, advice] :
       {std::pair{&throttling::hardware_thermal,
                  "thermal slowdown ({}); look at the fans, the airflow and the heat sink"},
        {&throttling::power_brake,
         "slowdown for power ({}); look at the power supplies and their cables"},
        {&throttling::hardware, "slowdown ({}); look at the cooling and the power supplies"}}) {
    if (slowdown.reasons.contains(*reason)) {
      verdict.grade = Grade::fail;
      verdict.advice = "it had a hardware " + fmt::format(fmt::runtime(advice), *reason);
      return verdict;
    }
  }
  if (slowdown.hot_rows > 0) {
    return hot_verdict(slowdown, std::move(verdict));
  }
  if (slowdown.was_throttled) {
    // A card with a small power limit is below its nominal clock even when it is healthy.
    verdict.grade = subject.device.capability == measured_capability ? Grade::fail : Grade::warn;
    verdict.basis = "no row may be throttled throughout";
    verdict.advice = "it was throttled: its clock stayed under --throttle-threshold; look at its "
                     "cooling and its power limit";
    downgrade_if_disturbed(verdict, subject.device.disturbances());
    return verdict;
  }
  return slowdown.rows > 0 ? verdict : unreported(test::slowdown, subject, "throttle reasons");
}

Verdict judge_conditions(const Subject& subject) {
  const DeviceRecord& device = subject.device;
  if (!device.other_users.empty()) {
    return {.test = test::conditions,
            .grade = Grade::warn,
            .basis = "no other process may use the GPU",
            .advice = join(device.other_users, ", and ") + "; stop that, and test again"};
  }
  if (!device.conditions.empty()) {
    return {test::conditions, Grade::pass,
            "a low rate would only warn, since " + device.disturbances()};
  }
  if (subject.node.level.empty() || (device.is_gpu && !device.lists_processes)) {
    return unreported(test::conditions, subject, "its processes");
  }
  return {test::conditions, device.has_results ? Grade::pass : Grade::not_tested,
          device.has_results ? "nothing was found that lowers a rate" : "nothing ran on it"};
}

} // namespace gbench::check
