#include "backends/cuda/targets.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace gbench::cuda {
namespace {

/// The workers that compile inherit this, so that they choose the NVRTC that their parent chose
/// without loading the driver.
constexpr const char* driver_variable = "GBENCH_CUDA_DRIVER";

/// Returns 0 if there is no GPU to run on.
Release driver_release() {
  return release_after("CUDA ", environment(driver_variable));
}

/// A driver loads machine code of its whole major release, but translates no PTX newer than itself.
bool driver_takes(Release release, bool ptx) {
  const Release driver = driver_release();
  return driver == 0 || (ptx ? release <= driver : release / 1000 <= driver / 1000);
}

/// The capability is 0 for a name that is no target.
Target parse_target(const std::string& architecture) {
  const Names parts = split(architecture, '_');
  Target target{.ptx = parts.front() == "compute", .suffix = ""};
  const std::string& number = parts.back();
  target.suffix =
      std::from_chars(number.data(), number.data() + number.size(), target.capability).ptr;
  const bool is_target = parts.size() == 2 && (target.ptx || parts.front() == "sm") &&
                         (target.suffix.empty() || target.suffix == "a" || target.suffix == "f");
  return is_target ? target : Target{};
}

const Nvrtc& first_nvrtc() {
  return *find_nvrtc([](const Nvrtc&) { return true; });
}

const Nvrtc* usable_nvrtc(const Target& target) {
  return find_nvrtc([&](const Nvrtc& nvrtc) {
    return nvrtc.knows(target.capability) && driver_takes(nvrtc.release, target.ptx);
  });
}

/// Chooses the target for a GPU for which no installed NVRTC makes machine code.
Target newest_ptx_target(int present, const DeviceInfo& device) {
  const Nvrtc* nvrtc = find_nvrtc([&](const Nvrtc& one) {
    return one.capabilities.front() <= present && driver_takes(one.release, true);
  });
  if (nvrtc != nullptr) {
    return {true, *std::prev(std::ranges::upper_bound(nvrtc->capabilities, present)), ""};
  }
  const Nvrtc& first = first_nvrtc();
  if (present >= first.capabilities.front()) {
    check_driver_takes(first.release, !first.knows(present), first.describe());
  }
  throw InvalidPoint("{} is {}, and {} compiles only for sm_{} and later\nCUDA 12 compiles for "
                     "sm_50 and later; load its module, or set CUDA_HOME to its folder",
                     device.name, device.architecture, first.describe(),
                     first.capabilities.front());
}

} // namespace

std::string Target::name() const {
  return fmt::format("{}_{}{}", ptx ? "compute" : "sm", capability, suffix);
}

Target known_target(const std::string& architecture) {
  Target target = parse_target(architecture);
  if (find_nvrtc([&](const Nvrtc& nvrtc) { return nvrtc.knows(target.capability); }) == nullptr) {
    throw InvalidPoint(
        "--gpu-architecture {}: {} compiles for sm_{}; for other GPUs, set CUDA_HOME "
        "to another toolkit",
        architecture, first_nvrtc().describe(), fmt::join(first_nvrtc().capabilities, ", sm_"));
  }
  return target;
}

Target runnable_target(const std::string& typed, const DeviceInfo& device) {
  if (!device.driver.empty() && environment(driver_variable) != device.driver) {
    setenv(driver_variable, device.driver.c_str(), 1);
  }
  const Target own = parse_target(device.architecture);
  if (typed.empty() || typed == device.architecture) {
    return usable_nvrtc(own) != nullptr ? own : newest_ptx_target(own.capability, device);
  }
  Target target = known_target(typed);
  if (target.capability > own.capability ||
      (target.capability != own.capability && !target.suffix.empty())) {
    throw InvalidPoint("--gpu-architecture {}: that code cannot run on this {} device; add "
                       "--compile-only, or leave the option out",
                       typed, device.architecture);
  }
  // Machine code runs only within its own generation; PTX is translated for any later one.
  target.ptx = target.ptx || target.capability / 10 != own.capability / 10;
  nvrtc_for(target);
  return target;
}

const Nvrtc& nvrtc_for(const Target& target) {
  if (const Nvrtc* nvrtc = usable_nvrtc(target)) {
    return *nvrtc;
  }
  known_target(target.name());
  const Nvrtc& too_new =
      *find_nvrtc([&](const Nvrtc& nvrtc) { return nvrtc.knows(target.capability); });
  check_driver_takes(too_new.release, target.ptx, too_new.describe());
  return too_new;
}

void check_driver_takes(Release release, bool ptx, const std::string& compiler) {
  if (!driver_takes(release, ptx)) {
    const Release driver = driver_release();
    throw InvalidPoint(
        "the driver supports CUDA {}, and cannot load the {} of {}\nupdate the driver, or use a "
        "toolkit of CUDA {}: load its module, or set CUDA_HOME and PATH to it",
        release_name(driver), ptx ? "PTX" : "code", compiler,
        ptx ? release_name(driver) + " or earlier" : std::to_string(driver / 1000));
  }
}

} // namespace gbench::cuda
