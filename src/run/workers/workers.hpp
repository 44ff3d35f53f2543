#pragma once

#include "backends/machine.hpp"
#include "run/workers/server.hpp"
#include "run/workers/worker.hpp"

#include <tuple>

namespace gbench {

/// Opening a device, or setting up a small point, has hung after this many seconds.
inline constexpr double default_hang_seconds = 60;

/// How long a GPU may take before it counts as hung, in seconds.
struct OpeningLimits {
  double listing = default_hang_seconds;
  double opening = default_hang_seconds;
  /// A device that has failed to open this often in a row is not tried again at each later point.
  int attempts = 3;
};

/// A worker for each device that is in use. While this exists, it answers the machine's questions
/// about GPUs.
class Workers : public GpuInquiry {
public:
  /// `name` is the one that gbench was started under.
  Workers(std::string name, const KnownBenchmarks& benchmarks, Machine& machine);
  ~Workers() override;

  /// From now on, devices are opened and points are run in this process, as --profile needs.
  void use_own_process();
  [[nodiscard]] bool uses_own_process() const { return uses_own_process_; }

  /// Starts a process that belongs to no device. Throws PointFailure.
  [[nodiscard]] std::unique_ptr<Worker> start_process() const;

  /// Returns the device's worker, or a new one if the last has ended. A device that --together
  /// names more than once has a worker for each `copy`. Throws PointFailure if the device does not
  /// open.
  Worker& worker_of(const DeviceInfo& device, int copy);
  /// Begins what `worker_of` would wait for.
  void open_ahead(const DeviceInfo& device, int copy);
  /// Opens them all at the same time, and waits for the last.
  void open_all(const std::vector<DeviceInfo>& devices);
  /// Returns why the device does not open. It is empty if it does, or has not been tried.
  std::string why_not_open(const DeviceInfo& device) { return slot_of(device, 0).why_not_open; }
  /// From now on the device does not open, for this reason.
  void give_up(const DeviceInfo& device, const std::string& reason);
  void set_limits(const OpeningLimits& limits) { limits_ = limits; }

  /// Says that this worker has opened a context on another GPU too.
  void note_peer(const DeviceInfo& device, int copy, int peer);
  /// Returns the number of workers that have a context on the GPU.
  [[nodiscard]] std::size_t contexts_on(const DeviceInfo& device) const;

  /// Ends every worker, so that the next point has a fresh process. Returns the back end and id of
  /// each device whose worker hung in its clean-up.
  std::set<std::pair<std::string, int>> end_all();

  std::vector<DeviceInfo> devices(const std::string& backend) override;
  void open_ahead(const DeviceInfo& device) override { open_ahead(device, 0); }
  std::uint64_t free_memory(const DeviceInfo& device) override;

private:
  struct Slot {
    std::unique_ptr<Worker> worker;
    bool is_opening = false;
    std::uint64_t free_memory_bytes = 0;
    /// How often in a row the device has failed to open, and the last reason.
    int failures = 0;
    std::string why_not_open;
    std::set<int> peers;
  };

  Slot& slot_of(const DeviceInfo& device, int copy);
  std::unique_ptr<Worker> take_new_worker();
  static void finish_opening(Slot& slot, const Reply& reply);

  std::string name_;
  const KnownBenchmarks& benchmarks_;
  Machine& machine_;
  OpeningLimits limits_;
  bool uses_own_process_ = false;
  /// This worker has listed the GPUs. The first device takes it, so that the driver starts only
  /// once.
  std::unique_ptr<Worker> spare_;
  std::map<std::tuple<std::string, int, int>, Slot> slots_;
};

} // namespace gbench
