#include "run/workers/worker.hpp"

#include "base/console.hpp"
#include "base/signals.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "measure/stopwatch.hpp"
#include "run/workers/server.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>

namespace gbench {
namespace {

/// A compiler is stopped, and its folder removed, within this time.
constexpr double seconds_after_signal = 0.5;

std::atomic<int> serving_threads{0};

/// A kernel in gbench's own process must not make it end as if all had gone well.
void fail_if_kernel_exits() {
  if (serving_threads > 0) {
    console::error("the kernel called exit, or its runtime did; the rows so far are saved");
    std::_Exit(exit_code::failure);
  }
}

/// Sets the stack size of the threads that are started from now on, and returns the earlier one.
std::size_t set_thread_stack(std::size_t bytes) {
  pthread_attr_t attributes{};
  pthread_getattr_default_np(&attributes);
  std::size_t earlier = 0;
  pthread_attr_getstacksize(&attributes, &earlier);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  return earlier;
}

/// After `ld.so OPTIONS gbench`, the running binary is the loader, which needs those words again.
Names worker_command(const std::string& name) {
  Names words = split(read_file("/proc/self/cmdline"), '\0');
  words.erase(getauxval(AT_BASE) == 0 ? std::ranges::find(words, name) : words.begin(),
              words.end());
  words.insert(words.end(), {name, worker_argument});
  return words;
}

std::string cause_of(const ChildProcess::Ending& ending, const std::string& suspect) {
  if (ending.signal == 0) {
    return fmt::format("{} ended its worker: it called exit({}), or its runtime did", suspect,
                       ending.exit_code);
  }
  if (ending.signal == SIGKILL) {
    return "the worker was killed by SIGKILL, as happens when the system runs out of memory";
  }
  const bool is_fault =
      std::ranges::count(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS},
                         ending.signal) > 0;
  return fmt::format("{}: {}",
                     is_fault ? suspect + " crashed" : "the worker was killed by a signal",
                     strsignal(ending.signal));
}

} // namespace

Worker::Worker(const std::string& name, std::pair<Channel, Channel> ends)
    : channel_(std::move(ends.first)) {
  // This is the running binary, even if its file has been replaced since. Under valgrind, only
  // opening the link leads to gbench.
  const Descriptor binary(open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
  process_.emplace(fmt::format("/proc/self/fd/{}", binary.number()), worker_command(name),
                   ends.second);
}

Worker::Worker(const std::function<void(const Channel&)>& serve, std::pair<Channel, Channel> ends)
    : channel_(std::move(ends.first)) {
  [[maybe_unused]] static const int registered = std::atexit(fail_if_kernel_exits);
  console::divert_stdout();
  ++serving_threads;
  // A kernel must have as much stack as in a worker process. Under `ulimit -s unlimited` a thread
  // would get only 2 MiB.
  constexpr rlim_t largest_stack = rlim_t{1} << 30U;
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  const std::size_t usual = set_thread_stack(std::min(stack.rlim_cur, largest_stack));
  thread_ = std::thread([serve, channel = std::move(ends.second)] {
    serve(channel);
    --serving_threads;
  });
  set_thread_stack(usual);
}

Worker::~Worker() {
  dismiss();
  if (process_) {
    std::ignore = end();
  } else if (owes_reply_) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

bool Worker::end() {
  dismiss();
  const double allowed = owes_reply_ || interrupted() ? seconds_after_signal : seconds_to_exit;
  return !process_ || process_->stop(dismissed_at_ + allowed - host_seconds()).signal != SIGKILL ||
         is_lost_ || owes_reply_;
}

bool Worker::has_abandoned_thread() {
  return serving_threads > 0;
}

void Worker::dismiss() {
  if (std::exchange(is_dismissed_, true)) {
    return;
  }
  dismissed_at_ = host_seconds();
  channel_.finish_sending();
  if (process_ && owes_reply_) {
    process_->interrupt();
  }
}

double Worker::heartbeat_for(double time_limit) {
  return std::min(time_limit / 4, 1.0);
}

void Worker::send(const Order& order, double time_limit, const std::string& suspect) {
  suspect_ = suspect;
  time_limit_ = time_limit;
  seconds_without_reply_ = 0;
  owes_reply_ = true;
  // If the worker has died, `receive` finds out how.
  std::ignore = channel_.send(encode(order));
}

Reply Worker::receive() {
  return receive_any({this}).second;
}

std::pair<std::size_t, Reply> Worker::receive_any(const std::vector<Worker*>& workers) {
  std::vector<const Channel*> channels;
  double round = 1;
  for (const Worker* worker : workers) {
    channels.push_back(&worker->channel_);
    round = std::min(round, heartbeat_for(worker->time_limit_));
  }
  for (;;) {
    for (std::size_t place = 0; place < workers.size(); ++place) {
      if (std::optional<Reply> reply = workers[place]->take_reply()) {
        return {place, std::move(*reply)};
      }
    }
    throw_if_interrupted();
    const double start = host_seconds();
    wait_for_any(channels, round);
    // No wait counts for more than a round, so a job that was suspended has not hung.
    for (Worker* worker : workers) {
      worker->seconds_without_reply_ += std::min(host_seconds() - start, round);
    }
  }
}

std::vector<Reply> Worker::receive_all(std::vector<Worker*> workers) {
  const std::vector<Worker*> all = workers;
  std::vector<Reply> replies(all.size());
  while (!workers.empty()) {
    auto [place, reply] = receive_any(workers);
    Worker* const worker = workers[place];
    replies[static_cast<std::size_t>(std::ranges::find(all, worker) - all.begin())] =
        std::move(reply);
    std::erase(workers, worker);
  }
  return replies;
}

std::optional<Reply> Worker::take_reply() {
  // A process that a kernel has forked keeps the channel open after the worker's death.
  const bool has_ended = process_ && process_->has_ended();
  while (channel_.is_readable()) {
    const std::optional<std::string> bytes = channel_.receive();
    if (!bytes) {
      return report_death();
    }
    Reply reply = decode_reply(*bytes);
    seconds_without_reply_ = 0;
    if (!std::holds_alternative<reply::Alive>(reply)) {
      const auto* failure = std::get_if<reply::Failure>(&reply);
      is_lost_ = failure != nullptr && failure->ends_worker;
      owes_reply_ = std::holds_alternative<reply::AtBarrier>(reply) ||
                    std::holds_alternative<reply::Text>(reply) ||
                    std::holds_alternative<reply::Interval>(reply);
      return reply;
    }
  }
  if (has_ended) {
    return report_death();
  }
  // The last heartbeat may have come up to one interval before the launch that hangs.
  if (seconds_without_reply_ >= time_limit_ + heartbeat_for(time_limit_)) {
    return report_hang();
  }
  return std::nullopt;
}

reply::Failure Worker::report_death() {
  is_lost_ = true;
  owes_reply_ = false;
  throw_if_interrupted();
  const ChildProcess::Ending ending =
      process_ ? process_->stop(seconds_to_exit) : ChildProcess::Ending{};
  // A terminal or a batch system signals all processes of a job, and gbench may be the last.
  if (ending.signal == SIGINT || ending.signal == SIGTERM || ending.signal == SIGHUP) {
    wait_for_any({}, seconds_after_signal);
  }
  throw_if_interrupted();
  return {cause_of(ending, suspect_), true};
}

reply::Failure Worker::report_hang() {
  is_lost_ = true;
  if (process_) {
    process_->stop(0);
  }
  return {fmt::format("{} has not returned after {:.3g} s; if it needs longer, raise "
                      "--hang-timeout",
                      suspect_, time_limit_),
          true};
}

} // namespace gbench
