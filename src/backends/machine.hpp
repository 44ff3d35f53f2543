#pragma once

#include "backends/backend.hpp"

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace gbench {

/// Asks the GPUs' drivers in other processes, so that this one holds no context.
class GpuInquiry {
public:
  GpuInquiry() = default;
  GpuInquiry(const GpuInquiry&) = delete;
  GpuInquiry& operator=(const GpuInquiry&) = delete;
  virtual ~GpuInquiry() = default;

  /// Returns at least one device, or throws NoDevice with the reason.
  virtual std::vector<DeviceInfo> devices(const std::string& backend) = 0;
  /// Begins to open the device and returns, so that several open at the same time.
  virtual void open_ahead(const DeviceInfo& device) = 0;
  /// Throws PointFailure if the device does not open.
  virtual std::uint64_t free_memory(const DeviceInfo& device) = 0;
};

/// The back ends by name, each made on first use. Tests bring their own.
class Machine {
public:
  using Factory = std::function<std::unique_ptr<Backend>()>;

  /// Registers the back ends openmp, cuda, hip, numpy, numba and jax. One that was not built throws
  /// NoDevice when it is asked for.
  Machine();
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() = default;

  void replace(const std::string& name, Factory factory);

  /// With null, this process asks the drivers itself.
  void ask_gpus_through(GpuInquiry* inquiry) { inquiry_ = inquiry; }

  Backend& backend(const std::string& name);

  /// Returns at least one device, or throws NoDevice, naming the back end and the reason.
  const std::vector<DeviceInfo>& devices(const std::string& backend_name);

  /// Says that `device` will soon be called with these arguments.
  void expect_use(const std::string& backend_name, int id);
  /// Returns the device with its free memory as it was at the first call, which stays unknown if
  /// the device does not open. Throws NoDevice, listing the ids.
  const DeviceInfo& device(const std::string& backend_name, int id);

  /// Returns the first GPU back end that has a device. Throws NoDevice with each one's reason.
  std::string present_gpu_backend();
  /// Returns a note that says what gbench does without a GPU, and why an installed driver found
  /// none. Call it after present_gpu_backend has thrown.
  [[nodiscard]] std::string no_gpu_note(const std::string& consequence) const;
  /// Returns only the drivers' faults from that note, with a line for each driver.
  [[nodiscard]] const std::string& driver_faults() const { return driver_faults_; }

private:
  [[nodiscard]] bool asks_elsewhere(const std::string& backend_name) const;
  std::uint64_t free_memory(const DeviceInfo& device);

  GpuInquiry* inquiry_ = nullptr;
  std::map<std::string, std::vector<DeviceInfo>> device_lists_;
  std::map<std::string, Factory> factories_;
  std::map<std::string, std::unique_ptr<Backend>> backends_;
  std::map<std::pair<std::string, int>, DeviceInfo> devices_;
  std::string gpu_backend_;
  std::string why_no_gpu_;
  std::string driver_faults_;
};

inline const std::string cpu_backend_name = "openmp";
inline const Names gpu_backend_names{"cuda", "hip"};

/// Both return the GPU back end that a compiler or a target belongs to, or nothing.
std::string backend_of_compiler(const std::string& compiler);
std::string backend_of_architecture(const std::string& architecture);

} // namespace gbench
