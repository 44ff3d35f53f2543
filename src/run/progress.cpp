#include "run/progress.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "measure/stopwatch.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gbench {
namespace {

std::string time_left(double elapsed, double fraction) {
  if (fraction == 0) {
    return "-:--";
  }
  const auto seconds = std::llround(elapsed * (1 - fraction) / fraction);
  if (seconds >= 3600) {
    return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  }
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

} // namespace

Progress::Progress(std::uint64_t steps)
    : steps_(steps), start_(host_seconds()), visible_(console::shows_progress()) {}

Progress::~Progress() {
  console::clear_progress();
}

void Progress::show(double part, const std::string& activity) const {
  constexpr int bar_width = 20;
  if (visible_) {
    const double fraction = (static_cast<double>(done_) + part) / static_cast<double>(steps_);
    const double measured =
        (static_cast<double>(done_ - skipped_) + part) / static_cast<double>(steps_ - skipped_);
    const std::string bar(static_cast<std::size_t>(fraction * bar_width), '#');
    console::show_progress(fmt::format("[{:-<{}}] {}/{}, {} left  {}", bar, bar_width, done_ + 1,
                                       steps_, time_left(host_seconds() - start_, measured),
                                       printable(activity)));
  }
}

} // namespace gbench
