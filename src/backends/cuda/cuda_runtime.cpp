#include "backends/cuda/cuda_runtime.hpp"

#include "backends/cpu/host_memory.hpp"
#include "backends/cuda/cublas.hpp"
#include "backends/cuda/cupti.hpp"
#include "backends/cuda/driver.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <mutex>

namespace gbench::cuda {
namespace {

CUdeviceptr address_of(const void* pointer) {
  return std::bit_cast<CUdeviceptr>(pointer);
}

void launch(CUfunction function, CUstream stream, const Shape& shape, std::uint32_t shared_bytes,
            const void* arguments, std::size_t size) {
  CUlaunchAttribute overlap{};
  overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  overlap.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{.gridDimX = shape.grid[0],
                              .gridDimY = shape.grid[1],
                              .gridDimZ = shape.grid[2],
                              .blockDimX = shape.block[0],
                              .blockDimY = shape.block[1],
                              .blockDimZ = shape.block[2],
                              .sharedMemBytes = shared_bytes,
                              .hStream = stream,
                              .attrs = &overlap,
                              .numAttrs = shape.dependent_launch ? 1U : 0U};
  if (shape.has_parameter_list) {
    std::array<void*, 5> buffer{CU_LAUNCH_PARAM_BUFFER_POINTER, const_cast<void*>(arguments),
                                CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    CUDA_CALL(cuLaunchKernelEx, &config, function, nullptr, buffer.data());
  } else {
    std::array parameters{const_cast<void*>(arguments)};
    CUDA_CALL(cuLaunchKernelEx, &config, function, parameters.data(), nullptr);
  }
}

int function_attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  CUDA_CALL(cuFuncGetAttribute, &value, which, function);
  return value;
}

KernelResources resources_of(CUfunction function, const Shape& shape) {
  KernelResources used{function_attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
                       function_attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                       function_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
  CUDA_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, &used.resident_blocks, function,
            static_cast<int>(shape.threads()), shape.shared_bytes);
  return used;
}

/// A kernel's static and dynamic shared memory together exceed this only if its limit is raised.
constexpr std::int64_t usual_shared_bytes = std::int64_t{48} * 1024;

void raise_shared_limit(CUfunction function, int dynamic_bytes) {
  CUDA_CALL(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            dynamic_bytes);
}

/// Uses the primary context, which vendor libraries built on the runtime API share.
class CudaRuntime : public GpuRuntime {
public:
  explicit CudaRuntime(int id) : id_(id), device_(device_of(id)) {
    CUDA_CALL(cuDevicePrimaryCtxRetain, &context_, device_);
    CUDA_CALL(cuCtxSetCurrent, context_);
    CUDA_CALL(cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
    CUDA_CALL(cuEventCreate, &start_, CU_EVENT_DEFAULT);
    CUDA_CALL(cuEventCreate, &stop_, CU_EVENT_DEFAULT);
    has_persisting_cache_ =
        attribute(device_, CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE) > 0;
  }

  ~CudaRuntime() override {
    for (const auto& [peer, context] : peer_contexts_) {
      CUDA_FUNCTION(cuDevicePrimaryCtxRelease)(peer);
    }
    if (second_stream_ != nullptr) {
      CUDA_FUNCTION(cuEventDestroy)(fork_);
      CUDA_FUNCTION(cuStreamDestroy)(second_stream_);
    }
    CUDA_FUNCTION(cuEventDestroy)(start_);
    CUDA_FUNCTION(cuEventDestroy)(stop_);
    CUDA_FUNCTION(cuStreamDestroy)(stream_);
    CUDA_FUNCTION(cuDevicePrimaryCtxRelease)(device_);
  }

  void activate() override { CUDA_CALL(cuCtxSetCurrent, context_); }
  void* stream() override { return stream_; }
  void synchronize() override { CUDA_CALL(cuStreamSynchronize, stream_); }
  void synchronize_all_streams() override { CUDA_CALL(cuCtxSynchronize); }

  std::uint64_t free_memory() override {
    std::size_t free = 0;
    std::size_t total = 0;
    CUDA_CALL(cuMemGetInfo, &free, &total);
    // For a GPU that shares the host's memory, the driver counts the page cache as used.
    const bool is_integrated = attribute(device_, CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
    return is_integrated ? std::min<std::uint64_t>(total, free_host_memory()) : free;
  }

  Buffer allocate(std::size_t bytes) override {
    CUdeviceptr address = 0;
    CUDA_CALL(cuMemAlloc, &address, bytes);
    return {std::bit_cast<std::byte*>(address),
            [address](std::byte*) { CUDA_FUNCTION(cuMemFree)(address); }};
  }

  MappedMemory allocate_mapped(std::size_t bytes) override {
    void* host = nullptr;
    CUDA_CALL(cuMemHostAlloc, &host, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
    const std::shared_ptr<void> owner(host, CUDA_FUNCTION(cuMemFreeHost));
    CUdeviceptr address = 0;
    CUDA_CALL(cuMemHostGetDevicePointer, &address, host, 0);
    return {owner, std::bit_cast<void*>(address)};
  }

  Endpoint pin(Buffer host, std::size_t bytes) override {
    CUDA_CALL(cuMemHostRegister, host.get(), bytes, CU_MEMHOSTREGISTER_DEVICEMAP);
    const Buffer pinned(host.get(),
                        [host](std::byte* memory) { CUDA_FUNCTION(cuMemHostUnregister)(memory); });
    CUdeviceptr address = 0;
    CUDA_CALL(cuMemHostGetDevicePointer, &address, host.get(), 0);
    return {pinned, std::bit_cast<std::byte*>(address)};
  }

  Endpoint allocate_on_peer(const Peer& peer, std::size_t bytes) override {
    CUcontext context = context_of(peer);
    CUdeviceptr address = 0;
    CUDA_CALL(cuCtxSetCurrent, context);
    const CUresult result = CUDA_FUNCTION(cuMemAlloc)(&address, bytes);
    activate();
    check(result, "cuMemAlloc on the peer");
    auto* memory = std::bit_cast<std::byte*>(address);
    return {{memory, [address](std::byte*) { CUDA_FUNCTION(cuMemFree)(address); }},
            peer.is_direct ? memory : nullptr};
  }

  std::uint64_t page_bytes() override {
    CUmemAllocationProp memory{};
    memory.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    memory.location = {CU_MEM_LOCATION_TYPE_DEVICE, id_};
    std::size_t bytes = 0;
    // A GPU without virtual memory management refuses this call.
    CUDA_FUNCTION(cuMemGetAllocationGranularity)(&bytes, &memory, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    return bytes;
  }

  void copy(void* to, const void* from, std::size_t bytes, Queue queue) override {
    CUDA_CALL(cuMemcpyAsync, address_of(to), address_of(from), bytes, stream_of(queue));
  }

  void fork_queue() override {
    CUstream second = stream_of(Queue::second);
    CUDA_CALL(cuEventRecord, fork_, stream_);
    CUDA_CALL(cuStreamWaitEvent, second, fork_, 0);
  }

  std::vector<std::function<void()>> plan_product(const MatrixProduct& product) override {
    return plan_cublas_product(product, *this);
  }

  std::unique_ptr<CounterReader> counter_reader(const Names& metrics) override {
    return make_cupti_reader(id_, context_, metrics);
  }

  void upload(void* device, const void* host, std::size_t bytes) override {
    CUDA_CALL(cuMemcpyHtoDAsync, address_of(device), host, bytes, stream_);
  }

  void download(void* host, const void* device, std::size_t bytes) override {
    CUDA_CALL(cuMemcpyDtoHAsync, host, address_of(device), bytes, stream_);
  }

  void zero(void* device, std::size_t bytes) override {
    CUDA_CALL(cuMemsetD8Async, address_of(device), 0, bytes, stream_);
  }

  void release_persisting_cache() override {
    if (has_persisting_cache_) {
      CUDA_CALL(cuCtxResetPersistingL2Cache);
      std::size_t reserved = 0;
      CUDA_CALL(cuCtxGetLimit, &reserved, CU_LIMIT_PERSISTING_L2_CACHE_SIZE);
      if (reserved > 0) {
        // Under MPS the limit is fixed and this call is refused, which is no failure of the point.
        CUDA_FUNCTION(cuCtxSetLimit)(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 0);
      }
    }
  }

  Module load_module(std::string image) override {
    CUmodule module = nullptr;
    CUDA_CALL(cuModuleLoadData, &module, image.c_str());
    return {module, CUDA_FUNCTION(cuModuleUnload)};
  }

  Kernel find_kernel(const Module& module, const std::string& name) override {
    CUfunction function = nullptr;
    CUDA_CALL(cuModuleGetFunction, &function, static_cast<CUmodule>(module.get()), name.c_str());
    const int static_bytes = function_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    const int most = attribute(device_, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    const auto raised = std::make_shared<std::once_flag>();
    const auto launcher = [module, function, raised, static_bytes, most,
                           this](const Shape& shape, const void* arguments, std::size_t size) {
      const std::uint32_t dynamic_bytes = dynamic_shared_bytes(shape, static_bytes, most);
      if (dynamic_bytes > usual_shared_bytes - static_bytes) {
        std::call_once(*raised, raise_shared_limit, function, most - static_bytes);
      }
      launch(function, stream_of(shape.queue), shape, dynamic_bytes, arguments, size);
    };
    return Kernel(launcher, std::bind_front(resources_of, function));
  }

  void record(Event event) override {
    CUDA_CALL(cuEventRecord, event == Event::start ? start_ : stop_, stream_);
  }

  double seconds_between_events() override {
    float milliseconds = 0;
    CUDA_CALL(cuEventSynchronize, stop_);
    // CUDA 13's header renames this to a function that drivers before 12.8 lack.
    static const auto elapsed =
        driver().symbol<decltype(&cuEventElapsedTime)>("cuEventElapsedTime");
    check(elapsed(&milliseconds, start_, stop_), "cuEventElapsedTime");
    return static_cast<double>(milliseconds) / 1e3;
  }

  void begin_capture() override {
    CUDA_CALL(cuStreamBeginCapture, stream_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  }

  std::function<void()> end_capture() override {
    CUgraph graph = nullptr;
    CUDA_CALL(cuStreamEndCapture, stream_, &graph);
    const std::shared_ptr<CUgraph_st> captured(graph, CUDA_FUNCTION(cuGraphDestroy));
    CUgraphExec executable = nullptr;
    CUDA_CALL(cuGraphInstantiateWithFlags, &executable, graph, 0);
    const std::shared_ptr<CUgraphExec_st> owner(executable, CUDA_FUNCTION(cuGraphExecDestroy));
    return [owner, stream = stream_] { CUDA_CALL(cuGraphLaunch, owner.get(), stream); };
  }

private:
  CUstream stream_of(Queue queue) {
    if (queue == Queue::second && second_stream_ == nullptr) {
      CUDA_CALL(cuEventCreate, &fork_, CU_EVENT_DISABLE_TIMING);
      CUDA_CALL(cuStreamCreate, &second_stream_, CU_STREAM_NON_BLOCKING);
    }
    return queue == Queue::main ? stream_ : second_stream_;
  }

  /// The peer's context stays open, since opening it takes longer than measuring a point.
  CUcontext context_of(const Peer& peer) {
    const CUdevice device = device_of(peer.id);
    if (!peer_contexts_.contains(device)) {
      CUcontext context = nullptr;
      CUDA_CALL(cuDevicePrimaryCtxRetain, &context, device);
      peer_contexts_[device] = context;
    }
    if (peer.is_direct) {
      const CUresult result = CUDA_FUNCTION(cuCtxEnablePeerAccess)(peer_contexts_[device], 0);
      check(result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ? CUDA_SUCCESS : result,
            "cuCtxEnablePeerAccess");
    }
    return peer_contexts_[device];
  }

  int id_;
  CUdevice device_;
  std::map<CUdevice, CUcontext> peer_contexts_;
  CUstream second_stream_ = nullptr;
  CUevent fork_ = nullptr;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  CUevent start_ = nullptr;
  CUevent stop_ = nullptr;
  bool has_persisting_cache_ = false;
};

} // namespace

std::unique_ptr<GpuRuntime> make_runtime(int id) {
  return std::make_unique<CudaRuntime>(id);
}

} // namespace gbench::cuda
