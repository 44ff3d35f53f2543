#include "results/burn_table.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "gbench/throttling.hpp"
#include "results/burn_summary.hpp"
#include "results/layout.hpp"

#include <array>
#include <cstdint>

namespace gbench {
namespace {

/// The later rows are not known when the first is printed, so the widths are fixed.
struct FixedColumn {
  const char* title;
  std::size_t width;
};

constexpr std::array<FixedColumn, 8> fixed_columns{{{"device", 6},
                                                    {"elapsed", 8},
                                                    {"rate", 14},
                                                    {"of peak", 7},
                                                    {"clock", 8},
                                                    {"power", 6},
                                                    {"temp.", 6},
                                                    {"errors", 6}}};

std::string line_of(const Names& cells, const std::string& notes, std::size_t page_width) {
  std::string line;
  for (std::size_t place = 0; place < cells.size(); ++place) {
    const std::size_t width = display_width(cells[place]);
    line += std::string(std::max(fixed_columns.at(place).width, width) - width, ' ') +
            cells[place] + "  ";
  }
  if (display_width(line + notes) <= page_width) {
    line += printable(notes);
  } else if (!notes.empty()) {
    line.erase(line.find_last_not_of(' ') + 1);
    line += "\n    " + join(lines_within(printable(notes), page_width - 4), "\n    ");
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

std::string rate_of(const Row& row) {
  Rate rate = burn_rate(row);
  rate = reaches_trillions(rate) ? in_trillions(rate) : rate;
  return row.is_ok() ? fmt::format("{:.1f} {}", rate.number, rate.unit) : "-";
}

class BurnTableWriter : public Writer {
public:
  BurnTableWriter(Sink& sink, const Schema& schema) : sink_(sink), schema_(schema) {}

  void add(const Row& row) override {
    summary_.add(row);
    console::clear_progress();
    if (const std::string title = title_of(row); std::exchange(title_, title) != title) {
      page_->title(title);
      Names titles;
      std::ranges::transform(fixed_columns, std::back_inserter(titles), &FixedColumn::title);
      sink_.write(line_of(titles, "", width_));
    }
    const auto cell = [&](const std::string& name, Unit unit) {
      return display({.name = name, .unit = unit}, row[name]);
    };
    const double elapsed = row.number(column::elapsed);
    const std::string reasons = row.text(column::throttle_reasons);
    std::string notes = reasons == throttling::none ? "" : reasons;
    if (!row.is_ok()) {
      notes = row.text(column::status) + ": " + row.text(column::reason);
    }
    sink_.write(
        line_of({row.text(column::device), elapsed >= 0 ? fmt::format("{:.2f} s", elapsed) : "-",
                 rate_of(row), cell(column::percent_of_peak, Unit::percent),
                 cell(column::clock, Unit::hertz), cell(column::power, Unit::watts),
                 cell(column::temperature, Unit::celsius), cell(column::errors, Unit::none)},
                notes, width_));
  }

  void finish() override {
    console::clear_progress();
    summary_.print(*page_);
  }

private:
  /// Devices that burn at the same time share it.
  [[nodiscard]] std::string title_of(const Row& row) const {
    Names parts{row.text(column::benchmark)};
    for (const Column& column : schema_) {
      const bool is_shown =
          column.kind == Kind::problem || (column.typed && column.kind == Kind::tuning);
      if (is_shown && is_set(row[column.name])) {
        parts.push_back(column.name + " " + row.text(column.name));
      }
    }
    return join(parts, ", ");
  }

  Sink& sink_;
  const Schema& schema_;
  std::unique_ptr<Page> page_ = make_terminal_page(sink_);
  std::size_t width_ = sink_.width().value_or(SIZE_MAX);
  std::string title_;
  BurnSummary summary_;
};

class BurnSummaryWriter : public Writer {
public:
  void add(const Row& row) override { summary_.add(row); }

  void finish() override {
    console::clear_progress();
    Sink sink = Sink::standard_error();
    summary_.print(*make_terminal_page(sink));
  }

private:
  BurnSummary summary_;
};

} // namespace

std::unique_ptr<Writer> make_burn_table_writer(Sink& sink, const Schema& schema) {
  return std::make_unique<BurnTableWriter>(sink, schema);
}

std::unique_ptr<Writer> make_burn_summary_writer() {
  return std::make_unique<BurnSummaryWriter>();
}

} // namespace gbench
