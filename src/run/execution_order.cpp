#include "run/execution_order.hpp"

#include "backends/compile/cache_folder.hpp"
#include "base/text.hpp"
#include "gbench/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace gbench {
namespace {

/// Unlike std::hash and std::shuffle, it gives the same with every standard library.
std::uint64_t stable_hash(const std::string& text) {
  return std::stoull(digest(text).substr(0, 16), nullptr, 16);
}

} // namespace

std::uint64_t problem_key(const Benchmark& benchmark, const Point& typed) {
  Names parts{split(benchmark.path, ' ').front(),
              benchmark.device == DeviceKind::gpu ? "gpu" : "cpu"};
  for (const PlannedCase& planned : benchmark.rows(typed)) {
    parts.push_back(planned.name);
  }
  for (const auto& [parameter, value] : typed) {
    if (parameter->role == Role::problem || parameter == &options::device) {
      parts.push_back(spell(*parameter, value));
    }
  }
  std::ranges::sort(parts);
  return stable_hash(join(parts, "\n"));
}

std::vector<std::size_t> execution_order(const std::vector<std::uint64_t>& problems,
                                         std::int64_t execution, std::uint64_t seed) {
  std::vector<std::uint64_t> ranks;
  ranks.reserve(problems.size());
  for (const std::uint64_t problem : problems) {
    ranks.push_back(stable_hash(fmt::format("{} {} {}", problem, execution, seed)));
  }
  const auto rank_at = [&](std::size_t position) { return ranks[position]; };
  std::vector<std::size_t> order(problems.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, rank_at);
  // Two variants run as AB, BA, BA, AB and so on, which cancels a steady drift.
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::ranges::upper_bound(first, order.end(), ranks[*first], {}, rank_at);
    std::rotate(first, first + (execution / 2 % (end - first)), end);
    if (execution % 2 == 1) {
      std::reverse(first, end);
    }
    first = end;
  }
  return order;
}

} // namespace gbench
