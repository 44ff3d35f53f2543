#include "gbench/errors.hpp"
#include "measure/engine.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"
#include "sweep/sweep.hpp"

namespace gbench::test {
namespace {

constexpr std::uint64_t cache_bytes = 50'000'000;
constexpr double peak_rate = 3e12;

/// Every launch takes the same time.
struct SteadyClock : Stopwatch {
  double launch_seconds = 1e-3;
  double seconds = 0;

  Reading time(const std::function<void()>& work, bool /*gated*/) override {
    const double start = seconds;
    work();
    return {seconds - start, seconds - start};
  }
  double time_on_host(const std::function<void()>& work, bool /*wait*/) override {
    return time(work, false).host_seconds;
  }
  double clock_share() override { return 1; }
  void evict_caches() override {}
  double step() override { return 1e-9; }
  double now() override { return seconds; }
};

/// Its result is that of the latest launch.
struct LatestResult : Verifier {
  bool is_right = false;

  void prepare(const Preparation& /*preparation*/) override { is_right = false; }
  Mismatch check_results(std::int64_t /*launches*/) override {
    return is_right ? Mismatch() : "a wrong result";
  }
  Mismatch check_inputs() override { return std::nullopt; }
};

struct ScriptedCase {
  std::function<bool(int launch)> is_right = [](int) { return true; };
  std::uint64_t bytes = 1000;
  std::optional<std::uint64_t> credited_bytes{};
  double seconds = 1e-3;
  std::string cache = "warm";
  double peak = peak_rate;
  DeviceKind kind = DeviceKind::gpu;

  /// Why the row is wrong, or nothing.
  [[nodiscard]] std::string verdict() const {
    const DeviceInfo device{.backend = "",
                            .kind = kind,
                            .name = "",
                            .architecture = "",
                            .last_level_cache_bytes = cache_bytes,
                            .peak_bytes_per_second = peak};
    // NOLINTBEGIN(misc-const-correctness): clang-tidy 19 misses that the calls change these.
    Point point = Sweep(measuring_parameters(), {{"cache", {cache}}}).point(0);
    choose_measuring_options(point, {}, device);
    SteadyClock clock;
    const auto result = std::make_shared<LatestResult>();
    int launches = 0;
    const Case work{.launch =
                        [&] {
                          clock.seconds += seconds;
                          result->is_right = is_right(++launches);
                        },
                    .verifier = result,
                    .bytes = bytes,
                    .credited_bytes = credited_bytes,
                    .footprint = std::max(bytes, credited_bytes.value_or(0))};
    Verification verification(work, device, clock, true);
    // NOLINTEND(misc-const-correctness)
    try {
      measure(work, sampling_of(point), clock, verification);
      verification.run_trials(true);
    } catch (const WrongResult& wrong) {
      return wrong.what();
    }
    return "";
  }
};

TEST_CASE("a fault in every n-th launch is found, whichever launches it falls on",
          "[verification]") {
  // The sizes lie within the cache, near it, and far beyond it.
  for (const auto& [bytes, longest_period] : {std::pair{std::uint64_t{1000}, 32},
                                              {2 * cache_bytes, 32},
                                              {20 * cache_bytes, 5},
                                              {40 * cache_bytes, 5}}) {
    for (const char* cache : {"warm", "cold"}) {
      CHECK(ScriptedCase{.bytes = bytes, .cache = cache}.verdict().empty());
      for (int period = 2; period <= std::max(longest_period, 10); ++period) {
        for (int phase = 0; phase < period && (period <= longest_period || period == 10); ++phase) {
          INFO(bytes << " bytes, " << cache << ", launch " << phase << " of " << period);
          const auto is_right = [=](int launch) { return launch % period != phase; };
          CHECK_CONTAINS(
              (ScriptedCase{.is_right = is_right, .bytes = bytes, .cache = cache}.verdict()),
              "a wrong result");
        }
      }
    }
  }
}

TEST_CASE("a wrong row names the launch, and what it was for", "[verification]") {
  const auto failing = [](int wrong) {
    return ScriptedCase{.is_right = [=](int launch) { return launch != wrong; }}.verdict();
  };
  CHECK(failing(1) == "launch 1 (dry run 1): a wrong result");
  CHECK(failing(5) == "launch 5 (sample 2): a wrong result");
  CHECK(failing(25) == "launches 24 to 25 (batch 1): a wrong result");
}

/// A right case ends with `batches` untimed batches of `length` launches each.
void check_last_batches_show_faults(DeviceKind kind, double launch_seconds, int batches,
                                    int length) {
  int last = 0;
  const auto failing = [&](int wrong) {
    const auto is_right = [&](int launch) {
      last = launch;
      return launch != wrong;
    };
    return ScriptedCase{.is_right = is_right, .seconds = launch_seconds, .kind = kind}.verdict();
  };
  REQUIRE(failing(0).empty());
  const int launches = last;
  for (int end = launches - ((batches - 1) * length); end <= launches; end += length) {
    CHECK(failing(end) == fmt::format("launches {} to {} (untimed, back to back): a wrong result",
                                      end - length + 1, end));
  }
}

TEST_CASE("on a CPU, each of five pairs of launches can show a fault back to back",
          "[verification]") {
  check_last_batches_show_faults(DeviceKind::cpu, 1e-3, 5, 2);
}

TEST_CASE("on a CPU, each of three whole batches can show a fault at its end", "[verification]") {
  check_last_batches_show_faults(DeviceKind::cpu, 1.01e-4, 3, 20);
}

TEST_CASE("behind a GPU's gate, up to eight launches in a row can show a fault", "[verification]") {
  check_last_batches_show_faults(DeviceKind::gpu, 1.01e-4, 1, 8);
  check_last_batches_show_faults(DeviceKind::gpu, 4.1e-4, 1, 5);
}

TEST_CASE("compulsory bytes far beyond the cache cannot outrun the memory's peak",
          "[verification]") {
  constexpr std::uint64_t large = 60 * cache_bytes;
  constexpr double at_peak = large / peak_rate;
  CHECK(ScriptedCase{.bytes = large, .seconds = at_peak}.verdict().empty());
  CHECK_CONTAINS((ScriptedCase{.bytes = large, .seconds = 0.9 * at_peak}.verdict()),
                 "that is 3333 GB/s, and the memory's peak is 3000 GB/s");
  CHECK(ScriptedCase{.bytes = large, .seconds = 1e-6, .peak = 0}.verdict().empty());
  CHECK(ScriptedCase{.bytes = 2 * cache_bytes, .seconds = 1e-6}.verdict().empty());
  CHECK(ScriptedCase{.bytes = 0, .credited_bytes = large, .seconds = 1e-6}.verdict().empty());
  CHECK(ScriptedCase{.bytes = large, .credited_bytes = 2 * large, .seconds = at_peak}
            .verdict()
            .empty());
}

TEST_CASE("--seed decides the values and the places of every check", "[verification]") {
  Sandbox sandbox;
  const std::string statement = "a[i] = apply_at<op>(a, b, c, i);";
  const std::string planted =
      sandbox.plant("stream/cpu_original.cpp", statement, "if (b[i] > 0) " + statement);
  const auto reason = [&](const std::string& options) {
    return cells(sandbox.run(cpu_copy + "--array-size 5000 " + options + planted).rows(), "reason");
  };
  CHECK_CONTAINS(reason("--seed 7"), "launch 3 (sample 1): ");
  CHECK(reason("--seed 7 --threads 1") == reason("--seed 7 --threads 2"));
  CHECK(reason("--seed 7") != reason("--seed 8"));
}

} // namespace
} // namespace gbench::test
