#include "own_kernel/launcher_probe.hpp"

#include "base/text.hpp"
#include "measure/stopwatch.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::own {
namespace {

/// This is far longer than a launcher takes to queue its work.
constexpr double delay_seconds = 5e-3;
/// Waiting for an idle GPU takes a few microseconds, and varies by less than this.
constexpr double least_overhang_seconds = 50e-6;

constexpr std::string_view stream_advice =
    "pass the stream to every launch, copy and library call, "
    "and make it wait for any other stream";

double seconds_for(const std::function<void()>& work) {
  const double start = host_seconds();
  work();
  return host_seconds() - start;
}

class LauncherProbe {
public:
  LauncherProbe(Workspace& workspace, Verifier* verifier)
      : workspace_(workspace), verifier_(verifier), device_(workspace.memory().device()),
        delay_(device_.load(delay_program(), "delay")) {}

  bool run() {
    check_alone();
    const bool waits = waits_for_stream();
    if (verifier_ != nullptr) {
      if (!waits) {
        check_order();
      }
      check_end();
    }
    if (waits) {
      workspace_.keep_idle_before_launches();
    }
    return waits;
  }

private:
  void prepare() {
    if (verifier_ != nullptr) {
      verifier_->prepare(
          {Preparation::Inputs::original, Preparation::Spoil::all_plausible, ++draw_});
    }
    workspace_.reset();
  }

  void prepare_idle_gpu() {
    device_.wait_for(Streams::all);
    prepare();
    device_.wait_for(Streams::all);
  }

  void hold_stream() {
    delay_(Shape{}, static_cast<u64>(delay_seconds * device_.wall_clock_rate()));
  }

  /// This tells a wrong result from a wrong stream. It also loads whatever the launcher needs.
  void check_alone() {
    prepare_idle_gpu();
    workspace_.launch();
    device_.wait_for(Streams::all);
    if (const Mismatch mismatch =
            verifier_ != nullptr ? verifier_->check_results(1) : std::nullopt) {
      throw WrongResult("the first launch: {}", *mismatch);
    }
  }

  /// One slow call may be chance.
  bool waits_for_stream() {
    for (int attempt = 0; attempt < 3; ++attempt) {
      prepare_idle_gpu();
      hold_stream();
      if (seconds_for([&] { workspace_.launch(); }) < delay_seconds / 2) {
        return false;
      }
    }
    return true;
  }

  /// Work that starts too early finds no inputs and is spoiled afterwards, and work that ends too
  /// late is not yet there.
  void check_order() {
    workspace_.hide_inputs(true);
    device_.wait_for(Streams::all);
    hold_stream();
    workspace_.hide_inputs(false);
    prepare();
    workspace_.launch();
    const Mismatch mismatch = verifier_->check_results(1);
    device_.wait_for(Streams::all);
    if (mismatch) {
      throw WrongResult("it is right on an idle GPU, but not after other work in its stream, so it "
                        "ignores that stream; {}",
                        stream_advice);
    }
  }

  void check_end() {
    const auto wait_for_all = [&] { device_.wait_for(Streams::all); };
    double overhang = HUGE_VAL;
    for (int attempt = 0; attempt < 5 && overhang > least_overhang_seconds; ++attempt) {
      prepare_idle_gpu();
      workspace_.launch();
      device_.wait_for(Streams::own);
      const double remaining = seconds_for(wait_for_all);
      overhang = std::min(overhang, remaining - seconds_for(wait_for_all));
    }
    if (overhang > least_overhang_seconds) {
      throw WrongResult("its work goes on for {} after its stream has finished; {}",
                        human_seconds(overhang), stream_advice);
    }
  }

  Workspace& workspace_;
  Verifier* verifier_;
  Device& device_;
  Kernel delay_;
  std::uint64_t draw_ = 0;
};

} // namespace

Program delay_program() {
  return {.file = "own/delay.cu", .trusted = true};
}

bool probe_launcher(Workspace& workspace, Verifier* verifier) {
  return LauncherProbe(workspace, verifier).run();
}

} // namespace gbench::own
