#include "backends/cpu/team.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <charconv>

namespace gbench {
namespace {

bool user_places_threads() {
  return std::ranges::any_of(
      std::array{"OMP_PLACES", "OMP_PROC_BIND", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"},
      [](const char* name) { return !environment(name).empty(); });
}

} // namespace

Team::Team(int threads) : threads_(threads), process_affinity_(topology().affinity()) {}

void Team::adopt(const SharedLibrary& library) {
  entry_ = library.symbol<Entry>("gbench_run_on_team");
  library_ = library;
  const bool pin = !user_places_threads();
  const int started = run([&](int thread) {
    if (pin) {
      topology().pin(thread, threads_);
    }
  });
  if (started != threads_) {
    throw PointFailure("OpenMP started {} of {} threads; check OMP_THREAD_LIMIT and the compiler",
                       started, threads_);
  }
  if (!pin) {
    // A runtime places the main thread only once, and release_main_thread undoes that.
    static Topology::Affinity placed_by_runtime = process_affinity_;
    if (topology().affinity() != process_affinity_) {
      placed_by_runtime = topology().affinity();
    }
    topology().set_affinity(placed_by_runtime);
  }
}

int Team::run(std::function<void(int)> task) const {
  const auto call = [](void* context, int thread) {
    (*static_cast<std::function<void(int)>*>(context))(thread);
  };
  return entry_(threads_, call, &task);
}

int default_thread_count() {
  const std::string variable = environment("OMP_NUM_THREADS");
  // The variable may list a count for each level of nesting.
  const std::string outermost(trim(split(variable, ',').front()));
  if (outermost.empty()) {
    return topology().cores();
  }
  int threads = 0;
  const char* end = outermost.data() + outermost.size();
  if (std::from_chars(outermost.data(), end, threads).ptr != end || threads < 1 ||
      threads > options::threads.maximum) {
    throw InvalidPoint(
        "OMP_NUM_THREADS={}: not a count from 1 to {}; correct it, or pass --threads", variable,
        options::threads.maximum);
  }
  return threads;
}

} // namespace gbench
