#pragma once

// What a kernel that was compiled for the emulator shares with the scheduler that runs it.

struct EmulatedIndex {
  unsigned x;
  unsigned y;
  unsigned z;
};

struct EmulatedThread {
  EmulatedIndex thread;
  EmulatedIndex block;
  EmulatedIndex block_size;
  EmulatedIndex grid_size;
  unsigned lane;
  void* dynamic_shared;
  void (*wait_for_block)();
  /// Waits for the warp's running lanes, and gives what each passed; 0 for a lane that has ended.
  const unsigned long long* (*gather_from_warp)(unsigned long long own);
};

/// The rate of the emulated wall clock, as on AMD's MI300.
constexpr unsigned long long emulated_clock_hertz = 100'000'000;
