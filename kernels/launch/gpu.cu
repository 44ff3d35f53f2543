// Each kernel has one thread, which does nothing or waits.

#include "common/gpu.hpp"
#include "launch/busy_wait.hpp"

KERNEL void empty(WaitArguments /*arguments*/) {}

KERNEL void empty_counted(WaitArguments arguments) {
  atomicAdd(arguments.counter, 1ULL);
}

KERNEL void waiting(WaitArguments arguments) {
  busy_wait(arguments.ticks);
}

KERNEL void waiting_counted(WaitArguments arguments) {
  busy_wait(arguments.ticks);
  atomicAdd(arguments.counter, 1ULL);
}
