#pragma once

#include "base/child_process.hpp"

#include <nlohmann/json_fwd.hpp>

namespace gbench::python {

/// The process that runs kernels/python/worker.py. It ends with this object, or with its parent.
class Interpreter {
public:
  /// Throws PointFailure.
  explicit Interpreter(const std::string& program) : Interpreter(program, Channel::make_pair()) {}

  /// Throws PointFailure with Python's error, or with how it died.
  nlohmann::json ask(const nlohmann::json& request, const std::vector<int>& descriptors = {});

  [[nodiscard]] bool is_alive() { return !process_.has_ended(); }

private:
  Interpreter(const std::string& program, std::pair<Channel, Channel> ends);

  Channel channel_;
  ChildProcess process_;
};

} // namespace gbench::python
