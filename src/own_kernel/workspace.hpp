#pragma once

#include "own_kernel/problem_data.hpp"

namespace gbench::own {

/// The arrays that a user's kernel works on, and the kernel with its arguments.
class Workspace {
public:
  Workspace(Instance instance, const Program& program, std::shared_ptr<const ProblemData> data,
            Device& device);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() = default;

  [[nodiscard]] const Instance& instance() const { return instance_; }
  [[nodiscard]] const ProblemData& data() const { return *data_; }
  [[nodiscard]] const Memory& memory() const { return memory_; }
  /// The key is the array's place in the list of arguments.
  [[nodiscard]] const std::map<std::size_t, Array>& arrays() const { return arrays_; }
  [[nodiscard]] DataSet data_set() const { return set_; }
  [[nodiscard]] Contents contents_of(std::size_t place) const {
    return data_->contents_of(instance_, place, set_, memory_);
  }
  [[nodiscard]] std::int64_t launches_since_reset() const { return launches_since_reset_; }
  /// The result is right only after a launch, which may have raised the limit on shared memory.
  [[nodiscard]] KernelResources resources() const;

  /// Gives the `in` arrays that set's values. The others get them from the next `reset`.
  void use(DataSet set);
  /// Fills the `in` arrays with zeros, or gives them their values again.
  void hide_inputs(bool hidden) const;
  /// Gives the arrays that launches update their first contents.
  void reset();
  void launch();

  /// A launcher that waits for the GPU need not use its stream, so it must find the GPU idle.
  void keep_idle_before_launches() { waits_before_launch_ = true; }
  void wait_if_needed() const;

private:
  Instance instance_;
  std::shared_ptr<const ProblemData> data_;
  Memory memory_;
  Kernel kernel_;
  /// Whether the device launches it, and not a function of the program.
  bool is_launched_directly_;
  std::map<std::size_t, Array> arrays_;
  ArgumentList arguments_;
  KernelResources resources_;
  DataSet set_ = DataSet::first;
  std::int64_t launches_since_reset_ = 0;
  bool waits_before_launch_ = false;
};

} // namespace gbench::own
