#pragma once

#include "backends/counter_reader.hpp"
#include "backends/gpu/pcie.hpp"
#include "gbench/device.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace gbench {

enum class Event : std::uint8_t { start, stop };

/// Host memory that kernels can read and write while they run.
struct MappedMemory {
  std::shared_ptr<void> host;
  void* device = nullptr;
};

using Module = std::shared_ptr<void>;

/// Returns the dynamic shared memory of a launch, beside the kernel's static arrays. Throws
/// PointFailure if the two exceed what a block can have.
std::uint32_t dynamic_shared_bytes(const Shape& shape, int static_bytes, int most_bytes);

/// One GPU and one stream on it, in terms that CUDA and HIP share. Calls throw PointFailure.
class GpuRuntime {
public:
  GpuRuntime() = default;
  GpuRuntime(const GpuRuntime&) = delete;
  GpuRuntime& operator=(const GpuRuntime&) = delete;
  virtual ~GpuRuntime() = default;

  /// Makes this the calling thread's GPU. All other calls assume that it is.
  virtual void activate() = 0;
  virtual void* stream() = 0;
  virtual void synchronize() = 0;
  virtual void synchronize_all_streams() = 0;

  virtual std::uint64_t free_memory() = 0;
  virtual Buffer allocate(std::size_t bytes) = 0;
  virtual MappedMemory allocate_mapped(std::size_t bytes) = 0;
  /// Locks the host's memory for the copy engines, and maps it for kernels.
  virtual Endpoint pin(Buffer host, std::size_t bytes) = 0;
  /// Allocates memory on another GPU. If the peer `is_direct`, this GPU gets access to that memory.
  virtual Endpoint allocate_on_peer(const Peer& peer, std::size_t bytes) = 0;
  /// Returns the size of the GPU's pages, or 0 if it is unknown.
  virtual std::uint64_t page_bytes() { return 0; }

  /// These four implement the functions of the same names in Device.
  virtual void copy(void* to, const void* from, std::size_t bytes, Queue queue) = 0;
  virtual void fork_queue() = 0;
  virtual std::vector<PcieHop> host_links(const DeviceInfo& gpu) { return links_to_host(gpu); }
  virtual std::vector<std::function<void()>> plan_product(const MatrixProduct& /*product*/) {
    throw PointFailure("this back end has no library for matrix products");
  }
  /// Implements OpenDevice::counter_reader.
  virtual std::unique_ptr<CounterReader> counter_reader(const Names& /*metrics*/) {
    throw NoCounters("this back end has no counters");
  }

  /// These three are queued on the stream.
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;
  virtual void zero(void* device, std::size_t bytes) = 0;
  /// Returns lines that a kernel made persist, and their reservation, to the ordinary cache.
  virtual void release_persisting_cache() = 0;

  virtual Module load_module(std::string image) = 0;
  /// The kernel keeps its module loaded.
  virtual Kernel find_kernel(const Module& module, const std::string& name) = 0;

  virtual void record(Event event) = 0;
  /// Waits for the stop event.
  virtual double seconds_between_events() = 0;

  virtual void begin_capture() = 0;
  /// Returns a function that launches the captured work as one graph.
  virtual std::function<void()> end_capture() = 0;
};

} // namespace gbench
