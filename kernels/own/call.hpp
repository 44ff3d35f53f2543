#pragma once

// gbench uses this struct to call a function that a host compiler has built from the user's file.
// This file is shared with the host.

namespace gbench_own {

struct Call {
  /// The address of each argument's value.
  void** arguments;
  /// A GPU kernel gets three extents in each of these two, and the size of its dynamic shared
  /// memory.
  const unsigned* grid;
  const unsigned* block;
  unsigned shared_bytes;
  /// If set, the kernel is not launched, and this gets the four numbers of KernelResources.
  int* resources;
};

} // namespace gbench_own
