#pragma once

// All tunings and rivals of one problem share its inputs and the right results.

#include "own_kernel/array.hpp"

#include <list>

namespace gbench::own {

/// Values in the host's memory, and while they are in use also in a GPU's.
struct StoredValues {
  Buffer on_host;
  std::uint64_t bytes = 0;
  Buffer on_gpu{};

  [[nodiscard]] const void* in(const Memory& memory) const {
    return (memory.is_gpu() ? on_gpu : on_host).get();
  }
};

struct RightResult {
  StoredValues values;
  /// Every member is set except `values`.
  RightValues judging{};
  /// What the relative tolerance is a share of.
  double scale = 0;
  /// The largest change that one launch on the first set makes to an `inout` array.
  double largest_change = 0;
  std::uint64_t finite = 0;
  std::uint64_t unwritten = 0;
};

/// The key is the place in the list of arguments.
using RightResults = std::map<std::size_t, RightResult>;

enum class DataSet : std::uint8_t {
  /// The data are as the file describes them. Only this one is timed.
  first,
  /// Other random values, of both signs where the file does not say otherwise.
  second,
  /// This replaces `second` if negative values leave no result finite.
  second_positive,
};

struct ProblemData {
  std::uint64_t seed = 0;
  /// The .npy inputs, by their place.
  std::map<std::size_t, StoredValues> files{};
  RightResults first{};
  /// The results after a second launch in a row on the first set. This is empty unless batches
  /// update a result in place.
  RightResults twice{};
  /// This is empty if no input is random.
  RightResults second{};
  DataSet second_set = DataSet::second;

  /// Returns what an array that is an input, or is restored, holds before a launch.
  [[nodiscard]] Contents contents_of(const Instance& instance, std::size_t place, DataSet set,
                                     const Memory& memory) const;
  void for_each_stored(const std::function<void(StoredValues&)>& visit);
};

struct DataNeeds {
  bool verifies = true;
  bool has_batches = true;
};

/// Returns an upper bound on the bytes of a ProblemData.
std::uint64_t stored_bytes(const Instance& instance, const DataNeeds& needs);

/// Keeps the data of recent problems, so that the reference runs once for all their points.
class ProblemCache {
public:
  /// The result is also on the device. Throws UsageError where the file is at fault, and
  /// PointFailure.
  std::shared_ptr<const ProblemData> data_for(const Instance& instance, const Point& point,
                                              const DataNeeds& needs, Device& device);

private:
  struct Entry {
    std::string key;
    std::shared_ptr<ProblemData> data;
    std::uint64_t bytes;
  };

  /// The most recent comes first, and only that one is on a GPU.
  std::list<Entry> entries_;
};

} // namespace gbench::own
