#include "benchmarks/launch/launch.hpp"
#include "benchmarks/launch/waiting.hpp"
#include "gbench/options.hpp"

#include <map>

namespace gbench::launch {
namespace {

const Flag kernel{{.name = "kernel",
                   .role = Role::measuring,
                   .help = "Time single launches and batches; on the CPU regions and barriers",
                   .when_unset = "true unless only --graph is given",
                   .letter = 'k'}};

const Flag graph{{.name = "graph",
                  .role = Role::measuring,
                  .help = "Time graphs of dependent kernels or tasks",
                  .when_unset = "true unless only --kernel is given",
                  .letter = 'g'}};

const Flag wall{{.name = "wall",
                 .role = Role::measuring,
                 .help = "Time by the host's clock: the enqueue alone, and with the wait (sync)",
                 .when_unset = "true unless only --event is given"}};

const Flag event{{.name = "event",
                  .role = Role::measuring,
                  .help = "Time between two events on the GPU",
                  .when_unset = "true unless only --wall is given"}};

const Real timer{{.name = "timer",
                  .role = Role::problem,
                  .unit = "µs",
                  .help = "Each kernel busy-waits this long; 0 for an empty kernel",
                  .fallback = "0",
                  .maximum = max_microseconds,
                  .letter = 't',
                  .placeholder = "MICROSECONDS"}};

const Integer nodes{{.name = "nodes",
                     .role = Role::problem,
                     .help = "Kernels or tasks in a graph. The time is per graph",
                     .when_unset = "100",
                     .minimum = 1,
                     .maximum = 1e5,
                     .letter = 'N'}};

const Integer batch{
    {.name = "batch",
     .role = Role::problem,
     .unit = "launches",
     .help = "Launches before one wait, or barriers in a region. The time is per launch",
     .when_unset = "100",
     .minimum = 1,
     .maximum = 1e6,
     .letter = 'b'}};

const Flag cold{{.name = "cold",
                 .role = Role::measuring,
                 .help = "Instead time one kernel as every other benchmark does: gated, with the "
                         "caches evicted, and in batches, like nvbench's kernel launch",
                 .fallback = "false"}};

const ExtraColumn p99{
    .name = "p99-time",
    .unit = Unit::microseconds,
    .value = [](const Point&, const Summary& time, const auto&) { return time.p99; }};

/// The rows' names on one kind of device.
struct RowNames {
  std::string single;
  std::string batch;
  std::string graph;
};

const RowNames gpu_names{"kernel", "kernel-batch", "graph"};
const RowNames cpu_names{"parallel-region", "barrier", "task-graph"};

/// If neither of two switches is given, both are on.
bool is_chosen(const Point& point, const Flag& own, const Flag& other) {
  return point.value_or(own, !point.value_or(other, false));
}

/// The list is never empty, so that a point that selects nothing still has a row to say so.
std::vector<PlannedCase> rows(const Point& point, DeviceKind kind) {
  const bool gpu = kind == DeviceKind::gpu;
  const RowNames& row_names = gpu ? gpu_names : cpu_names;
  Names names;
  if (is_chosen(point, kernel, graph)) {
    names = {row_names.single, row_names.batch};
  }
  if (is_chosen(point, graph, kernel)) {
    names.push_back(row_names.graph);
  }
  Names metrics;
  if (is_chosen(point, wall, event)) {
    metrics = gpu ? Names{"enqueue", "sync"} : Names{"sync"};
  }
  if (gpu && is_chosen(point, event, wall)) {
    metrics.emplace_back("event");
  }
  if (point[cold] || names.empty() || metrics.empty()) {
    return {{row_names.single, point, gpu ? "event" : "sync"}};
  }
  std::vector<PlannedCase> cases;
  for (const std::string& name : names) {
    for (const std::string& metric : metrics) {
      cases.push_back({name, point, metric});
    }
  }
  return cases;
}

/// Records both switches as they turned out.
void choose_either(Point& point, const Flag& first, const Flag& second, bool has_second = true) {
  const bool first_on = is_chosen(point, first, second);
  const bool second_on = has_second && is_chosen(point, second, first);
  if (!first_on && !second_on) {
    point.refuse(first, "that leaves nothing to measure");
  }
  point.set(first, first_on);
  if (has_second) {
    point.set(second, second_on);
  }
}

void choose_count(Point& point, const Integer& count, const Flag& rows_it_shapes) {
  if (point[rows_it_shapes]) {
    point.choose(count, 100);
  } else {
    point.refuse(count, "it shapes only the rows of --" + rows_it_shapes.name);
  }
}

Plan check(Point point, const DeviceInfo& device) {
  const bool gpu = device.kind == DeviceKind::gpu;
  if (point[cold]) {
    constexpr std::string_view reason = "--cold times one kernel by the device's timer";
    point.refuse(nodes, reason);
    point.refuse(batch, reason);
    for (const auto& [flag, implied] :
         {std::pair{&kernel, true}, {&graph, false}, {&wall, !gpu}, {&event, gpu}}) {
      if (point.value_or(*flag, implied) != implied) {
        point.refuse(*flag, reason);
      }
    }
  } else {
    choose_either(point, kernel, graph);
    choose_either(point, wall, event, gpu);
    choose_count(point, nodes, graph);
    choose_count(point, batch, kernel);
  }
  return {.point = point,
          .cases = rows(point, device.kind),
          .idle_options = {{&options::seed, "launch-latency has no input data"}}};
}

/// Returns how many kernels, barriers or tasks one sample of the row runs, one after another.
std::uint64_t length_of(const PlannedCase& row, const RowNames& row_names) {
  if (row.name == row_names.single) {
    return 1;
  }
  return row.point.count(row.name == row_names.batch ? batch : nodes);
}

std::string gpu_kernel_of(const PlannedCase& row) {
  return row.point[timer] > 0 ? "waiting" : "empty";
}

Waiting on_gpu(const PlannedCase& row, Device& device) {
  const std::uint64_t launches = length_of(row, gpu_names);
  Waiting waiting{.kernel = gpu_kernel_of(row), .expected_count = launches};
  if (row.name != gpu_names.single) {
    waiting.arrange = [&device, launches, as_graph = row.name == gpu_names.graph](
                          const std::function<void()>& launch) {
      const std::function<void()> all = [=] {
        for (std::uint64_t i = 0; i < launches; ++i) {
          launch();
        }
      };
      return as_graph ? device.record_graph(all) : all;
    };
  }
  return waiting;
}

Waiting on_cpu(const PlannedCase& row) {
  static const std::map<std::string, std::string> entries{{cpu_names.single, "parallel_region"},
                                                          {cpu_names.batch, "barriers"},
                                                          {cpu_names.graph, "task_graph"}};
  const std::uint64_t length = length_of(row, cpu_names);
  const auto threads = row.point.count(options::threads);
  return {.kernel = entries.at(row.name),
          .repeats = row.name == cpu_names.single ? std::nullopt : std::optional(length),
          .expected_count = row.name == cpu_names.graph ? length : length * threads};
}

std::vector<Program> programs(const Plan& plan, DeviceKind kind) {
  Names kernels;
  for (const PlannedCase& row : plan.cases) {
    kernels.push_back(kind == DeviceKind::gpu ? gpu_kernel_of(row) : on_cpu(row).kernel);
  }
  return waiting_programs(plan.point, kind, kernels);
}

Case make_case(const PlannedCase& row, Device& device) {
  static const std::map<std::string, Timer> timers{
      {"enqueue", Timer::enqueue}, {"sync", Timer::sync}, {"event", Timer::device}};
  const bool gpu = device.info().kind == DeviceKind::gpu;
  const RowNames& row_names = gpu ? gpu_names : cpu_names;
  Waiting waiting = gpu ? on_gpu(row, device) : on_cpu(row);
  waiting.microseconds = row.point[timer];
  Case work = make_waiting_case(row.point, device, waiting);
  const auto length = static_cast<std::int64_t>(length_of(row, row_names));
  work.timer = timers.at(row.metric);
  work.repeats = row.name == row_names.batch ? length : 1;
  work.waiting_seconds = row.point[timer] / 1e6 * static_cast<double>(length);
  if (work.timer != Timer::enqueue) {
    work.least_seconds =
        row.point[timer] / 1e6 * static_cast<double>(row.name == row_names.graph ? length : 1);
  }
  return work;
}

std::vector<Case> prepare(const Plan& plan, Device& device) {
  std::vector<Case> cases;
  cases.reserve(plan.cases.size());
  for (const PlannedCase& row : plan.cases) {
    cases.push_back(make_case(row, device));
  }
  return cases;
}

Benchmark declare(const std::string& backend, DeviceKind kind, const std::string& summary) {
  Parameters parameters{&kernel, &graph, &wall,           &event, &timer,
                        &nodes,  &batch, &options::iters, &cold};
  if (kind == DeviceKind::cpu) {
    std::erase(parameters, &event);
  }
  return {.path = "launch-latency " + backend,
          .summary = summary,
          .example = "-g -t 5 -i 500",
          .device = kind,
          .parameters = parameters,
          .nvbench_name = {"kernel_launch", &cold},
          .columns = {p99},
          .table_columns = {"median-time", "avg-time", "p99-time", "noise", "batch-time"},
          .time_unit = Unit::microseconds,
          .smoke_tests = {"--timer [0,3] --nodes 7 --batch 5", "--cold"},
          .sampling_defaults =
              [](const Point& point) {
                return SamplingDefaults{point[cold] ? Cache::cold : Cache::warm, !point[cold]};
              },
          .rows = [kind](const Point& point) { return rows(point, kind); },
          .check = check,
          .programs = [kind](const Plan& plan) { return programs(plan, kind); },
          .prepare = prepare};
}

} // namespace

Benchmark gpu_latency() {
  return declare("cuda-hip", DeviceKind::gpu,
                 "Single launches, batches and graphs, each by enqueue, sync and event time");
}

Benchmark cpu_latency() {
  return declare("openmp", DeviceKind::cpu, "A parallel region, a barrier, and a chain of tasks");
}

} // namespace gbench::launch
