#include "benchmarks/arithmetic.hpp"
#include "benchmarks/transfer/cases.hpp"
#include "benchmarks/transfer/problem.hpp"
#include "benchmarks/transfer/transfer.hpp"
#include "transfer/arguments.hpp"

#include <algorithm>

namespace gbench::transfer {
namespace {

const Integer blocks{{.name = "blocks",
                      .help = "The blocks of the kernel, which take tiles of 16 KiB in turn",
                      .when_unset = "a few for each multiprocessor; for d2d, one for each tile",
                      .minimum = 1,
                      .maximum = 1 << 22,
                      .tries = {"[16-4096:*2]"}}};

std::vector<Case> prepare_engine(const Plan& plan, Device& device) {
  return make_cases(
      plan, device,
      [&device, bytes = plan.point.count(size)](const Endpoint& to, const Endpoint& from,
                                                std::uint64_t shift, Queue queue) {
        device.copy(Patterns::content_of(to.memory.get()), from.memory.get() + shift, bytes, queue);
      });
}

Program kernel_program() {
  return {.file = "transfer/gpu.cu",
          .entry_points = {{"transfer", "TransferArguments", sizeof(TransferArguments)}}};
}

std::int64_t default_blocks(const Point& point, const DeviceInfo& device) {
  const std::int64_t tiles =
      ceil_div(point[size], std::int64_t{16} * transfer_block_size * transfer_unroll);
  // Two blocks for each multiprocessor cover the host link's latency many times over, and leave
  // room for the opposite direction's kernel.
  const std::int64_t most = point[direction] == "d2d" ? static_cast<std::int64_t>(blocks.maximum)
                                                      : std::int64_t{std::max(device.units, 1)} *
                                                            (crosses_host_link(point) ? 2 : 4);
  return std::min(tiles, most);
}

Plan check_kernel(const Point& typed, const DeviceInfo& device) {
  Point point = plan_transfer(typed, device).point;
  if (is_pageable(point)) {
    point.refuse_here(host_memory, "a kernel can reach only pinned memory; use copy-engine");
  }
  if (point.has(peer) && !is_direct(point, device)) {
    point.refuse_here(typed.has(peer) ? static_cast<const Parameter&>(peer) : direction,
                      fmt::format("GPU {} has no direct access to GPU {}; use copy-engine",
                                  device.id, point[peer]));
  }
  point.choose(blocks, default_blocks(point, device));
  return plan_transfer(point, device);
}

std::vector<Case> prepare_kernel(const Plan& plan, Device& device) {
  const Kernel kernel = device.load(kernel_program(), "transfer");
  return make_cases(
      plan, device,
      [kernel, grid = static_cast<u32>(plan.point[blocks]), bytes = plan.point.count(size)](
          const Endpoint& to, const Endpoint& from, std::uint64_t shift, Queue queue) {
        kernel({.grid = {grid, 1, 1}, .block = {transfer_block_size, 1, 1}, .queue = queue},
               TransferArguments{reinterpret_cast<u8*>(Patterns::content_of(to.mapped)),
                                 reinterpret_cast<const u8*>(from.mapped + shift), bytes});
      });
}

} // namespace

Benchmark copy_engine() {
  return with_problem({.path = "transfer cuda-hip copy-engine",
                       .summary = "Copies by the GPU's DMA engines, as cudaMemcpyAsync makes them",
                       .example = "--direction '[h2d,d2h]' --size '[4-64Mi:*16]'",
                       .fastest = true,
                       .check = plan_transfer,
                       .programs = [](const Plan&) { return std::vector{Patterns::program()}; },
                       .prepare = prepare_engine});
}

Benchmark copy_kernel() {
  return with_problem(
      {.path = "transfer cuda-hip kernel",
       .summary = "Copies by a kernel's loads and stores",
       .example = "--direction peer --device all --peer all",
       .parameters = {&blocks},
       .check = check_kernel,
       .programs = [](const Plan&) { return std::vector{Patterns::program(), kernel_program()}; },
       .prepare = prepare_kernel});
}

} // namespace gbench::transfer
