// The error rates of compare's and history's statistics, on seeded simulations.

#include "analyze/compare/verdict.hpp"
#include "analyze/history/levels.hpp"
#include "support/catch.hpp"

#include <cmath>
#include <random>

namespace gbench::test {
namespace {

using namespace analyze;

/// Gives each process an offset, a drift that follows the last one's, and now and then a
/// disturbance.
struct SimulatedMachine {
  NoiseFloor floor;
  double offset = 0;
  double drift = 0;
  double disturbed_share = 0;
  /// Of a row within its process.
  double row_noise = 0;
  std::mt19937 random{1};
  double level = 0;

  double normal(double deviation) { return deviation * std::normal_distribution()(random); }

  /// The logarithm of what the next process adds to all of its rows.
  double next_process() {
    constexpr double memory = 0.8;
    level = (memory * level) + normal(drift * std::sqrt(1 - (memory * memory)));
    return level + normal(offset);
  }

  double time(double process) {
    const bool is_disturbed = std::uniform_real_distribution()(random) < disturbed_share;
    return std::exp(process + normal(row_noise)) * (is_disturbed ? 1.8 : 1);
  }
};

struct Design {
  std::uint32_t executions = 1;
  int rows = 1;
  double factor = 1;
  bool is_paired = false;
};

struct Rates {
  double commands_with_change = 0;
  std::map<Verdict, double> rows;
};

Rates simulate(SimulatedMachine machine, const Design& design) {
  constexpr int commands = 500;
  const Confidence confidence(
      design.is_paired ? paired_host_false_alarm_chance : usual_false_alarm_chance, design.rows);
  Rates rates;
  for (int command = 0; command < commands; ++command) {
    std::vector<Both<Observations>> rows(static_cast<std::size_t>(design.rows));
    for (std::uint32_t process = 0; process < (design.is_paired ? 1 : 2) * design.executions;
         ++process) {
      const double shared = machine.next_process();
      for (Both<Observations>& row : rows) {
        if (process < design.executions) {
          row[0].push_back({process, machine.time(shared), NAN});
        }
        if (design.is_paired || process >= design.executions) {
          row[1].push_back({process, design.factor * machine.time(shared), NAN});
        }
      }
    }
    bool has_change = false;
    for (const Both<Observations>& row : rows) {
      const Verdict verdict = judge(estimate_change(row, machine.floor), confidence, 0.01).verdict;
      rates.rows[verdict] += 1.0 / commands / design.rows;
      has_change = has_change || verdict >= Verdict::fast;
    }
    rates.commands_with_change += has_change ? 1.0 / commands : 0;
  }
  return rates;
}

/// With the offsets that were measured on an H100.
SimulatedMachine simulated_gpu(double microseconds) {
  return {.floor = {std::max(0.13 / microseconds, 0.0027), false},
          .offset = 0.07 / microseconds,
          .row_noise = std::hypot(0.04 / microseconds, 0.0005)};
}

SimulatedMachine simulated_host() {
  return {.floor = {0.15, true}, .offset = 0.05, .drift = 0.03, .row_noise = 0.03};
}

TEST_CASE("unchanged code raises a false alarm in at most one command of 100", "[simulation]") {
  for (const std::uint32_t executions : {1U, 2U, 3U, 5U, 10U}) {
    INFO(executions << " executions");
    CHECK(simulate(simulated_gpu(4), {executions, 32}).commands_with_change <= 0.01);
    CHECK(simulate(simulated_host(), {executions, 32}).commands_with_change <= 0.01);
    Rates long_kernels = simulate(simulated_gpu(50), {executions, 32});
    CHECK(long_kernels.commands_with_change <= 0.01);
    CHECK(long_kernels.rows[Verdict::same] >= 0.95);
  }
}

TEST_CASE("a GPU that is far noisier than the floor shows it in several executions",
          "[simulation]") {
  SimulatedMachine noisy = simulated_gpu(100);
  noisy.row_noise = 0.03;
  CHECK(simulate(noisy, {10, 32}).commands_with_change <= 0.03);
}

TEST_CASE("small changes are found", "[simulation]") {
  CHECK(simulate(simulated_gpu(50), {1, 32, 1.02}).rows[Verdict::slow] >= 0.95);
  CHECK(simulate(simulated_gpu(4), {10, 32, 1.1}).rows[Verdict::slow] >= 0.95);
  CHECK(simulate(simulated_gpu(4), {10, 32, 1 / 1.1}).rows[Verdict::fast] >= 0.95);
}

TEST_CASE("disturbed runs neither hide a change nor make one", "[simulation]") {
  SimulatedMachine machine = simulated_gpu(4);
  machine.disturbed_share = 0.03;
  CHECK(simulate(machine, {10, 32}).commands_with_change <= 0.01);
  CHECK(simulate(machine, {10, 32, 1.1}).rows[Verdict::slow] >= 0.95);
}

TEST_CASE("taking turns cancels a host's offsets and drift", "[simulation]") {
  SimulatedMachine host = simulated_host();
  host.offset = 0.15;
  host.drift = 0.15;
  host.disturbed_share = 0.02;
  CHECK(simulate(host, {10, 8, 1, true}).commands_with_change <= 0.05);
  CHECK(simulate(host, {10, 8, 1.1, true}).rows[Verdict::slow] >= 0.9);
  CHECK(simulate(host, {10, 8, 1.1, false}).rows[Verdict::slow] < 0.1);
}

TEST_CASE("a flat series has no step, and a step is placed at its first run", "[simulation]") {
  for (SimulatedMachine machine : {simulated_gpu(4), simulated_gpu(100), simulated_host()}) {
    machine.disturbed_share = 0.02;
    const double factor =
        1 + (8 * std::hypot(machine.offset, machine.row_noise, machine.drift)) + 0.02;
    for (const std::size_t runs : {12U, 40U, 300U}) {
      constexpr int series = 300;
      const Confidence confidence(usual_false_alarm_chance, 4 * static_cast<double>(runs));
      const StepRules rules{confidence, 0.01, runs > 100 ? 4U : 3U};
      int false_steps = 0;
      int placed = 0;
      for (int attempt = 0; attempt < series; ++attempt) {
        std::vector<double> times(runs);
        std::ranges::generate(times, [&] { return machine.time(machine.next_process()); });
        false_steps += find_steps(times, machine.floor, rules).empty() ? 0 : 1;
        for (double& time : std::span(times).subspan(runs / 2)) {
          time *= factor;
        }
        const std::vector<Step> steps = find_steps(times, machine.floor, rules);
        placed += steps.size() == 1 && steps[0].first == runs / 2 ? 1 : 0;
      }
      INFO(runs << " runs, a floor of " << machine.floor.deviation << ", a step of " << factor);
      CHECK(false_steps <= series / 100);
      CHECK(placed >= series * 85 / 100);
    }
  }
}

} // namespace
} // namespace gbench::test
