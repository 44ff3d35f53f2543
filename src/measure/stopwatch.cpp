#include "measure/stopwatch.hpp"

#include <chrono>
#include <thread>

namespace gbench {

double host_seconds() {
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double Stopwatch::now() {
  return host_seconds();
}

void Stopwatch::pause(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

} // namespace gbench
