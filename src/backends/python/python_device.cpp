#include "backends/python/python_device.hpp"

#include "backends/compile/sources.hpp"
#include "backends/cpu/host_memory.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>

namespace gbench::python {
namespace {

using Json = nlohmann::json;

Json constants_of(const Program& program) {
  Json constants = Json::object();
  for (const auto& [name, value] : program.constants) {
    if (const auto* tuple = std::get_if<Tuple>(&value)) {
      constants[name] = *tuple;
    } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
      constants[name] = *integer;
    } else {
      constants[name] = to_text(value);
    }
  }
  return constants;
}

/// After a verifier's kernel, gbench's own OpenMP threads spin for some milliseconds, and would
/// take cores from the framework.
void wait_for_idle_threads() {
  const auto is_running = [](const fs::directory_entry& thread) {
    std::string status;
    std::getline(std::ifstream(thread.path() / "stat"), status);
    return status.find(") R ") != std::string::npos;
  };
  // With OMP_WAIT_POLICY=active they never stop.
  const double deadline = host_seconds() + 0.25;
  while (std::ranges::count_if(fs::directory_iterator("/proc/self/task"), is_running) > 1 &&
         host_seconds() < deadline) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

class PythonDevice : public OpenDevice, private Stopwatch {
public:
  PythonDevice(std::unique_ptr<OpenDevice> cpu, std::shared_ptr<Interpreter> worker, Point point,
               std::uint64_t eviction_bytes)
      : cpu_(std::move(cpu)), worker_(std::move(worker)), point_(std::move(point)),
        eviction_bytes_(eviction_bytes) {}

  ~PythonDevice() override {
    try {
      worker_->ask({{"do", "release"}});
    } catch (const std::exception&) {
      return; // a dead worker holds nothing
    }
  }

  [[nodiscard]] const DeviceInfo& info() const override { return cpu_->info(); }

  Buffer allocate(std::size_t bytes, HugePages pages) override {
    const std::size_t length = mapping_bytes(bytes, pages);
    const int descriptor =
        memfd_create("gbench", MFD_CLOEXEC | (pages == HugePages::reserved ? MFD_HUGETLB : 0U));
    void* mapping = descriptor < 0 || ftruncate(descriptor, static_cast<off_t>(length)) != 0
                        ? MAP_FAILED
                        : mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (mapping == MAP_FAILED) {
      const int error = errno;
      close(descriptor);
      throw PointFailure("cannot allocate {} of shared memory: {}{}",
                         human_bytes(static_cast<double>(bytes)), std::strerror(error),
                         pages == HugePages::reserved ? "; raise vm.nr_hugepages" : "");
    }
    madvise(mapping, length, pages == HugePages::none ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    auto* start = static_cast<std::byte*>(mapping);
    descriptors_[start] = descriptor;
    return {start, [=, this](std::byte*) {
              descriptors_.erase(start);
              munmap(mapping, length);
              close(descriptor);
            }};
  }

  void upload(void* device, const void* host, std::size_t bytes) override {
    take_memory();
    cpu_->upload(device, host, bytes);
  }

  void download(void* host, const void* device, std::size_t bytes) override {
    take_memory();
    cpu_->download(host, device, bytes);
  }

  Kernel load(const Program& program, const std::string& entry) override {
    if (program.code != Code::python) {
      return Kernel([this, kernel = cpu_->load(program, entry)](
                        const Shape& shape, const void* arguments, std::size_t size) {
        take_memory();
        kernel.launch(shape, arguments, size);
      });
    }
    const Json request{{"do", "bind"},
                       {"file", program.file},
                       {"source", program_source(program, point_)},
                       {"entry", entry},
                       {"constants", constants_of(program)}};
    return Kernel([this, request](const Shape&, const void* arguments, std::size_t) {
      queue_.push_back(binding_of(request, *static_cast<const Arrays*>(arguments)));
    });
  }

  std::function<void()> record_graph(const std::function<void()>& work) override {
    return cpu_->record_graph(work);
  }
  double wall_clock_rate() override { return cpu_->wall_clock_rate(); }
  Stopwatch& stopwatch() override { return *this; }
  bool is_lost() override { return false; }

private:
  Reading time(const std::function<void()>& work, bool /*gated*/) override {
    const double seconds = time_on_host(work, true);
    return {.device_seconds = seconds, .host_seconds = seconds};
  }

  double time_on_host(const std::function<void()>& work, bool /*wait*/) override {
    run_queue();
    work();
    return run_queue();
  }

  double clock_share() override { return NAN; }
  double step() override { return cpu_->stopwatch().step(); }

  /// The worker evicts, since gbench's own OpenMP threads would go on spinning beside the kernel.
  void evict_caches() override {
    give_memory();
    worker_->ask({{"do", "evict"}, {"bytes", eviction_bytes_}});
  }

  /// The first launch on some arrays compiles the kernel for them.
  std::size_t binding_of(Json request, const Arrays& arrays) {
    const auto [binding, is_new] = bindings_.try_emplace(arrays.front().first, bindings_.size());
    if (!is_new) {
      return binding->second;
    }
    std::vector<int> descriptors;
    for (const ArrayView& view : arrays) {
      const auto& [start, descriptor] = *std::prev(descriptors_.upper_bound(view.first));
      descriptors.push_back(descriptor);
      request["arrays"].push_back({{"offset", view.first - start},
                                   {"dtype", view.type},
                                   {"shape", view.shape},
                                   {"strides", view.byte_strides},
                                   {"is-result", view.is_result}});
    }
    request["listing"] = binding->second == 0 && point_.value_or(options::print_jaxpr, false);
    worker_->ask(request, descriptors);
    return binding->second;
  }

  void give_memory() {
    if (!std::exchange(worker_has_memory_, true)) {
      worker_->ask({{"do", "push"}});
      wait_for_idle_threads();
    }
  }

  void take_memory() {
    run_queue();
    if (std::exchange(worker_has_memory_, false)) {
      worker_->ask({{"do", "pull"}});
    }
  }

  double run_queue() {
    if (queue_.empty()) {
      return 0;
    }
    const Json request{{"do", "run"}, {"launches", std::exchange(queue_, {})}};
    give_memory();
    return worker_->ask(request).at("seconds");
  }

  std::unique_ptr<OpenDevice> cpu_;
  std::shared_ptr<Interpreter> worker_;
  Point point_;
  std::uint64_t eviction_bytes_;
  std::map<const std::byte*, int> descriptors_;
  std::map<const std::byte*, std::size_t> bindings_;
  std::vector<std::size_t> queue_;
  /// Whether the worker has the newer copy of the results, if the framework keeps one of its own.
  bool worker_has_memory_ = false;
};

} // namespace

std::unique_ptr<OpenDevice> make_device(std::unique_ptr<OpenDevice> cpu,
                                        std::shared_ptr<Interpreter> worker, Point point,
                                        std::uint64_t eviction_bytes) {
  return std::make_unique<PythonDevice>(std::move(cpu), std::move(worker), std::move(point),
                                        eviction_bytes);
}

} // namespace gbench::python
