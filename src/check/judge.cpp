#include "check/judge.hpp"

#include "check/health_verdicts.hpp"
#include "check/rate_verdicts.hpp"
#include "check/tests.hpp"
#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench::check {
namespace {

double count_gpus(const NodeRecord& node) {
  std::set<std::pair<std::string, std::string>> gpus;
  for (const DeviceRecord& device : node.devices) {
    if (device.is_gpu) {
      gpus.emplace(device.id, device.address);
    }
  }
  return std::fmax(node.visible_gpus, static_cast<double>(gpus.size()));
}

Verdict judge_gpu_count(const NodeRecord& node, double expected) {
  const double found = count_gpus(node);
  Verdict verdict{test::gpus,
                  Grade::pass,
                  expected >= 0 ? "--expect-gpus" : "as many as the driver lists",
                  found,
                  expected >= 0 ? expected : found,
                  "GPUs"};
  Names faults;
  if (found < expected) {
    faults.push_back(fmt::format("{} of {} GPUs {} missing", expected - found, expected,
                                 expected - found == 1 ? "is" : "are"));
  }
  if (!node.missing_gpus.empty()) {
    faults.push_back("missing: " + node.missing_gpus);
  }
  if (!node.driver_fault.empty()) {
    faults.push_back(node.driver_fault);
  }
  if (!faults.empty()) {
    verdict.grade = Grade::fail;
    verdict.limit = expected;
    verdict.advice = join(faults, "; ") + "; look at `nvidia-smi -L`, `lspci` and `dmesg`";
  } else if (found > expected) {
    verdict.grade = Grade::warn;
    verdict.advice =
        "the node has more GPUs than expected; look at its description in the scheduler";
  } else if (std::isnan(expected) && !node.hidden_gpus.empty()) {
    verdict.grade = Grade::not_tested;
    verdict.basis = "MIG may hide these, which were not tested: " + node.hidden_gpus;
  } else if (std::isnan(expected) && !(node.visible_gpus > 0)) {
    verdict.grade = Grade::not_tested;
    verdict.limit = NAN;
    verdict.basis = node.visible_gpus == 0
                        ? "no GPU was found; --expect-gpus makes that a failure"
                        : "the driver was not asked; --expect-gpus gives a limit";
  }
  if (const auto tested = std::ranges::count(node.devices, true, &DeviceRecord::is_gpu);
      static_cast<double>(tested) < found) {
    verdict.basis += fmt::format("; the other lines are for {} of them", tested);
  }
  return verdict;
}

Verdict judge_usable(const Subject& subject) {
  const DeviceRecord& device = subject.device;
  Verdict verdict{test::usable, Grade::pass, device.model + " must run kernels"};
  if (!device.fault.empty()) {
    verdict.grade = Grade::fail;
    verdict.advice =
        fmt::format("{}{}; look for an Xid in `dmesg`, and reset the GPU", device.fault,
                    device.other_users.empty() ? "" : "; " + join(device.other_users, ", and "));
  } else if (!device.has_results) {
    verdict.grade = Grade::warn;
    verdict.advice = "nothing could be measured on it: " + device.first_reason;
  }
  return verdict;
}

/// Returns nothing if the burn ran, and every bit was right.
std::optional<Verdict> verdict_unless_burn_ok(const std::string& test, const BurnRecord& burn,
                                              const NodeRecord& node) {
  std::optional<Verdict> verdict = failure_of(test, burn.worst_status);
  if (verdict && verdict->is_wrong) {
    verdict->basis = "no wrong bit";
    verdict->value = burn.errors;
    verdict->limit = 0;
    verdict->unit = "errors";
  } else if (!verdict && (burn.rates.empty() || !burn.worst_status.status.empty())) {
    verdict = not_tested(test, burn.worst_status, node);
  }
  return verdict;
}

Verdict judge_memory_test(const Subject& subject) {
  const BurnRecord& burn = subject.device.memory_test;
  if (std::optional<Verdict> verdict =
          verdict_unless_burn_ok(test::memory_test, burn, subject.node)) {
    if (verdict->grade == Grade::not_tested && contains(burn.worst_status.reason, " memory")) {
      return {test::memory_test,
              Grade::warn,
              "too little of the memory was free",
              0,
              subject.limits.percent.at(test::memory_test).warn,
              "% tested",
              fmt::format("none of the memory was tested; free it, or lower --fraction ({})",
                          split(burn.worst_status.reason, ';').front())};
    }
    return std::move(*verdict);
  }
  const std::string basis = fmt::format("no wrong bit in {} whole {}", burn.whole_passes,
                                        burn.whole_passes == 1 ? "pass" : "passes");
  const double percent = 100 * burn.coverage;
  Verdict verdict = against(test::memory_test, percent, "% tested",
                            {subject.limits.percent.at(test::memory_test), basis});
  if (!subject.device.is_gpu && subject.node.level == "quick") {
    return {test::memory_test, Grade::pass, basis + " of a sample; `check long` tests all",
            percent,           NAN,         verdict.unit};
  }
  if (verdict.grade == Grade::not_tested) {
    verdict.grade = Grade::pass;
    verdict.basis = basis;
  } else if (verdict.grade >= Grade::warn) {
    const Names& users = subject.device.other_users;
    verdict.advice = fmt::format("only {:.3g}% of all of the memory was tested; {}", percent,
                                 users.empty() ? "free the rest or raise --fraction, and test again"
                                               : join(users, ", and "));
  } else if (burn.whole_passes == 0 && subject.node.level == "long") {
    verdict.grade = Grade::warn;
    verdict.advice = "the time was too short to try each pattern; raise --duration";
  }
  return verdict;
}

Verdict judge_sustained_compute(const Subject& subject) {
  const BurnRecord& burn = subject.device.compute_burn;
  if (!burn.has_rows && subject.node.level == "quick") {
    return {.test = test::sustained_compute, .basis = "only `check long` has it"};
  }
  if (std::optional<Verdict> verdict =
          verdict_unless_burn_ok(test::sustained_compute, burn, subject.node)) {
    return std::move(*verdict);
  }
  if (burn.rates.size() < 2) {
    return {.test = test::sustained_compute, .basis = "the burn had only one interval"};
  }
  const std::string& key = subject.device.is_gpu ? test::sustained_compute : cpu_sustained_compute;
  Verdict verdict = against(
      test::sustained_compute, 100 * burn.rates.sustained() / burn.rates.first(), "%",
      {subject.limits.percent.at(key),
       fmt::format("of the first interval's rate; no wrong bit in {:.0f} s", burn.seconds)});
  if (verdict.grade >= Grade::warn) {
    verdict.advice =
        "the rate fell under sustained load; look at the cooling and the power supplies";
    downgrade_if_disturbed(verdict, subject.device.disturbances());
  }
  return verdict;
}

Verdicts judge_device(const Subject& subject) {
  Verdicts verdicts{judge_usable(subject)};
  const auto add_rates = [&](std::initializer_list<const std::string*> tests) {
    for (const std::string* test : tests) {
      std::ranges::move(judge_rates(subject, *test), std::back_inserter(verdicts));
    }
  };
  const auto add = [&](std::initializer_list<Verdict (*)(const Subject&)> tests) {
    for (const auto test : tests) {
      verdicts.push_back(test(subject));
    }
  };
  if (subject.device.is_gpu) {
    add_rates({&test::memory_bandwidth, &test::vector_rate, &test::matrix_rate});
    add({judge_same_model, judge_host_link});
    add_rates({&test::h2d_bandwidth, &test::d2h_bandwidth, &test::peer_bandwidth});
    add({judge_nvlinks, judge_ecc_errors, judge_row_remaps, judge_slowdown});
  } else {
    add_rates({&test::cpu_bandwidth, &test::cpu_latency});
  }
  add({judge_memory_test, judge_sustained_compute});
  add_rates({&test::launch_latency});
  add({judge_conditions});
  if (std::optional<Verdict> failure =
          failure_of(test::other_results, subject.device.other_results)) {
    verdicts.push_back(std::move(*failure));
  }
  for (Verdict& verdict : verdicts) {
    if (verdict.device.empty()) {
      verdict.device = subject.device.is_gpu ? subject.device.id : "cpu";
    }
  }
  return verdicts;
}

} // namespace

NodeVerdicts judge(const NodeRecord& node, const Limits& limits,
                   std::optional<std::int64_t> expected_gpus) {
  NodeVerdicts result{node.host, {}, std::ranges::any_of(node.devices, &DeviceRecord::has_results)};
  Verdicts& verdicts = result.verdicts;
  const bool is_of_other_tool = node.devices.empty() && node.level.empty();
  if (!node.incomplete.empty() || is_of_other_tool) {
    verdicts.push_back(
        {.test = test::finished,
         .grade = Grade::fail,
         .basis = "the file must hold a whole run",
         .advice = fmt::format("{}: {}; run the check again on that node", node.file,
                               node.incomplete.empty() ? "its rows name no device of gbench's"
                                                       : node.incomplete)});
  }
  if (is_of_other_tool) {
    return result;
  }
  verdicts.push_back(judge_gpu_count(node, expected_gpus ? static_cast<double>(*expected_gpus)
                                                         : node.expected_gpus));
  for (const bool is_gpu : {true, false}) {
    for (const DeviceRecord& device : node.devices) {
      if (device.is_gpu == is_gpu) {
        std::ranges::move(judge_device({node, device, limits}), std::back_inserter(verdicts));
      }
    }
  }
  verdicts.push_back(
      {.test = test::network, .basis = "gbench does not test InfiniBand or Ethernet"});
  return result;
}

Grade worst_grade(const NodeVerdicts& node) {
  return std::ranges::max_element(node.verdicts, {}, &Verdict::grade)->grade;
}

void keep_worst(NodeVerdicts& node) {
  const Verdicts& all = node.verdicts;
  const auto first = std::ranges::max_element(
      all, {}, [](const Verdict& verdict) { return std::pair{verdict.grade, verdict.is_wrong}; });
  Verdict worst = *first;
  if (worst.grade <= Grade::pass) {
    const auto passed = std::ranges::count(all, Grade::pass, &Verdict::grade);
    worst = {
        "all", worst.grade,
        fmt::format("{} tests pass, and {} were not tested", passed, std::ssize(all) - passed)};
  }
  Names others;
  for (const Verdict& verdict : all) {
    if (verdict.grade >= Grade::warn && &verdict != &*first &&
        std::ranges::count(others, verdict.test) == 0) {
      others.push_back(verdict.test);
    }
  }
  if (!others.empty()) {
    worst.advice += "; also see " + join(others, ", ");
  }
  node.verdicts = Verdicts{std::move(worst)};
}

int exit_code_of(const std::vector<NodeVerdicts>& nodes, bool is_strict) {
  int code = std::ranges::any_of(nodes, &NodeVerdicts::has_results) ? exit_code::success
                                                                    : exit_code::failure;
  for (const NodeVerdicts& node : nodes) {
    for (const Verdict& verdict : node.verdicts) {
      if (verdict.is_wrong) {
        return exit_code::wrong_result;
      }
      code = verdict.grade >= (is_strict ? Grade::warn : Grade::fail) ? exit_code::finding : code;
    }
  }
  return code;
}

} // namespace gbench::check
