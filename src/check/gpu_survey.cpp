#include "check/gpu_survey.hpp"

#include "base/console.hpp"
#include "base/launcher.hpp"
#include "base/text.hpp"
#include "check/columns.hpp"

#include <algorithm>

namespace gbench::check {
namespace {

/// A login node has the driver and no GPU, and a job that asked for none sees none.
bool only_lacks_gpus(const std::string& driver_fault) {
  return contains(driver_fault, "no CUDA-capable device") || contains(driver_fault, "stub") ||
         contains(driver_fault, "CUDA_VISIBLE_DEVICES");
}

/// Counts the listed GPUs that the variable names. As in CUDA, the first bad entry ends the list.
std::size_t count_named(const std::string& variable, const std::vector<ListedGpu>& listed) {
  std::set<std::string> named;
  for (const std::string& entry : split(variable, ',')) {
    const std::string word(trim(entry));
    bool is_listed = false;
    for (std::size_t index = 0; index < listed.size(); ++index) {
      is_listed |= word == std::to_string(index) ||
                   (word.starts_with("GPU-") && listed[index].uuid.starts_with(word));
    }
    if (!is_listed || !named.insert(word).second) {
      break;
    }
  }
  return named.size();
}

} // namespace

GpuSurvey::GpuSurvey(const Options& options, Machine& machine, Workers& workers)
    : options_(options) {
  if (!options.tests_gpus) {
    return;
  }
  // NVML starts while CUDA does.
  const std::unique_ptr<Worker> lister = workers.start_process();
  lister->send(order::ListGpus{}, options.hang_seconds, "NVML");
  const std::vector<DeviceInfo> visible = visible_gpus(machine);
  const bool has_driver_failed = !node_cells_.empty();
  node_cells_.emplace_back(column::visible_gpus, std::int64_t{std::ssize(visible)});
  if (has_driver_failed) {
    return;
  }
  choose(visible);
  for (Gpu& gpu : gpus_) {
    gpu.reader = workers.start_process();
  }
  const Reply reply = read_health(&Gpu::before, options.hang_seconds, lister.get()).back();
  if (const auto* failure = std::get_if<reply::Failure>(&reply)) {
    node_cells_.emplace_back(column::driver_fault, failure->reason);
  } else {
    note_missing(std::get<reply::ListedGpus>(reply).list, visible);
  }
}

std::vector<DeviceInfo> GpuSurvey::visible_gpus(Machine& machine) {
  try {
    return machine.devices(options_.backend.empty() ? machine.present_gpu_backend()
                                                    : options_.backend);
  } catch (const NoDevice& error) {
    const std::string fault =
        options_.backend.empty() ? std::string(trim(machine.driver_faults())) : error.what();
    if (!fault.empty() && (!options_.backend.empty() || !only_lacks_gpus(fault))) {
      node_cells_.emplace_back(column::driver_fault, join(split(fault, '\n'), "; "));
    } else if (options_.tests_cpu) {
      console::note(machine.no_gpu_note("the CPU alone is tested"));
    }
    return {};
  }
}

void GpuSurvey::choose(const std::vector<DeviceInfo>& visible) {
  std::set<std::int64_t> ids(options_.gpu_ids.begin(), options_.gpu_ids.end());
  // An id that the node should have is a missing GPU, and gets that verdict.
  if (!ids.empty() && *ids.rbegin() >= std::max<std::int64_t>(std::ssize(visible),
                                                              options_.expected_gpus.value_or(0))) {
    throw NoDevice("--device {}: there is no such GPU; gbench sees {}", *ids.rbegin(),
                   visible.size());
  }
  if (const Rank rank = launcher_rank().value_or(Rank{});
      ids.empty() && rank.local_count > 1 && !visible.empty()) {
    // Between them, the ranks of a host take every GPU.
    for (std::int64_t id = rank.local_number % std::ssize(visible); id < std::ssize(visible);
         id += rank.local_count) {
      ids.insert(id);
    }
  }
  for (const DeviceInfo& device : visible) {
    if (ids.empty() || ids.contains(device.id)) {
      gpus_.push_back({device});
    }
  }
}

const GpuSurvey::Gpu* GpuSurvey::find(std::int64_t id) const {
  const auto found = std::ranges::find(gpus_, id, [](const Gpu& gpu) { return gpu.device.id; });
  return found == gpus_.end() ? nullptr : &*found;
}

std::vector<Reply> GpuSurvey::read_health(GpuHealth Gpu::* into, double seconds, Worker* other) {
  std::vector<Gpu*> asked;
  std::vector<Worker*> readers;
  for (Gpu& gpu : gpus_) {
    if (gpu.reader->is_usable()) {
      gpu.reader->send(order::ReadHealth{gpu.device}, seconds, "NVML");
      asked.push_back(&gpu);
      readers.push_back(gpu.reader.get());
    }
  }
  if (other != nullptr) {
    readers.push_back(other);
  }
  std::vector<Reply> replies = Worker::receive_all(readers);
  for (std::size_t place = 0; place < asked.size(); ++place) {
    const auto* failure = std::get_if<reply::Failure>(&replies[place]);
    asked[place]->*into = failure != nullptr ? GpuHealth{.fault = failure->reason}
                                             : std::get<GpuHealth>(replies[place]);
  }
  return replies;
}

void GpuSurvey::read_again() {
  // NVML has started by now, and a GPU that hung in a test has already used up some time.
  read_health(&Gpu::after, options_.hang_seconds / 2, nullptr);
  for (const Gpu& gpu : gpus_) {
    gpu.reader->dismiss();
  }
}

void GpuSurvey::note_missing(const std::vector<ListedGpu>& listed,
                             const std::vector<DeviceInfo>& visible) {
  if (options_.backend == "hip" || (!visible.empty() && visible.front().backend == "hip")) {
    return;
  }
  Names missing;
  Names unseen;
  for (const ListedGpu& gpu : listed) {
    const auto is_same = [&](const DeviceInfo& device) {
      return device.uuid == gpu.uuid || lower(device.address) == gpu.place;
    };
    if (!gpu.fault.empty()) {
      missing.push_back(fmt::format("{} ({})", gpu.place, gpu.fault));
    } else if (std::ranges::none_of(visible, is_same)) {
      unseen.push_back(gpu.place + " (CUDA does not see it)");
    }
  }
  // Some drivers show CUDA nothing but one MIG instance, once there is any.
  const bool has_mig = std::ranges::any_of(listed, &ListedGpu::has_mig);
  if (const char* variable = std::getenv("CUDA_VISIBLE_DEVICES")) {
    // NVML does not heed it, so the GPUs that it leaves out may be another job's.
    const std::size_t named = count_named(variable, listed);
    if (has_mig || named <= visible.size()) {
      return;
    }
    missing.push_back(
        fmt::format("{} of the {} that CUDA_VISIBLE_DEVICES names", named - visible.size(), named));
  } else if (!has_mig) {
    missing.insert(missing.end(), unseen.begin(), unseen.end());
  } else if (!unseen.empty()) {
    node_cells_.emplace_back(column::hidden_gpus, join(unseen, ", "));
  }
  if (!missing.empty()) {
    node_cells_.emplace_back(column::missing_gpus, join(missing, ", "));
  }
}

} // namespace gbench::check
