#pragma once

#include "backends/backend.hpp"
#include "backends/gpu/gpu_runtime.hpp"

#include <map>
#include <span>

namespace gbench {

/// This base of the CUDA and HIP back ends keeps each GPU open, with its modules, between points.
class GpuBackend : public Backend {
public:
  GpuBackend();
  ~GpuBackend() override;

  const std::vector<DeviceInfo>& devices() final;
  std::uint64_t free_memory(int id) final;
  Compiler compiler(const Program& program, const Point& point) final;
  std::vector<Program> own_programs() final;
  std::unique_ptr<OpenDevice> open(const Point& point, const Images& images) final;
  /// Each runtime has a stream of its own.
  virtual std::unique_ptr<GpuRuntime> make_runtime(int id) = 0;

protected:
  /// The list may be empty. Throws PointFailure where the driver is missing or does not start.
  virtual std::vector<DeviceInfo> find_devices() = 0;
  virtual bool has_direct_access(int id, int peer) = 0;
  /// Returns the compiler for any code but Code::host.
  virtual Compiler gpu_compiler(const Program& program, const Point& point) = 0;
  /// Returns the flags that let a compiler that is not the toolkit's own find the headers that a
  /// user's file includes.
  virtual Names header_flags(const Point& /*point*/) { return {}; }

private:
  struct Gpu;
  class GpuDevice;

  Gpu& activate(int id);

  std::vector<DeviceInfo> devices_;
  std::map<int, std::unique_ptr<Gpu>> gpus_;
};

/// Returns "GPU-" and the 16 bytes. Bytes that are text, as AMD's are, stay as they are. Others are
/// grouped in NVIDIA's way.
std::string uuid_text(std::span<const char, 16> bytes);

/// Returns the bytes per second of the memory bus, which transfers on both edges of its clock.
inline double peak_memory_rate(double clock_hertz, int bus_bits) {
  return 2 * clock_hertz * bus_bits / 8;
}

} // namespace gbench
