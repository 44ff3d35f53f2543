#include "backends/gpu/gpu_backend.hpp"

#include "backends/compile/kernel_cache.hpp"
#include "backends/cpu/cpu_backend.hpp"
#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/numa.hpp"
#include "backends/gpu/gpu_stopwatch.hpp"
#include "backends/loaded_modules.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <cstring>

namespace gbench {

struct GpuBackend::Gpu {
  const DeviceInfo& info;
  std::unique_ptr<GpuRuntime> runtime;
  LoadedModules<Module> modules{};
  std::unique_ptr<GpuStopwatch> stopwatch{};
  /// The time on the host's clock at which the driver should have wiped the freed memory.
  double wiped_at = 0;
};

class GpuBackend::GpuDevice : public OpenDevice {
public:
  GpuDevice(Gpu& gpu, const Images& images) : gpu_(gpu), runtime_(*gpu.runtime), images_(images) {}

  [[nodiscard]] const DeviceInfo& info() const override { return gpu_.info; }

  Buffer allocate(std::size_t bytes, HugePages /*pages*/) override {
    // The driver wipes freed memory in the background, which slowed an H100's next kernels by up
    // to 15%. No call waits for that, so it is given the time that a low rate would need.
    constexpr double wiped_bytes_per_second = 100e9;
    Buffer memory = runtime_.allocate(bytes);
    std::byte* address = memory.get();
    return {address, [&gpu = gpu_, bytes, memory](std::byte*) mutable {
              memory.reset();
              gpu.wiped_at = std::max(gpu.wiped_at, host_seconds()) +
                             (static_cast<double>(bytes) / wiped_bytes_per_second);
            }};
  }

  void upload(void* device, const void* host, std::size_t bytes) override {
    runtime_.upload(device, host, bytes);
    runtime_.synchronize();
  }

  void download(void* host, const void* device, std::size_t bytes) override {
    runtime_.download(host, device, bytes);
    runtime_.synchronize();
  }

  void wait_for(Streams streams) override {
    streams == Streams::own ? runtime_.synchronize() : runtime_.synchronize_all_streams();
  }

  Kernel load(const Program& program, const std::string& entry) override {
    if (program.code == Code::kernels) {
      return runtime_.find_kernel(module_of(program),
                                  program.kernel_expression.empty()
                                      ? entry
                                      : symbol_in(read_file(images_.file_of(program))));
    }
    if (program.code == Code::host) {
      const auto function =
          SharedLibrary(images_.file_of(program)).symbol<void (*)(const void*)>(entry.c_str());
      return Kernel(
          [function](const Shape&, const void* arguments, std::size_t) { function(arguments); });
    }
    using Entry = const char* (*)(const void* arguments, void* stream);
    const auto function = SharedLibrary(images_.file_of(program)).symbol<Entry>(entry.c_str());
    return Kernel([function, caller = program.user_file.empty() ? entry : "the launch has failed",
                   stream = runtime_.stream()](const Shape&, const void* arguments, std::size_t) {
      if (const char* error = function(arguments, stream)) {
        throw PointFailure("{}: {}", caller, error);
      }
    });
  }

  std::function<void()> record_graph(const std::function<void()>& work) override {
    runtime_.begin_capture();
    try {
      work();
    } catch (const PointFailure&) {
      runtime_.end_capture(); // or the stream would be of no use to later points
      throw;
    }
    return runtime_.end_capture();
  }

  double wall_clock_rate() override { return stopwatch().wall_clock_rate(); }

  std::uint64_t page_bytes(const std::byte* /*memory*/) override { return runtime_.page_bytes(); }

  Endpoint allocate_at(const Location& location, std::size_t bytes) override {
    if (location.kind == Location::Kind::peer) {
      return runtime_.allocate_on_peer(*std::ranges::find(info().peers, location.id, &Peer::id),
                                       bytes);
    }
    if (const std::uint64_t free = free_host_memory(); bytes > free) {
      throw PointFailure("out of host memory: it needs {}, and only {} is free",
                         human_bytes(static_cast<double>(bytes)),
                         human_bytes(static_cast<double>(free)));
    }
    const Buffer host = allocate_host(bytes, HugePages::transparent);
    place_on_node(host.get(), mapping_bytes(bytes, HugePages::transparent), location.id);
    std::memset(host.get(), 0, bytes);
    return location.kind == Location::Kind::pinned ? runtime_.pin(host, bytes) : Endpoint{host};
  }

  void copy(void* to, const void* from, std::size_t bytes, Queue queue) override {
    runtime_.copy(to, from, bytes, queue);
  }

  void fork_queue() override { runtime_.fork_queue(); }
  std::vector<PcieHop> host_links() override { return runtime_.host_links(info()); }

  std::vector<std::function<void()>> plan_product(const MatrixProduct& product) override {
    return runtime_.plan_product(product);
  }

  std::unique_ptr<CounterReader> counter_reader(const Names& metrics) override {
    return runtime_.counter_reader(metrics);
  }

  GpuStopwatch& stopwatch() override {
    if (!gpu_.stopwatch) {
      gpu_.stopwatch =
          std::make_unique<GpuStopwatch>(runtime_, info(), module_of(timing_program()));
    }
    return *gpu_.stopwatch;
  }

  void settle() override { stopwatch().pause(std::max(gpu_.wiped_at - host_seconds(), 0.0)); }

  bool is_lost() override {
    // A fault in a kernel poisons the context: the error comes back from every later call.
    try {
      runtime_.synchronize();
      runtime_.free_memory();
      return false;
    } catch (const PointFailure&) {
      return true;
    }
  }

private:
  Module module_of(const Program& program) {
    const fs::path image = images_.file_of(program);
    return gpu_.modules.get(image, [&] { return runtime_.load_module(read_file(image)); });
  }

  Gpu& gpu_;
  GpuRuntime& runtime_;
  const Images& images_;
};

std::uint32_t dynamic_shared_bytes(const Shape& shape, int static_bytes, int most_bytes) {
  const auto room = static_cast<std::uint32_t>(std::max(most_bytes - static_bytes, 0));
  if (shape.shared_bytes > room && !shape.shared_is_padding) {
    throw PointFailure("the kernel has {} bytes of static shared memory and is launched with {} of "
                       "dynamic, but a block can have {} in all; make one of them smaller",
                       static_bytes, shape.shared_bytes, most_bytes);
  }
  return std::min(shape.shared_bytes, room);
}

std::string uuid_text(std::span<const char, 16> bytes) {
  std::string text = "GPU-";
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return std::isxdigit(byte) != 0; })) {
    return text.append(bytes.begin(), bytes.end());
  }
  for (std::size_t place = 0; place < bytes.size(); ++place) {
    const bool starts_group = place >= 4 && place <= 10 && place % 2 == 0;
    text +=
        fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<unsigned char>(bytes[place]));
  }
  return text;
}

GpuBackend::GpuBackend() = default;
GpuBackend::~GpuBackend() = default;

const std::vector<DeviceInfo>& GpuBackend::devices() {
  try {
    if (devices_.empty()) {
      devices_ = find_devices();
      for (DeviceInfo& device : devices_) {
        for (const DeviceInfo& other : devices_) {
          if (other.id != device.id) {
            device.peers.push_back({other.id, has_direct_access(device.id, other.id)});
          }
        }
      }
    }
  } catch (const PointFailure& error) {
    throw NoDevice("the driver does not start ({})", error.what());
  }
  if (devices_.empty()) {
    throw NoDevice("the runtime finds no GPU, or no driver for one");
  }
  return devices_;
}

GpuBackend::Gpu& GpuBackend::activate(int id) {
  std::unique_ptr<Gpu>& gpu = gpus_[id];
  if (!gpu) {
    gpu = std::make_unique<Gpu>(Gpu{devices().at(static_cast<std::size_t>(id)), make_runtime(id)});
  }
  gpu->runtime->activate();
  return *gpu;
}

std::uint64_t GpuBackend::free_memory(int id) {
  return activate(id).runtime->free_memory();
}

Compiler GpuBackend::compiler(const Program& program, const Point& point) {
  if (program.code != Code::host) {
    return gpu_compiler(program, point);
  }
  static const std::string path = find_program("g++");
  if (path.empty()) {
    throw PointFailure("g++ builds the reference, and is not on the PATH; install it or load its "
                       "module");
  }
  Program with_headers = program;
  if (!program.user_file.empty()) {
    std::ranges::copy(header_flags(point), std::back_inserter(with_headers.flags));
  }
  return host_compiler(path, with_headers, point);
}

std::vector<Program> GpuBackend::own_programs() {
  return {timing_program()};
}

std::unique_ptr<OpenDevice> GpuBackend::open(const Point& point, const Images& images) {
  return std::make_unique<GpuDevice>(activate(static_cast<int>(point[options::device])), images);
}

} // namespace gbench
