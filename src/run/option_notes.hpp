#pragma once

#include "run/request.hpp"

#include <map>

namespace gbench {

/// Gathers what a sweep's points say about their options, so that each thing is said once.
class OptionNotes {
public:
  explicit OptionNotes(const Request& request) : request_(request) {}

  void add(const Benchmark& benchmark, const CheckedPoint& checked);
  /// Prints the plans' notes, and names each typed option that acts at no point.
  void print() const;

private:
  const Request& request_;
  Names notes_;
  /// For each typed option's name, this says why it is idle, or nothing once it has acted at a
  /// point.
  std::map<std::string, std::optional<std::string>> reasons_;
  std::uint64_t points_ = 0;
};

} // namespace gbench
