#include "backends/python/python_backend.hpp"

#include "backends/cpu/topology.hpp"
#include "backends/python/python_device.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <nlohmann/json.hpp>

namespace gbench {
namespace {

using python::Interpreter;

/// What an interpreter says of the framework that it has.
struct Installation {
  std::string version;
  /// The name of JAX's first GPU.
  std::string gpu;
};

class PythonBackend : public Backend {
public:
  PythonBackend(std::string framework, Machine& machine)
      : framework_(std::move(framework)), machine_(machine),
        cpu_(machine.backend(cpu_backend_name)), devices_(cpu_.devices()) {
    devices_.front().backend = framework_;
    // gbench's clock is not that of the worker's cores.
    devices_.front().features.erase(Feature::known_clock);
  }

  const std::vector<DeviceInfo>& devices() override { return devices_; }
  std::uint64_t free_memory(int id) override { return cpu_.free_memory(id); }
  DeviceInfo stand_in(const std::string& architecture) override {
    return cpu_.stand_in(architecture);
  }

  void choose_options(Point& point, const DeviceInfo& device, Code code) override {
    constexpr std::string_view uncompiled = "gbench compiles only the verifier of a Python kernel";
    if (!point.value_or(options::compiler_flags, "").empty()) {
      point.refuse(options::compiler_flags, uncompiled);
    }
    if (point[options::platform_preset] != "native") {
      point.refuse(options::platform_preset, uncompiled);
    }
    point.set(options::platform_preset, Unset{});
    if (framework_ == "numpy" && point.choose(options::threads, 1) != 1) {
      point.refuse(options::threads, "NumPy's kernels run on one thread");
    }
    if (framework_ == "jax") {
      point.refuse(options::threads,
                   "JAX takes every core that it may use; narrow them with taskset");
    }
    cpu_.choose_options(point, device, code);
    if (framework_ == "numba" && point[options::threads] > topology().hardware_threads()) {
      point.refuse(options::threads,
                   fmt::format("Numba runs at most a thread for each CPU, which is {} here",
                               topology().hardware_threads()));
    }
    const bool has_gpu = !installation_for(point).gpu.empty();
    if (framework_ == "jax") {
      point.set(options::threads, Unset{});
      if (point.choose(options::platform, has_gpu ? "gpu" : "cpu") == "gpu" && !has_gpu) {
        throw NoDevice("--platform gpu: the JAX of {} finds no GPU", point[options::python]);
      }
    }
  }

  DeviceInfo device_in_use(const Point& point, DeviceInfo device) override {
    if (point.value_or(options::platform, "cpu") == "cpu") {
      return device;
    }
    DeviceInfo gpu{.backend = "", .name = installation_for(point).gpu, .architecture = ""};
    try {
      gpu = machine_.devices(machine_.present_gpu_backend()).front();
    } catch (const NoDevice&) {
      gpu.last_level_cache_bytes = 0; // this gbench has no back end for it, so only JAX knows it
    }
    gpu.backend = framework_;
    gpu.free_memory_bytes = device.free_memory_bytes;
    gpu.features.clear();
    // The fields are filled and checked in the host's memory, and timed by its clock.
    gpu.kind = DeviceKind::cpu;
    return gpu;
  }

  Compiler compiler(const Program& program, const Point& point) override {
    Compiler compiler = cpu_.compiler({.file = "", .trusted = true}, point);
    if (program.code == Code::python) {
      compiler.version = installation_for(point).version;
    }
    return compiler;
  }

  std::unique_ptr<OpenDevice> open(const Point& point, const Images& images) override {
    // One interpreter serves a whole sweep. After it has died, the next point gets a new one.
    if (!running_ || !running_->is_alive() || running_program_ != point[options::python]) {
      running_program_ = point[options::python];
      running_.reset();
      running_ = std::make_shared<Interpreter>(running_program_);
    }
    running_->ask({{"do", "choose"},
                   {"name", framework_},
                   {"threads", point.value_or(options::threads, 0)},
                   {"platform", point.value_or(options::platform, "cpu")}});
    Point verifying = point;
    verifying.set(options::threads, std::int64_t{topology().cores()});
    // No GPU has a larger cache than this.
    constexpr std::uint64_t gpu_cache = std::uint64_t{256} << 20U;
    const std::uint64_t caches = point.value_or(options::platform, "cpu") == "gpu"
                                     ? gpu_cache
                                     : topology().total_cache_bytes();
    return python::make_device(cpu_.open(verifying, images), running_, point,
                               eviction_factor * caches);
  }

private:
  /// The interpreter that is asked ends at once, since JAX would hold on to the GPU.
  const Installation& installation_for(const Point& point) {
    const std::string& interpreter = point[options::python];
    if (installations_.contains(interpreter)) {
      return installations_.at(interpreter);
    }
    if (find_program(interpreter).empty()) {
      throw NoDevice(
          "--python {}: there is no such program; name a Python 3.10 or later that has {}",
          interpreter, framework_);
    }
    try {
      const nlohmann::json facts =
          Interpreter(interpreter).ask({{"do", "describe"}, {"name", framework_}});
      return installations_[interpreter] = {facts.at("version"),
                                            facts.at("gpu").is_string() ? facts.at("gpu") : ""};
    } catch (const PointFailure& error) {
      throw NoDevice("{} cannot run {}: {}\ninstall it with `{} -m pip install {}`, or name "
                     "another Python with --python",
                     interpreter, framework_, error.what(), shell_word(interpreter), framework_);
    }
  }

  std::string framework_;
  Machine& machine_;
  Backend& cpu_;
  std::vector<DeviceInfo> devices_;
  std::map<std::string, Installation> installations_;
  std::shared_ptr<Interpreter> running_;
  std::string running_program_;
};

} // namespace

std::unique_ptr<Backend> make_python_backend(const std::string& framework, Machine& machine) {
  return std::make_unique<PythonBackend>(framework, machine);
}

} // namespace gbench
