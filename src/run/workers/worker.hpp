#pragma once

// The parent's side of the channel.

#include "base/child_process.hpp"
#include "run/workers/messages.hpp"

#include <thread>

namespace gbench {

class Worker {
public:
  /// Starts this binary again, under `name`. Throws PointFailure.
  explicit Worker(const std::string& name) : Worker(name, Channel::make_pair()) {}
  /// Runs `serve` on a thread of this process, as --profile needs. Such a worker cannot be
  /// replaced.
  explicit Worker(const std::function<void(const Channel&)>& serve)
      : Worker(serve, Channel::make_pair()) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  /// Waits for the worker's end, and kills it if it is still at work.
  ~Worker();

  /// Whether a thread was left behind in a kernel. The process must then end without cleaning up.
  static bool has_abandoned_thread();

  /// The worker has hung if it then says nothing for `time_limit` seconds, which may be infinite.
  /// The message of a crash or a hang blames `suspect`.
  void send(const Order& order, double time_limit, const std::string& suspect = "the kernel");
  /// Waits for the next reply. A worker that dies or hangs gives a reply::Failure. Throws
  /// Interrupted.
  Reply receive();
  /// Waits for the first of several workers to reply. Also returns its place in the list.
  static std::pair<std::size_t, Reply> receive_any(const std::vector<Worker*>& workers);
  /// Waits for one reply from each worker. Their time limits all run at the same time.
  static std::vector<Reply> receive_all(std::vector<Worker*> workers);

  /// Whether `receive` would most likely return at once.
  [[nodiscard]] bool has_replied() const { return channel_.is_readable(); }
  /// Whether the worker can take another order. It must not owe a reply.
  [[nodiscard]] bool is_usable() const { return !is_lost_ && !channel_.is_readable(); }
  /// Tells the worker to end without waiting for it, so that several end at the same time.
  void dismiss();
  /// Waits for its end. Returns false if it was idle, and yet had to be killed.
  bool end();

  /// An idle worker gets this long to end. Freeing a GPU's context can take a second or two.
  static inline double seconds_to_exit = 10;

  /// Returns how often a worker with that time limit should send reply::Alive.
  static double heartbeat_for(double time_limit);

private:
  Worker(const std::string& name, std::pair<Channel, Channel> ends);
  Worker(const std::function<void(const Channel&)>& serve, std::pair<Channel, Channel> ends);

  std::optional<Reply> take_reply();
  reply::Failure report_death();
  reply::Failure report_hang();

  Channel channel_;
  std::optional<ChildProcess> process_;
  std::thread thread_;
  std::string suspect_;
  double time_limit_ = 0;
  double seconds_without_reply_ = 0;
  bool owes_reply_ = false;
  bool is_lost_ = false;
  bool is_dismissed_ = false;
  double dismissed_at_ = 0;
};

} // namespace gbench
