#pragma once

#include "gbench/errors.hpp"
#include "gbench/program.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gbench {

enum class DeviceKind : std::uint8_t { cpu, gpu };

enum class Feature : std::uint8_t {
  sse2,
  avx,
  avx2,
  avx512,
  fma,
  neon,
  ptx,              ///< kernels may hold inline PTX
  bulk_prefetch,    ///< one thread can fetch a whole block of memory into L2
  dependent_launch, ///< a kernel may start before its predecessor has ended
  launch_events,    ///< a launch can record the timer's events itself
  known_clock,      ///< throttling can be detected
  half_vectors,     ///< a CPU computes with vectors of float16
};

using Extent = std::array<std::uint32_t, 3>;

struct CacheLevel {
  /// The size of one cache of this level.
  std::uint64_t bytes = 0;
  int count = 1;
};

struct NumaNode {
  /// The system's number, as numactl shows it.
  int id = 0;
  /// The number of the node's cores that this process may use.
  int cores = 0;
  /// This is zero where the node has no memory, or only a GPU's.
  std::uint64_t memory_bytes = 0;
};

/// Another GPU of the same back end.
struct Peer {
  int id = 0;
  /// Copies go straight there, and not through the host's memory.
  bool is_direct = false;
};

/// What is known of a device without running anything. Zero means unknown. A new member
/// also needs its name in src/run/workers/messages.cpp, so that it reaches the parent process.
struct DeviceInfo {
  std::string backend;
  DeviceKind kind = DeviceKind::gpu;
  int id = 0;
  std::string name;
  std::string architecture;
  /// A GPU's place on the PCI bus, or the CPUs that this process may use.
  std::string address{};
  std::string driver{};
  /// A GPU's UUID, as the vendor's tools show it.
  std::string uuid{};
  std::uint64_t memory_bytes = 0;
  std::uint64_t free_memory_bytes = 0;
  std::uint64_t last_level_cache_bytes = 0;
  double peak_bytes_per_second = 0;
  double clock_hertz = 0;
  double memory_clock_hertz = 0;
  /// The rate of the constant clock that GPU kernels read, as the driver reports it.
  double wall_clock_hertz = 0;
  /// The number of cores, multiprocessors or compute units.
  int units = 0;
  int warp_size = 0;
  std::uint32_t max_unit_threads = 2048;
  std::uint32_t max_block_threads = 1024;
  Extent max_block{1024, 1024, 64};
  /// The most shared memory that one block can have.
  std::uint32_t max_shared_bytes = 48 * 1024;
  std::set<Feature> features{};
  /// The CUDA release whose instructions the point's compiler has, where 12040 is 12.4. It is 0
  /// where that is unknown.
  int compiler_release = 0;
  /// The data caches, from the first level to the last.
  std::vector<CacheLevel> caches{};
  std::uint32_t line_bytes = 128;
  std::vector<Peer> peers{};
  /// These two are filled in only for a benchmark that has the option --memory-node.
  std::vector<NumaNode> numa_nodes{};
  int nearest_node = 0;

  [[nodiscard]] bool has(Feature feature) const { return features.contains(feature); }

  /// Returns the free memory, or all of it where that is unknown, as for a GPU that does not open.
  [[nodiscard]] std::uint64_t available_bytes() const {
    return free_memory_bytes > 0 ? free_memory_bytes : memory_bytes;
  }

  /// Returns null if there is no such node.
  [[nodiscard]] const NumaNode* numa_node(std::int64_t number) const {
    const auto node = std::ranges::find(numa_nodes, number, &NumaNode::id);
    return node == numa_nodes.end() ? nullptr : &*node;
  }
};

/// Work in a GPU's second queue runs beside that in its main one, and is not timed.
enum class Queue : std::uint8_t { main, second };

/// How a GPU kernel is launched. CPU kernels and vendor libraries shape their own work.
struct Shape {
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  /// The size of the dynamic shared memory.
  std::uint32_t shared_bytes = 0;
  /// The kernel does not use that memory, so it gets less if its static arrays need the room.
  bool shared_is_padding = false;
  bool dependent_launch = false;
  bool records_events = false;
  /// The arguments are a list of parameters, each aligned to its own size, and not one struct.
  bool has_parameter_list = false;
  Queue queue = Queue::main;

  [[nodiscard]] std::uint32_t threads() const { return block[0] * block[1] * block[2]; }
};

/// What a GPU kernel takes of a multiprocessor.
struct KernelResources {
  int registers = 0;
  /// The local memory of one thread.
  int local_bytes = 0;
  int static_shared_bytes = 0;
  /// The blocks that fit on a multiprocessor at once.
  int resident_blocks = 0;
};

/// Returns a shape that fills the device once, for a kernel whose threads share the work.
inline Shape every_thread(const DeviceInfo& device) {
  constexpr std::uint32_t block = 256;
  const auto blocks = static_cast<std::uint32_t>(device.units) * device.max_unit_threads / block;
  return {.grid = {blocks, 1, 1}, .block = {block, 1, 1}};
}

/// A compiled entry point. Those of gbench's own kernels take one struct.
class Kernel {
public:
  using Launcher = std::function<void(const Shape&, const void* arguments, std::size_t size)>;
  using Inspector = std::function<KernelResources(const Shape&)>;
  explicit Kernel(Launcher launcher, Inspector inspector = {})
      : launcher_(std::move(launcher)), inspector_(std::move(inspector)) {}

  /// Queues the kernel on a GPU; runs it to its end on the CPU.
  template <class Arguments>
  void operator()(const Shape& shape, const Arguments& arguments) const {
    launch(shape, &arguments, sizeof arguments);
  }

  void launch(const Shape& shape, const void* arguments, std::size_t size) const {
    launcher_(shape, arguments, size);
  }

  /// The result is all zero, except for a GPU kernel that gbench launches itself.
  [[nodiscard]] KernelResources resources(const Shape& shape) const {
    return inspector_ ? inspector_(shape) : KernelResources{};
  }

private:
  Launcher launcher_;
  Inspector inspector_;
};

/// Device memory, aligned to 256 bytes or more. On the CPU it is not touched yet.
using Buffer = std::shared_ptr<std::byte>;

/// An array within a Buffer, as NumPy describes one.
struct ArrayView {
  std::byte* first;
  std::string type;
  Tuple shape;
  Tuple byte_strides;
  bool is_result;
};

using Arrays = std::vector<ArrayView>;

enum class HugePages : std::uint8_t { none, transparent, reserved };

enum class Streams : std::uint8_t { own, all };

/// A place for memory outside a GPU.
struct Location {
  enum class Kind : std::uint8_t { pageable, pinned, peer };
  Kind kind = Kind::pinned;
  /// The id of the NUMA node or of the peer.
  int id = 0;
};

/// Memory that a GPU copies to and from.
struct Endpoint {
  Buffer memory;
  /// The same memory as the GPU's kernels address it. It is null if they cannot.
  std::byte* mapped = nullptr;
};

struct PcieLink {
  int generation = 0;
  int lanes = 0;

  /// Returns the rate in one direction, without the overhead of the line code. The generations use
  /// 8b/10b, then 128b/130b, then flits of 256 bytes that hold 242.
  [[nodiscard]] double bytes_per_second() const {
    if (generation < 3) {
      return 250e6 * generation * lanes;
    }
    return std::ldexp(1e9, generation - 3) * lanes * (generation < 6 ? 128.0 / 130 : 242.0 / 256);
  }
};

/// One of the links between a GPU and the CPU.
struct PcieHop {
  /// The PCI address of the end that is nearer to the GPU.
  std::string address;
  PcieLink trained;
  /// The most that both ends allow. It is zero if that is unknown.
  PcieLink allowed{};
};

/// D = A B, where A is m by k and D is m by n, both stored row by row.
struct MatrixProduct {
  /// A value of `gbench compute --dtype`.
  std::string type;
  std::uint64_t m = 0;
  std::uint64_t n = 0;
  std::uint64_t k = 0;
  /// B is stored column by column, and not row by row.
  bool is_b_transposed = false;
  const void* a = nullptr;
  const void* b = nullptr;
  void* d = nullptr;
};

/// A device that is set up for one point. Every call may throw PointFailure.
class Device {
public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  /// The page size applies to the CPU's memory.
  virtual Buffer allocate(std::size_t bytes, HugePages pages) = 0;
  /// Both copies wait for the work queued before them, and are complete on return.
  virtual void upload(void* device, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* device, std::size_t bytes) = 0;
  /// Waits for the work that is queued on a GPU.
  virtual void wait_for(Streams /*streams*/) {}
  /// Loads one of the programs that the benchmark declares, which are compiled by now. A program
  /// with a `kernel_expression` needs no entry.
  virtual Kernel load(const Program& program, const std::string& entry) = 0;
  /// Captures the launches of `work` as a graph, without running them. The result launches it.
  virtual std::function<void()> record_graph(const std::function<void()>& work) = 0;
  /// Returns the ticks per second of the clock that kernels read with wall_clock(). The rate is
  /// measured if necessary.
  virtual double wall_clock_rate() = 0;
  /// Returns the size of the pages that hold most of this memory once it is written, or 0 if that
  /// is unknown.
  virtual std::uint64_t page_bytes(const std::byte* /*memory*/) { return 0; }

  // The rest is for GPUs.

  virtual Endpoint allocate_at(const Location& /*location*/, std::size_t /*bytes*/) { no_gpu(); }
  /// Queues a copy. Either end may be the device's memory or an Endpoint's.
  virtual void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, Queue /*queue*/) {
    no_gpu();
  }
  /// Makes later work in the second queue wait for all work that is now in the main queue.
  virtual void fork_queue() { no_gpu(); }
  /// Returns the links from the GPU to the CPU, as they are trained at this moment. An idle link
  /// runs slower.
  virtual std::vector<PcieHop> host_links() { return {}; }
  /// Asks the vendor's library for its kernels for the product, its best guess first. Each result
  /// queues the product.
  virtual std::vector<std::function<void()>> plan_product(const MatrixProduct& /*product*/) {
    no_gpu();
  }

private:
  [[noreturn]] static void no_gpu() { throw PointFailure("only a GPU can do this"); }
};

} // namespace gbench
