#include "check/row_reader.hpp"

#include "check/cells.hpp"
#include "check/columns.hpp"
#include "check/figures.hpp"
#include "check/host_links.hpp"
#include "check/tests.hpp"
#include "gbench/throttling.hpp"

#include <algorithm>

namespace gbench::check {
namespace {

using analyze::RowIndex;

void add_once(Names& list, const std::string& item) {
  if (std::ranges::count(list, item) == 0) {
    list.push_back(item);
  }
}

/// Gathers one device's rows.
class DeviceReader {
public:
  explicit DeviceReader(const Cells& first) {
    record_.is_gpu = first.text(column::backend) == "cuda" || first.text(column::backend) == "hip";
    record_.id = record_.is_gpu ? first.text(column::device) : "";
    record_.address = first.text(column::device_address);
    record_.model = first.text(column::device_name);
    record_.ecc_errors_before = first.number(column::ecc_errors);
  }

  void add(const Cells& cells) {
    const std::string benchmark = cells.text(column::benchmark);
    const std::string state = cells.text(column::status);
    const std::string reason = state == status::ok ? "" : cells.text(column::reason);
    if (state == status::ok && cells.number("verify") == 0) {
      record_.first_reason = "its results were not verified";
      return;
    }
    record_.has_results |= state == status::ok;
    record_.first_reason = record_.first_reason.empty() ? reason : record_.first_reason;
    if (benchmark == path::gpu_memory_burn || benchmark == path::cpu_memory_burn) {
      add_interval(cells, record_.memory_test, state, reason);
    } else if (benchmark == path::gpu_compute_burn || benchmark == path::cpu_compute_burn) {
      add_interval(cells, record_.compute_burn, state, reason);
    } else if (std::optional<Figure> figure = figure_of(cells, benchmark)) {
      add_figure(record_, cells, std::move(*figure), state, reason);
    } else if (state == status::failed || state == status::wrong) {
      record_.other_results.add(state, fmt::format("`{}`: {}", benchmark, reason));
    }
    add_conditions(cells);
    if (record_.is_gpu) {
      add_health(cells);
      add_slowdown(cells, benchmark);
    }
    before_ = cells.row;
  }

  DeviceRecord finish() && {
    // The driver's list names the process that a row only knows of.
    if (record_.other_users.size() > 1) {
      std::erase(record_.other_users, unnamed_user);
    }
    set_link_peaks(record_);
    return std::move(record_);
  }

private:
  static inline const std::string unnamed_user = "another process is using it";

  static void add_interval(const Cells& cells, BurnRecord& burn, const std::string& state,
                           const std::string& reason) {
    burn.has_rows = true;
    burn.worst_status.add(state, reason);
    if (state == status::ok) {
      burn.rates.add(
          cells.number(cells.has(column::throughput) ? column::throughput : column::bandwidth));
    }
    burn.errors += std::fmax(cells.number(column::errors), 0);
    burn.seconds = std::fmax(burn.seconds, cells.number(column::elapsed));
    burn.whole_passes = std::fmax(burn.whole_passes, cells.number(column::whole_passes));
    burn.coverage = std::fmax(burn.coverage, cells.number(column::coverage));
  }

  void add_conditions(const Cells& cells) {
    if (cells.is_new(column::warnings, before_)) {
      for (const std::string& part : split(cells.text(column::warnings), ';')) {
        const std::string warning(trim(part));
        const bool is_user = warning.starts_with("another process is using");
        add_once(is_user ? record_.other_users : record_.conditions,
                 is_user ? unnamed_user : warning);
      }
    }
    if (cells.is_new(column::other_processes, before_)) {
      record_.lists_processes = true;
      if (const std::string users = cells.text(column::other_processes); users != no_processes) {
        add_once(record_.other_users,
                 users + (contains(users, ", ") ? " are" : " is") + " using it");
      }
    }
    const double limit = cells.number(column::power_limit);
    if (const double usual = cells.number(column::default_power_limit); limit < usual) {
      add_once(record_.conditions,
               fmt::format("its power limit is lowered from {:.0f} W to {:.0f} W", usual, limit));
    }
  }

  void add_health(const Cells& cells) {
    if (record_.fault.empty()) {
      record_.fault = cells.text(column::gpu_fault);
    }
    if (cells.has(column::nvml_error)) {
      record_.nvml_error = cells.text(column::nvml_error);
    }
    for (const auto& [reading, name] :
         {std::pair{&record_.ecc_errors, &column::ecc_errors},
          {&record_.lifetime_ecc_errors, &column::lifetime_ecc_errors},
          {&record_.remapped_rows, &column::remapped_rows},
          {&record_.remap_pending, &column::remap_pending},
          {&record_.remap_failed, &column::remap_failed},
          {&record_.nvlinks, &column::nvlinks}}) {
      *reading = std::fmax(*reading, cells.number(*name));
    }
    record_.active_nvlinks =
        std::fmin(record_.active_nvlinks, cells.number(column::active_nvlinks));
    record_.has_nvswitch |= cells.is_on(column::has_nvswitch);
  }

  void add_slowdown(const Cells& cells, const std::string& benchmark) {
    SlowdownRecord& slowdown = record_.slowdown;
    slowdown.highest_celsius =
        std::fmax(slowdown.highest_celsius, cells.number(column::temperature));
    // Arithmetic alone reaches the power limit of a healthy GPU.
    slowdown.was_throttled |= cells.is_on(column::throttled) && !benchmark.starts_with("compute");
    if (!cells.has(column::throttle_reasons)) {
      return;
    }
    ++slowdown.rows;
    // NVML has no reading for locked clocks. Without a cause, a GPU under load is at its highest.
    if (const double clock = cells.number(column::clock);
        benchmark == path::vector && clock < 0.9 * cells.number(column::device_clock) &&
        cells.text(column::throttle_reasons) == throttling::none) {
      add_once(record_.conditions,
               fmt::format("its clock is {:.0f} MHz for no reported cause, as when it is locked",
                           clock / 1e6));
    }
    for (const std::string& reason : split(cells.text(column::throttle_reasons), ' ')) {
      slowdown.reasons.insert(reason);
      if (reason == throttling::software_thermal) {
        ++slowdown.hot_rows;
        slowdown.hot_seconds += std::fmax(cells.number("interval"), 0);
      } else if (reason == throttling::set_clocks) {
        add_once(record_.conditions, "its clocks are locked or set lower");
      }
    }
  }

  DeviceRecord record_;
  std::optional<RowIndex> before_;
};

NodeRecord record_of(const Columns& columns, const analyze::Rows& rows) {
  const Cells first{columns, rows.front()};
  NodeRecord node{.host = first.text(column::host),
                  .level = first.text(column::check),
                  .date = first.text(column::date),
                  .visible_gpus = first.number(column::visible_gpus),
                  .expected_gpus = first.number(column::expected_gpus),
                  .local_ranks = first.number(column::local_ranks),
                  .missing_gpus = first.text(column::missing_gpus),
                  .hidden_gpus = first.text(column::hidden_gpus),
                  .driver_fault = first.text(column::driver_fault)};
  if (first.has(column::rank)) {
    node.ranks.insert(static_cast<std::int64_t>(first.number(column::rank)));
  }
  if (!node.level.empty() && std::ranges::none_of(rows, [&](RowIndex row) {
        return Cells{columns, row}.is_on(column::check_finished);
      })) {
    node.incomplete = "the check did not reach its end";
  }
  // A skipped row may not know its device, and then says nothing of it.
  analyze::Rows placed = rows;
  std::erase_if(placed, [&](RowIndex row) {
    return !columns[column::backend].has(row) ||
           (!columns[column::time].has(row) && columns[column::reason].text(row) == cpu_left_out);
  });
  for (const analyze::Rows& own :
       analyze::group_rows(placed, {&columns[column::backend], &columns[column::device]})) {
    DeviceReader reader({columns, own.front()});
    for (const RowIndex row : own) {
      reader.add({columns, row});
    }
    node.devices.push_back(std::move(reader).finish());
  }
  return node;
}

} // namespace

std::vector<NodeRecord> records_of(const analyze::Frame& frame) {
  const Columns columns(frame);
  std::vector<NodeRecord> nodes;
  for (const analyze::Rows& rows :
       analyze::group_rows(frame.all_rows(), {&columns[column::host], &columns[column::date],
                                              &columns[column::rank]})) {
    nodes.push_back(record_of(columns, rows));
  }
  return nodes;
}

} // namespace gbench::check
