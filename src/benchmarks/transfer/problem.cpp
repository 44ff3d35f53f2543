#include "benchmarks/transfer/problem.hpp"

#include "benchmarks/byte_size.hpp"
#include "benchmarks/numa_options.hpp"
#include "benchmarks/patterns.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <bit>

namespace gbench::transfer {

const Text direction{{.name = "direction",
                      .role = Role::problem,
                      .help = "Host to device, device to host, both at once, within the GPU, or to "
                              "another GPU",
                      .when_unset = "all that the machine has",
                      .choices = {{"h2d"}, {"d2h"}, {"both"}, {"d2d"}, {"peer"}}}};

const Integer size{{.name = "size",
                    .role = Role::problem,
                    .unit = "bytes",
                    .help = "The bytes of one copy",
                    .when_unset = "128MiB to or from the host, else 1GiB",
                    .minimum = 1,
                    .accepts_bytes = true,
                    .placeholder = "BYTES"}};

const Text host_memory{{.name = "host-memory",
                        .role = Role::problem,
                        .help = "Whether the host's buffer is locked in memory",
                        .when_unset = "pinned",
                        .choices = {{"pinned"}, {"pageable"}}}};

const Integer peer{{.name = "peer",
                    .role = Role::problem,
                    .help = "The id of the GPU that is copied to, or all",
                    .when_unset = "the next GPU",
                    .maximum = 1e6,
                    .placeholder = "ID"}};

namespace {

/// Options that only some directions have narrow the default to those.
Names default_directions(const Typed& typed, const DeviceInfo& device) {
  const bool names_host = typed.has(host_memory) || typed.has(options::memory_node);
  const bool names_neither = !names_host && !typed.has(peer);
  Names directions;
  if (names_host || names_neither) {
    directions = {"h2d", "d2h"};
    if (typed.swept.contains(&host_memory) || !is_pageable(typed.point)) {
      directions.emplace_back("both");
    }
  }
  if (names_neither) {
    directions.emplace_back("d2d");
  }
  if (typed.has(peer) || (names_neither && !device.peers.empty())) {
    directions.emplace_back("peer");
  }
  return directions;
}

Names all_peers(const Typed& typed, const DeviceInfo& device) {
  // Where the device is swept too, the first one is a peer of the others.
  const bool has_own_id = typed.swept.contains(&options::device) || device.peers.empty();
  std::set<int> ids(&device.id, &device.id + (has_own_id ? 1 : 0));
  std::ranges::transform(device.peers, std::inserter(ids, ids.end()), &Peer::id);
  Names words;
  std::ranges::transform(ids, std::back_inserter(words), [](int id) { return std::to_string(id); });
  return words;
}

void choose_peer(Point& point, const DeviceInfo& device) {
  if (device.peers.empty()) {
    throw Unsupported(&peer, "a copy to a peer needs a second GPU, and gbench sees only one");
  }
  const auto next = std::ranges::upper_bound(device.peers, device.id, {}, &Peer::id);
  const std::int64_t id =
      point.choose(peer, (next == device.peers.end() ? device.peers.front() : *next).id);
  if (id == device.id) {
    point.refuse_here(peer, "that is the GPU itself; --direction d2d copies within it");
  }
  if (std::ranges::count(device.peers, id, &Peer::id) == 0) {
    point.refuse(peer, fmt::format("the ids are 0 to {}", device.peers.size()));
  }
}

/// At this size a fixed cost of some microseconds is a few thousandths of the time.
std::uint64_t default_bytes(const Point& point, const DeviceInfo& device) {
  const std::uint64_t wanted = (crosses_host_link(point) ? 128 : 1024) * mebibyte;
  return device.memory_bytes == 0 ? wanted
                                  : std::min(wanted, std::bit_floor(device.memory_bytes / 8));
}

std::vector<PlannedCase> transfer_rows(const Point& point) {
  if (point[direction] == "both") {
    return {{"h2d", point}, {"d2h", point}};
  }
  return {{point[direction], point}};
}

SamplingDefaults sampling_defaults(const Point& point) {
  SamplingDefaults defaults{.cache = Cache::warm, .timeout = 0.25};
  if (point[direction] == "both") {
    defaults.why_no_batches = "each copy starts together with one in the other direction";
  }
  if (crosses_host_link(point) && is_pageable(point)) {
    defaults.why_no_gate = "the call that queues a pageable copy waits for the GPU";
  }
  return defaults;
}

} // namespace

bool crosses_host_link(const Point& point) {
  return point[direction] != "d2d" && point[direction] != "peer";
}

bool is_pageable(const Point& point) {
  return point.value_or(host_memory, "") == "pageable";
}

bool is_direct(const Point& point, const DeviceInfo& device) {
  return std::ranges::find(device.peers, point[peer], &Peer::id)->is_direct;
}

Plan plan_transfer(Point point, const DeviceInfo& device) {
  point.choose(size, static_cast<std::int64_t>(default_bytes(point, device)));
  check_byte_size(point, size);
  const std::uint64_t routes = point[direction] == "both" ? 2 : 1;
  const std::uint64_t buffer = Patterns::whole_bytes(point.count(size));
  std::vector<IdleOption> idle;
  const auto leave_out = [&](const Parameter& option, const std::string& reason) {
    point.set(option, Unset{});
    idle.push_back({&option, reason});
  };
  if (crosses_host_link(point)) {
    point.choose(host_memory, "pinned");
    point.choose(options::memory_node, device.nearest_node);
    check_numa_nodes(point, device, size, routes * buffer);
    if (routes > 1 && is_pageable(point)) {
      point.refuse_here(direction, "pageable copies keep the host busy, so two cannot run at once");
    }
  } else {
    for (const Parameter* option : Parameters{&host_memory, &options::memory_node}) {
      leave_out(*option, "only h2d, d2h and both have a buffer on the host");
    }
  }
  if (point[direction] == "peer") {
    choose_peer(point, device);
  } else {
    leave_out(peer, "only --direction peer copies to another GPU");
  }
  // One more buffer is the destination within the GPU, or else the verifier's.
  return {.point = point,
          .memory_bytes = (routes + 1) * buffer,
          .cases = transfer_rows(point),
          .idle_options = idle,
          .sized_by = &size,
          .peer = point.has(peer) ? std::optional(static_cast<int>(point[peer])) : std::nullopt};
}

Benchmark with_problem(Benchmark benchmark) {
  benchmark.work = memory_traffic(
      "The bytes that cross the link one way; for d2d, those read plus those written. bandwidth is "
      "those bytes over the median time, in GB/s. percent-of-peak is of the PCIe link's rate, or "
      "for d2d of the memory's.");
  benchmark.device = DeviceKind::gpu;
  benchmark.headline.summary_keys = {&direction, &host_memory};
  benchmark.parameters.insert(benchmark.parameters.begin(),
                              {&direction, &size, &host_memory, &options::memory_node, &peer});
  benchmark.device_ranges = {
      {&direction, default_directions, true}, memory_node_range(), {&peer, all_peers}};
  benchmark.matrices = {{&options::device, &peer}, {&options::device, &options::memory_node}};
  benchmark.columns = {{.name = "link-generation"},
                       {.name = "link-width"},
                       {.name = "link-hops", .type = Type::text},
                       {.name = "direct", .type = Type::flag}};
  benchmark.table_columns = {"bandwidth", "percent-of-peak", "time", "noise", "samples", "direct"};
  benchmark.smoke_tests = {"--size [1,4,4099,70001] --direction [h2d,d2h,both,d2d]"};
  benchmark.sampling_defaults = sampling_defaults;
  benchmark.rows = transfer_rows;
  return benchmark;
}

} // namespace gbench::transfer
