#include "run/execution.hpp"

#include "base/console.hpp"
#include "gbench/errors.hpp"
#include "measure/sampling.hpp"
#include "results/sink.hpp"
#include "run/rows.hpp"
#include "run/sweep_files.hpp"

#include <algorithm>
#include <cmath>

namespace gbench {
namespace {

/// The limit allows for a slow kernel on a large problem, and for a framework that compiles in its
/// first launch.
double default_time_limit(const Plan& plan) {
  constexpr double slowest_bytes_per_second = 100e6;
  // A profiler replays its launch, and a debugger stops it.
  return plan.point.value_or(options::profile, false)
             ? HUGE_VAL
             : default_hang_seconds +
                   (static_cast<double>(plan.memory_bytes) / slowest_bytes_per_second);
}

order::SetUp set_up_order(const Assignment& point, Images images) {
  const Plan& plan = point.checked.plan;
  order::SetUp order{point.benchmark.path, point.benchmark.file,
                     point.checked.device, named(plan.point),
                     plan.memory_bytes,    {},
                     std::move(images),    {},
                     console::is_quiet()};
  for (const PlannedCase& planned : plan.cases) {
    order.cases.push_back({planned.name, named(planned.point), planned.metric});
  }
  for (const std::string& file : plan.input_files) {
    if (const auto read = files_read_once().find(file); read != files_read_once().end()) {
      order.files.insert(*read);
    }
  }
  return order;
}

/// An assignment, and how far it has come.
struct Member {
  const Assignment& point;
  /// Tells apart the members that share a device.
  int copy = 0;
  Images images{};
  /// This is null unless the point is set up in it.
  Worker* worker = nullptr;
  std::vector<double> waiting_seconds{};
  /// The point could not be compiled or set up, so all of its remaining cases fail.
  std::optional<std::string> failure{};
  /// The answer to its last order.
  Reply reply{};

  [[nodiscard]] const Plan& plan() const { return point.checked.plan; }
  [[nodiscard]] bool has_samples() const {
    const auto* measured = std::get_if<reply::Measured>(&reply);
    return !failure && measured != nullptr &&
           measured->cells.at(column::status) != Value{status::skipped};
  }
};

using Members = std::vector<Member*>;

class Execution {
public:
  Execution(const Executor& executor, const std::vector<Assignment>& points,
            const std::optional<Trial>& trial)
      : executor_(executor), trial_(trial) {
    std::map<std::pair<std::string, int>, int> copies;
    for (const Assignment& point : points) {
      const DeviceInfo& device = point.checked.device;
      Member& member = members_.emplace_back(Member{point, copies[{device.backend, device.id}]++});
      attempt(member, [&] {
        member.images = executor.compilation.images_of(point.benchmark, point.checked);
      });
    }
  }

  void run_case(std::size_t position) {
    Members present;
    for (Member& member : members_) {
      if (position < member.plan().cases.size()) {
        present.push_back(&member);
      }
    }
    set_up(present);
    measure(position, those(present, [](const Member& one) { return !one.failure; }));
    const bool ran_together =
        those(present, [](const Member& one) { return one.has_samples(); }).size() > 1;
    for (Member* member : present) {
      deliver(*member, position, ran_together);
    }
    if (is_process_spoiled_) {
      throw Error("with --profile kernels run in gbench's own process, so the sweep ends here; the "
                  "rows so far are saved");
    }
  }

  /// Another device's point may need the host's memory, and a GPU wipes what is freed meanwhile.
  void release() {
    Members members;
    std::vector<Worker*> workers;
    for (Member& member : members_) {
      if (member.worker != nullptr) {
        member.worker->send(order::Release{}, set_up_time_limit(member));
        members.push_back(&member);
        workers.push_back(member.worker);
      }
    }
    const std::vector<Reply> replies = Worker::receive_all(workers);
    for (std::size_t place = 0; place < members.size(); ++place) {
      if (const auto* failure = std::get_if<reply::Failure>(&replies[place])) {
        const auto& report = members[place]->point.release_failed;
        report ? report(failure->reason)
               : console::note("warning: after its point was measured, " + failure->reason);
      }
    }
  }

private:
  template <class Condition>
  static Members those(Members members, const Condition& condition) {
    std::erase_if(members, [&](const Member* member) { return !condition(*member); });
    return members;
  }

  static void attempt(Member& member, const std::function<void()>& step) {
    try {
      step();
    } catch (const PointFailure& error) {
      member.failure = error.what();
    }
  }

  [[nodiscard]] double set_up_time_limit(const Member& member) const {
    const bool is_gpu = member.point.checked.device.kind == DeviceKind::gpu;
    return is_gpu && executor_.gpu_set_up_seconds ? *executor_.gpu_set_up_seconds
                                                  : default_time_limit(member.plan());
  }

  void set_up(Members members) {
    const auto needs_worker = [](const Member& one) {
      return !one.failure && one.worker == nullptr;
    };
    for (Member* member : those(members, needs_worker)) {
      attempt(*member,
              [&] { executor_.workers.open_ahead(member->point.checked.device, member->copy); });
    }
    members = those(members, needs_worker);
    for (Member* member : members) {
      attempt(*member, [&] {
        member->worker = &executor_.workers.worker_of(member->point.checked.device, member->copy);
        const SetUpCode code = member->plan().set_up_code.value_or(SetUpCode{"the kernel"});
        // --hang-timeout is about launches, and may be far shorter than filling the arrays.
        member->worker->send(
            set_up_order(member->point, member->images),
            std::max(executor_.hang_seconds.value_or(0), set_up_time_limit(*member) + code.seconds),
            code.name);
        if (const std::optional<int> peer = member->plan().peer) {
          executor_.workers.note_peer(member->point.checked.device, member->copy, *peer);
        }
      });
    }
    members = those(members, [](const Member& one) { return !one.failure; });
    await_replies(members);
    for (Member* member : members) {
      if (const auto* failure = std::get_if<reply::Failure>(&member->reply)) {
        const std::optional<SetUpCode>& code = member->plan().set_up_code;
        member->failure = failure->reason + (failure->ends_worker && code ? code->advice : "");
      } else {
        member->waiting_seconds = std::get<reply::Ready>(member->reply).waiting_seconds;
      }
    }
  }

  /// Only the kernel's own waiting is known beforehand.
  [[nodiscard]] double time_limit_for(const Member& member, std::size_t position) const {
    // A batch of long launches has two, and verifying may take two more.
    constexpr double launches = 4;
    return std::max(executor_.hang_seconds.value_or(default_time_limit(member.plan())),
                    2 * sampling_of(member.plan().point).recovery_delay) +
           (launches * member.waiting_seconds.at(position));
  }

  void measure(std::size_t position, Members members) {
    for (Member* member : members) {
      const double time_limit = time_limit_for(*member, position);
      order::Measure order{.position = position,
                           .heartbeat_seconds = Worker::heartbeat_for(time_limit),
                           .keeps_samples = executor_.keeps_samples,
                           .together = members.size() > 1,
                           .own_contexts =
                               executor_.workers.contexts_on(member->point.checked.device)};
      if (trial_) {
        order.is_trial = true;
        order.timeout = trial_->timeout;
        order.give_up_above =
            trial_->give_up_above.empty() ? HUGE_VAL : trial_->give_up_above[position];
      }
      member->worker->send(order, time_limit);
    }
    const auto report_interval = [&, ran_together = members.size() > 1](const Member& member,
                                                                        reply::Measured interval) {
      Row row = row_of(member, position, std::move(interval));
      row.set(column::together, ran_together);
      member.point.finished(position, std::move(row));
    };
    // A member that has failed or finished holds up no barrier.
    while (!members.empty()) {
      await_replies(members, report_interval);
      members = those(members, [](const Member& one) {
        return std::holds_alternative<reply::AtBarrier>(one.reply);
      });
      for (Member* member : members) {
        member->worker->send(order::Proceed{}, time_limit_for(*member, position));
      }
    }
  }

  void
  await_replies(Members members,
                const std::function<void(const Member&, reply::Measured)>& report_interval = {}) {
    while (!members.empty()) {
      std::vector<Worker*> workers;
      std::ranges::transform(members, std::back_inserter(workers), &Member::worker);
      auto [place, reply] = Worker::receive_any(workers);
      if (auto* interval = std::get_if<reply::Interval>(&reply)) {
        report_interval(*members[place], std::move(interval->measured));
        // Otherwise a device with very short intervals would keep the others' replies from being
        // read.
        std::ranges::rotate(members, members.begin() + 1);
      } else {
        take_reply(*members[place], std::move(reply));
        members.erase(members.begin() + static_cast<std::ptrdiff_t>(place));
      }
    }
  }

  void take_reply(Member& member, Reply reply) {
    member.reply = std::move(reply);
    if (const auto* failure = std::get_if<reply::Failure>(&member.reply);
        failure != nullptr && failure->ends_worker) {
      member.worker = nullptr;
      member.point.worker_lost();
      is_process_spoiled_ = executor_.workers.uses_own_process();
    }
  }

  static Row described_row(const Member& member, std::size_t position) {
    return describe_case(member.point.benchmark, member.plan().cases[position],
                         member.point.checked.device);
  }

  static Row row_of(const Member& member, std::size_t position, reply::Measured measured) {
    Row row = described_row(member, position);
    for (const auto& [name, value] : measured.cells) {
      row.set(name, value);
    }
    row.samples = std::move(measured.samples);
    add_warnings(row, measured.warnings);
    return row;
  }

  void deliver(Member& member, std::size_t position, bool ran_together) {
    Row row;
    if (auto* measured = std::get_if<reply::Measured>(&member.reply);
        measured != nullptr && !member.failure) {
      row = row_of(member, position, std::move(*measured));
    } else {
      row = described_row(member, position);
      add_status(row, status::failed,
                 member.failure ? *member.failure : std::get<reply::Failure>(member.reply).reason);
    }
    const auto* failure = std::get_if<reply::Failure>(&member.reply);
    row.is_usage_error = failure != nullptr && failure->is_usage_error;
    if (const std::string& origin = member.plan().cases[position].origin;
        !origin.empty() && !member.failure && !row.is_ok()) {
      row.set(column::reason, origin + ": " + row.text(column::reason));
    }
    // A rate that was measured alone must not pass for one under load, whatever was planned.
    if (row.is_ok()) {
      row.set(column::together, ran_together);
    }
    // Saving comes first, since --resume takes a row to mean that its point is done.
    try {
      if (row.is_ok() && member.plan().saved_to != nullptr && !trial_) {
        save(member, position);
      }
    } catch (const FileError&) {
      // An earlier run's file would pass for this row's.
      if (const fs::path stale = saved_file(member.plan()); fs::is_regular_file(stale)) {
        std::error_code is_kept;
        fs::remove(stale, is_kept);
      }
      member.point.finished(position, std::move(row));
      throw;
    }
    member.point.finished(position, std::move(row));
  }

  void save(Member& member, std::size_t position) {
    const fs::path path = saved_file(member.plan());
    executor_.files.replace(path, [&](Sink& file) {
      member.worker->send(order::Save{position}, default_time_limit(member.plan()));
      await_replies({&member});
      while (std::holds_alternative<reply::Text>(member.reply)) {
        file.write(std::get<reply::Text>(member.reply).text);
        await_replies({&member});
      }
      if (const auto* failure = std::get_if<reply::Failure>(&member.reply)) {
        throw FileError("cannot write {}: {}", path.string(), failure->reason);
      }
    });
  }

  const Executor& executor_;
  const std::optional<Trial>& trial_;
  std::vector<Member> members_;
  bool is_process_spoiled_ = false;
};

} // namespace

void Executor::run(const std::vector<Assignment>& points, const std::vector<std::size_t>& positions,
                   const std::function<void(std::size_t)>& starting,
                   const std::optional<Trial>& trial) const {
  Execution execution(*this, points, trial);
  for (const std::size_t position : positions) {
    starting(position);
    execution.run_case(position);
  }
  execution.release();
}

} // namespace gbench
