#pragma once

#include "check/options.hpp"
#include "run/workers/workers.hpp"

namespace gbench::check {

/// Which GPUs the node has, and what their driver says of them. Each GPU is asked by a process of
/// its own, so one that does not answer holds up no other.
class GpuSurvey {
public:
  struct Gpu {
    DeviceInfo device;
    /// This is read while gbench has no context, so that each listed process is another user's.
    GpuHealth before{};
    GpuHealth after{};
    std::unique_ptr<Worker> reader{};
  };

  /// Reads each GPU's health. Throws NoDevice for an id that is not there.
  GpuSurvey(const Options& options, Machine& machine, Workers& workers);

  /// Returns the GPUs that are to be tested.
  [[nodiscard]] const std::vector<Gpu>& gpus() const { return gpus_; }
  /// Returns null for a GPU that is not to be tested.
  [[nodiscard]] const Gpu* find(std::int64_t id) const;
  /// Returns the cells that say whether each GPU is there.
  [[nodiscard]] const Results& node_cells() const { return node_cells_; }

  /// Reads each GPU's health again. Call it after the tests' workers have ended.
  void read_again();

private:
  std::vector<DeviceInfo> visible_gpus(Machine& machine);
  void choose(const std::vector<DeviceInfo>& visible);
  /// The last reply is that of `other`, if it is not null.
  std::vector<Reply> read_health(GpuHealth Gpu::* into, double seconds, Worker* other);
  void note_missing(const std::vector<ListedGpu>& listed, const std::vector<DeviceInfo>& visible);

  const Options& options_;
  std::vector<Gpu> gpus_;
  Results node_cells_;
};

} // namespace gbench::check
