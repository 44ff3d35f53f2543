#include "results/table.hpp"

#include "base/text.hpp"
#include "results/burn_summary.hpp"
#include "results/layout.hpp"
#include "results/page.hpp"
#include "results/side_by_side.hpp"
#include "results/table_endings.hpp"

#include <algorithm>

namespace gbench {
namespace {

Style style_of(const Row& line) {
  const std::string state = line.text(column::status);
  if (state == status::failed || state == status::wrong) {
    return Style::bad;
  }
  return state == status::skipped ? Style::faint : Style::plain;
}

/// Files keep STREAM's own MB/s.
Row in_gigabytes(Row row) {
  if (row.text(column::bandwidth_unit) == megabytes_per_second.name) {
    row.set(column::bandwidth,
            row.number(column::bandwidth) * megabytes_per_second.size / gigabytes_per_second.size);
    row.set(column::bandwidth_unit, std::string(gigabytes_per_second.name));
  }
  return row;
}

/// Benchmarks of one family that report the same results are easy to compare in one table.
bool share_table(const Benchmark& one, const Benchmark& other) {
  return split(one.path, ' ').front() == split(other.path, ' ').front() &&
         one.work.kind == other.work.kind;
}

/// Collects the rows, and prints the report's lines at the end.
class ReportWriter : public Writer {
public:
  ReportWriter(std::unique_ptr<Page> page, const Schema& schema, TableChoices choices,
               std::vector<const Benchmark*> benchmarks)
      : page_(std::move(page)), schema_(schema), choices_(std::move(choices)),
        benchmarks_(std::move(benchmarks)) {
    for (const Benchmark* own : benchmarks_) {
      const auto first = std::ranges::find_if(
          benchmarks_, [&](const Benchmark* other) { return share_table(*own, *other); });
      table_of_path_.emplace(own->path, static_cast<std::size_t>(first - benchmarks_.begin()));
    }
  }

  void add(const Row& row) override {
    spool_.add(in_gigabytes(row));
    burns_.add(row);
    tables_[table_of(row)] |=
        reaches_trillions({row.number(column::throughput), row.text(column::throughput_unit)});
  }

  void finish() override {
    if (tables_.empty()) {
      return;
    }
    before_printing();
    for (const auto& [table, has_teraflops] : tables_) {
      const RowSource rows = [&, own = table](const RowVisitor& visit) {
        spool_.replay_by_point([&](const Row& row) {
          if (table_of(row) == own) {
            visit(row);
          }
        });
      };
      print_table(report_lines(choices_.report, schema_, rows), has_teraflops);
    }
    burns_.print(*page_);
  }

protected:
  virtual void before_printing() {}
  [[nodiscard]] const Schema& schema() const { return schema_; }

private:
  [[nodiscard]] std::size_t table_of(const Row& row) const {
    const auto found = table_of_path_.find(row.text(column::benchmark));
    return found != table_of_path_.end() ? found->second : 0;
  }

  void print_table(const RowSource& reported, bool has_teraflops) {
    const SideBySide compared(schema_, reported, benchmarks_);
    const RowSource lines = [&](const RowVisitor& visit) {
      compared.replay([&](Row line) {
        if (has_teraflops) {
          const Rate rate =
              in_trillions({line.number(column::throughput), line.text(column::throughput_unit)});
          line.set(column::throughput, rate.number);
          line.set(column::throughput_unit, line.is_ok() ? Value{rate.unit} : Value{});
        }
        visit(with_tuples_joined(line, schema_));
      });
    };
    const Layout layout(with_tuples_joined(compared.schema()), lines, choices_);
    if (!layout.title().empty()) {
      page_->title(layout.title());
    }
    page_->facts(layout.constants());
    page_->grid({layout.headings(),
                 [&](const Grid::Visitor& visit) {
                   lines([&](const Row& line) { visit({layout.cells(line), style_of(line)}); });
                 },
                 benchmarks_.empty() ? Grid{}.hint : "choose with --columns"});
    if (const Names means = compared.means(); !means.empty()) {
      page_->list("Geometric-mean " + std::ranges::find_if(schema_, &Column::averaged)->name, means,
                  Style::plain);
    }
    print_levels(schema_, reported, *page_);
    print_matrices(schema_, reported, benchmarks_, *page_);
  }

  std::unique_ptr<Page> page_;
  const Schema& schema_;
  TableChoices choices_;
  std::vector<const Benchmark*> benchmarks_;
  /// A table's number is the place of the first benchmark whose rows go into it.
  std::map<std::string, std::size_t, std::less<>> table_of_path_;
  Spool spool_;
  BurnSummary burns_;
  /// Records for each table whether one of its rates has reached a TFLOP/s.
  std::map<std::size_t, bool> tables_;
};

class MarkdownFileWriter : public ReportWriter {
public:
  MarkdownFileWriter(Sink& file, const Schema& schema, const TableChoices& choices,
                     const std::vector<const Benchmark*>& benchmarks)
      : ReportWriter(make_markdown_page(file), schema, choices, benchmarks), file_(file) {
    print_cells([](const Column& column) { return column.name; });
    print_cells([](const Column&) { return "---"; });
  }

  void add(const Row& row) override {
    ReportWriter::add(row);
    print_cells([&](const Column& column) { return markdown_text(row.text(column.name)); });
  }

protected:
  void before_printing() override { file_.start_over(); }

private:
  void print_cells(const std::function<std::string(const Column&)>& cell) const {
    Names cells;
    for (const Column& column : schema()) {
      cells.push_back(cell(column));
    }
    file_.write("| " + join(cells, " | ") + " |\n");
  }

  Sink& file_;
};

} // namespace

std::unique_ptr<Writer> make_table_writer(Sink& sink, const Schema& schema,
                                          const TableChoices& choices,
                                          const std::vector<const Benchmark*>& benchmarks) {
  return std::make_unique<ReportWriter>(make_terminal_page(sink), schema, choices, benchmarks);
}

std::unique_ptr<Writer> make_markdown_writer(Sink& sink, const Schema& schema,
                                             const TableChoices& choices,
                                             const std::vector<const Benchmark*>& benchmarks) {
  if (sink.is_own_file()) {
    return std::make_unique<MarkdownFileWriter>(sink, schema, choices, benchmarks);
  }
  return std::make_unique<ReportWriter>(make_markdown_page(sink), schema, choices, benchmarks);
}

} // namespace gbench
