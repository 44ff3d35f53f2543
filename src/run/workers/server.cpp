#include "run/workers/server.hpp"

#include "backends/cuda/nvml.hpp"
#include "backends/gpu/gpu_conditions.hpp"
#include "base/child_process.hpp"
#include "base/console.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "run/job.hpp"
#include "run/workers/case_measurement.hpp"
#include "run/workers/conditions.hpp"

#include <algorithm>
#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>

namespace gbench {
namespace {

/// A point that is set up. Its members are destroyed from the last to the first.
struct OpenPoint {
  const Benchmark& benchmark;
  DeviceInfo info;
  Plan plan;
  Images images;
  std::unique_ptr<OpenDevice> device{};
  std::vector<Case> cases{};
};

/// The system gives out memory that it lacks, and kills the process that then uses it.
void check_host_memory(std::uint64_t needed, std::uint64_t free) {
  if (needed > free) {
    throw PointFailure("out of memory: it needs {}, and only {} is still free",
                       human_bytes(static_cast<double>(needed)),
                       human_bytes(static_cast<double>(free)));
  }
}

class Server {
public:
  Server(const Channel& channel, const KnownBenchmarks& benchmarks, Machine& machine)
      : channel_(channel), benchmarks_(benchmarks), machine_(machine) {}

  void run() {
    try {
      for (;;) {
        send(answer(receive()));
      }
    } catch (const Interrupted&) {
      return; // the parent has finished, or will report the signal
    }
  }

private:
  [[nodiscard]] Order receive() const {
    const std::optional<std::string> bytes = channel_.receive();
    if (!bytes) {
      throw Interrupted();
    }
    return decode_order(*bytes);
  }

  void send(const Reply& reply) {
    if (!channel_.send(encode(reply))) {
      throw Interrupted();
    }
    last_reply_ = host_seconds();
  }

  Reply answer(const Order& order) {
    try {
      return std::visit([this](const auto& one) { return Reply{this->carry_out(one)}; }, order);
    } catch (const Interrupted&) {
      throw;
    } catch (const std::bad_alloc&) {
      return reply::Failure{"out of host memory"};
    } catch (const UsageError& error) {
      return reply::Failure{.reason = error.what(), .is_usage_error = true};
    } catch (const std::exception& error) {
      return reply::Failure{error.what(), point_ && point_->device && point_->device->is_lost()};
    }
  }

  const Benchmark& benchmark_for(const order::SetUp& order) {
    if (const std::string& file = order.benchmark_file; !file.empty()) {
      return made_.contains(file) ? made_.at(file) : made_[file] = benchmarks_.from_file(file);
    }
    const auto found = std::ranges::find(benchmarks_.listed, order.benchmark, &Benchmark::path);
    if (found == benchmarks_.listed.end()) {
      throw PointFailure("the worker has no benchmark `{}`", order.benchmark);
    }
    return *found;
  }

  reply::Devices carry_out(const order::ListDevices& order) {
    return {machine_.backend(order.backend).devices()};
  }

  reply::Opened carry_out(const order::Open& order) {
    prepare_gpu_warnings(order.backend);
    return {machine_.backend(order.backend).free_memory(order.id)};
  }

  static reply::ListedGpus carry_out(const order::ListGpus& /*order*/) {
    return {cuda::list_gpus()};
  }

  static GpuHealth carry_out(const order::ReadHealth& order) {
    return cuda::read_health(order.device);
  }

  Compiled carry_out(const order::Compile& order) {
    // A signal then ends the compiler too, and its folder is removed.
    defer_signals();
    const Point point = point_of(order.point, compiler_parameters());
    return compile(order.source, machine_.backend(order.backend).compiler(order.program, point),
                   order.program.user_file);
  }

  reply::Ready carry_out(const order::SetUp& order) {
    console::set_quiet(order.quiet);
    files_read_once().insert(order.files.begin(), order.files.end());
    const Benchmark& benchmark = benchmark_for(order);
    const Parameters parameters = parameters_of(benchmark);
    Plan plan{point_of(order.point, parameters), order.memory_bytes};
    for (const auto& [name, point, metric] : order.cases) {
      plan.cases.push_back({name, point_of(point, parameters), metric});
    }
    Backend& backend = machine_.backend(order.device.backend);
    if (order.device.kind == DeviceKind::cpu) {
      check_host_memory(plan.memory_bytes, backend.free_memory(order.device.id));
    }
    point_ = std::make_unique<OpenPoint>(
        OpenPoint{benchmark, order.device, std::move(plan), order.images});
    point_->device = backend.open(point_->plan.point, point_->images);
    point_->cases = benchmark.prepare(point_->plan, *point_->device);
    point_->device->settle();
    reply::Ready ready;
    std::ranges::transform(point_->cases, std::back_inserter(ready.waiting_seconds),
                           &Case::waiting_seconds);
    return ready;
  }

  reply::Measured carry_out(const order::Measure& order) {
    const auto note_progress = [&] {
      if (host_seconds() - last_reply_ > order.heartbeat_seconds) {
        send(reply::Alive{});
      }
    };
    const auto wait_at_barrier = [&](const std::function<void()>& meanwhile) {
      send(reply::AtBarrier{});
      while (meanwhile && !channel_.is_readable()) {
        meanwhile();
      }
      std::ignore = receive();
    };
    const PlannedCase& planned = point_->plan.cases.at(order.position);
    const auto present_warnings = [&] {
      return conditions_.warnings_for(point_->info, planned.point, *point_->device,
                                      order.own_contexts);
    };
    // Another process may come or go while the case runs.
    Warnings warnings = present_warnings();
    const auto report_interval = [&](const Row& row) {
      send(
          reply::Interval{{row.cells(), row.samples, std::exchange(warnings, present_warnings())}});
    };
    auto [row, own_warnings] =
        measure_case(point_->benchmark, planned, point_->cases.at(order.position), point_->info,
                     *point_->device, order, {note_progress, wait_at_barrier, report_interval});
    for (const Warning& warning : present_warnings()) {
      if (std::ranges::count(warnings, warning) == 0) {
        warnings.push_back(warning);
      }
    }
    warnings.insert(warnings.end(), own_warnings.begin(), own_warnings.end());
    return {row.cells(), std::move(row.samples), std::move(warnings)};
  }

  /// This order was meant for a barrier, but the case has failed in the meantime.
  Reply carry_out(const order::Proceed& /*order*/) { return answer(receive()); }

  reply::Done carry_out(const order::Save& order) {
    point_->cases.at(order.position).save([&](std::string_view text) {
      send(reply::Text{std::string(text)});
    });
    return {};
  }

  reply::Done carry_out(const order::Release& /*order*/) {
    point_.reset();
    return {};
  }

  const Channel& channel_;
  const KnownBenchmarks& benchmarks_;
  Machine& machine_;
  /// These benchmarks last from point to point, and so does what they keep in memory.
  std::map<std::string, Benchmark> made_;
  std::unique_ptr<OpenPoint> point_;
  Conditions conditions_;
  double last_reply_ = 0;
};

} // namespace

void serve(const Channel& channel, const KnownBenchmarks& benchmarks, Machine& machine) {
  Server(channel, benchmarks, machine).run();
}

int run_as_worker(const Names& command_line, const KnownBenchmarks& benchmarks, Machine& machine) {
  // If the parent has already ended, the first reply fails, before any kernel is loaded.
  die_with_parent();
  // ps would otherwise show the number of a descriptor.
  prctl(PR_SET_NAME, fs::path(command_line.front()).filename().c_str());
  // A sweep may crash at every point, each time with gigabytes of data. Unlike 0, a limit of 1 also
  // stops a dump into a pipe.
  const rlimit no_core_dump{1, 1};
  setrlimit(RLIMIT_CORE, &no_core_dump);
  // A closed stderr must not cost a row.
  (void)std::signal(SIGPIPE, SIG_IGN);
  console::divert_stdout();
  serve(Channel(std::stoi(command_line.back())), benchmarks, machine);
  return exit_code::success;
}

} // namespace gbench
