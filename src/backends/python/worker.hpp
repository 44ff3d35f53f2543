#pragma once

#include "base/files.hpp"
#include "gbench/value.hpp"

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <sys/types.h>

namespace gbench::python {

/// The process that runs kernels/python/worker.py. It ends with this object, or with gbench.
class Worker {
public:
  /// Throws PointFailure.
  explicit Worker(const std::string& interpreter);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Throws PointFailure with the worker's error, or with how it died.
  nlohmann::json ask(const nlohmann::json& request, const std::vector<int>& descriptors = {});

  [[nodiscard]] bool is_alive() const { return process_ > 0; }
  /// What it has printed since the last call.
  std::string take_output();

private:
  /// Returns its wait status.
  int stop();
  [[noreturn]] void report_death();

  TemporaryFolder folder_;
  pid_t process_ = 0;
  std::unique_ptr<Descriptor> channel_;
  std::size_t output_taken_ = 0;
};

} // namespace gbench::python
