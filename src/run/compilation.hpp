#pragma once

#include "run/job.hpp"
#include "run/workers/workers.hpp"

#include <set>

namespace gbench {

/// Returns how many compilers run at once.
std::size_t most_compilers();

/// Fills the kernel cache, with a worker process for each core. A compiler that crashes or prints
/// therefore does no harm either.
class Compilation {
public:
  explicit Compilation(const Workers& workers) : workers_(workers) {}
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation();

  /// Starts on those of the point's programs that the cache lacks. Waits while all cores are busy.
  void start(const Benchmark& benchmark, const CheckedPoint& checked);
  /// Does the same as `start`, but returns false if it would have to wait.
  bool start_without_waiting(const Benchmark& benchmark, const CheckedPoint& checked);
  /// Waits for all that was started, and ends the workers.
  void finish();
  /// Gives up all that is not finished.
  void cancel();
  /// Whether each of the point's programs, which were started, has compiled or failed.
  bool is_ready(const Benchmark& benchmark, const CheckedPoint& checked);
  /// Waits until one more program is finished, if any is being compiled.
  void wait_for_one();

  /// Compiles what is still missing. For a CPU's point it returns only when no compiler runs any
  /// more. Throws PointFailure if one of the point's programs does not compile.
  Images images_of(const Benchmark& benchmark, const CheckedPoint& checked);

private:
  /// A program in the cache, or why it is not there. Both are empty while it compiles.
  struct Entry {
    fs::path file;
    std::string failure;
  };
  struct Running {
    std::unique_ptr<Worker> worker;
    std::string cache_name;
    std::string compiler;
    Program program;
  };

  const Entry& start(const CheckedPoint& checked, const Program& program);
  /// Returns whether there is nothing to wait for.
  bool try_to_start(const CheckedPoint& checked, const Program& program);
  std::unique_ptr<Worker> take_worker();

  const Workers& workers_;
  /// Spares a sweep from assembling and hashing the same source at every point.
  std::map<std::string, std::string> cache_name_of_settings_;
  std::map<std::string, Entry> entries_;
  std::vector<Running> running_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

} // namespace gbench
