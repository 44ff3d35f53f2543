#include "check/saved_nodes.hpp"

#include "analyze/history/run_order.hpp"
#include "analyze/read/reader.hpp"
#include "check/cells.hpp"
#include "check/parallel.hpp"
#include "check/row_reader.hpp"
#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench::check {
namespace {

std::vector<NodeRecord> nodes_in(const std::string& file, analyze::Glossary& glossary) {
  std::vector<NodeRecord> nodes;
  std::string fault = "it has no rows, as when a node stops at the start";
  try {
    const analyze::ResultSet results =
        read_results({file}, glossary, analyze::Unknown::text, &columns_read());
    if (results.frame.find("verdict") != nullptr) {
      throw UsageError("{} holds verdicts, and not results; save those with `gbench check -o FILE`",
                       file);
    }
    if (results.sources.front().is_idle_shard) {
      return {};
    }
    nodes = records_of(results.frame);
  } catch (const FileError& error) {
    if (std::error_code unknown; file != "-" && !fs::exists(file, unknown)) {
      throw;
    }
    fault = error.what();
  }
  if (nodes.empty()) {
    nodes.push_back({.host = "", .incomplete = fault});
  }
  for (NodeRecord& node : nodes) {
    node.file = file;
    node.host = node.host.empty() ? fs::path(file).stem().string() : node.host;
  }
  return nodes;
}

bool is_same_run(const NodeRecord& node, const NodeRecord& rank) {
  if (node.ranks.empty() || rank.ranks.empty() || node.level != rank.level ||
      node.ranks.contains(*rank.ranks.begin())) {
    return false;
  }
  // A launcher starts its ranks within this many seconds. The first release's rows have no date.
  constexpr std::time_t start_spread = 300;
  const auto start = analyze::seconds_of(node.date, node.file);
  const auto other_start = analyze::seconds_of(rank.date, rank.file);
  return !start || !other_start || std::abs(*start - *other_start) <= start_spread;
}

void merge(NodeRecord& node, NodeRecord rank) {
  node.ranks.merge(rank.ranks);
  node.visible_gpus = std::fmax(node.visible_gpus, rank.visible_gpus);
  for (const auto member :
       {&NodeRecord::incomplete, &NodeRecord::missing_gpus, &NodeRecord::driver_fault}) {
    if ((node.*member).empty()) {
      node.*member = rank.*member;
    }
  }
  std::ranges::move(rank.devices, std::back_inserter(node.devices));
}

/// A launcher that binds GPUs gives each of them the id 0.
void tell_gpus_apart(NodeRecord& node) {
  std::map<std::string, std::set<std::string>> addresses;
  for (const DeviceRecord& device : node.devices) {
    addresses[device.id].insert(device.address);
  }
  for (DeviceRecord& device : node.devices) {
    if (device.is_gpu && addresses[device.id].size() > 1) {
      device.id = device.address;
    }
  }
}

} // namespace

std::vector<NodeRecord> read_nodes(const Names& files, const analyze::Glossary& glossary) {
  std::vector<std::vector<NodeRecord>> of_file(files.size());
  for_each_in_parallel(files.size(), [&, own = glossary](std::size_t index) mutable {
    of_file[index] = nodes_in(files[index], own);
  });
  std::vector<NodeRecord> nodes;
  std::map<std::string, std::vector<std::size_t>> places_of_host;
  for (std::vector<NodeRecord>& runs : of_file) {
    for (NodeRecord& run : runs) {
      std::vector<std::size_t>& places = places_of_host[run.host];
      const auto same = std::ranges::find_if(
          places, [&](std::size_t place) { return is_same_run(nodes[place], run); });
      if (same != places.end()) {
        merge(nodes[*same], std::move(run));
      } else {
        places.push_back(nodes.size());
        nodes.push_back(std::move(run));
      }
    }
  }
  for (NodeRecord& node : nodes) {
    if (static_cast<double>(node.ranks.size()) < node.local_ranks && node.incomplete.empty()) {
      node.incomplete = fmt::format("only {} of this host's {} ranks are among the files",
                                    node.ranks.size(), node.local_ranks);
    }
    if (node.ranks.size() > 1) {
      tell_gpus_apart(node);
    }
  }
  return nodes;
}

} // namespace gbench::check
