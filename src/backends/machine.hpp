#pragma once

#include "backends/backend.hpp"

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace gbench {

/// The back ends by name, each made on first use. Tests bring their own.
class Machine {
public:
  using Factory = std::function<std::unique_ptr<Backend>()>;

  /// openmp, cuda, hip, numpy, numba and jax. One that was not built throws NoDevice when it is
  /// asked for.
  Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() = default;

  void replace(const std::string& name, Factory factory);

  Backend& backend(const std::string& name);

  /// At least one, or throws NoDevice, naming the back end and the reason.
  const std::vector<DeviceInfo>& devices(const std::string& backend_name);

  /// With its free memory as it was at the first call. Throws NoDevice, listing the ids.
  const DeviceInfo& device(const std::string& backend_name, int id);

  /// The first GPU back end that has a device. Throws NoDevice with each one's reason.
  std::string present_gpu_backend();

private:
  std::map<std::string, Factory> factories_;
  std::map<std::string, std::unique_ptr<Backend>> backends_;
  std::map<std::pair<std::string, int>, DeviceInfo> devices_;
  std::string gpu_backend_;
  std::string why_no_gpu_;
};

inline const std::string cpu_backend_name = "openmp";
inline const Names gpu_backend_names{"cuda", "hip"};

/// The GPU back end that a compiler or a target belongs to, or nothing.
std::string backend_of_compiler(const std::string& compiler);
std::string backend_of_architecture(const std::string& architecture);

} // namespace gbench
