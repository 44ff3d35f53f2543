#include "results/table.hpp"

#include "base/text.hpp"
#include "results/layout.hpp"
#include "results/side_by_side.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace gbench {
namespace {

const std::string means_title = "Geometric-mean bandwidth";

std::string pad(const std::string& text, const Layout::Heading& heading) {
  const std::string blanks(heading.width - std::min(heading.width, display_width(text)), ' ');
  return heading.column.numeric ? blanks + text : text + blanks;
}

Names padded(const Layout& layout, Names cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = pad(cells[i], layout.headings()[i]);
  }
  return cells;
}

Names titles(const Layout& layout) {
  Names cells;
  for (const Layout::Heading& heading : layout.headings()) {
    cells.push_back(heading.title);
  }
  return cells;
}

/// Collects the rows, and prints the report's lines at the end.
class ReportWriter : public Writer {
public:
  ReportWriter(Sink& sink, const Schema& schema, Report report)
      : sink_(sink), schema_(schema), report_(report) {}

  void add(const Row& row) override {
    spool_.add(row);
    has_rows_ = true;
  }

  void finish() override {
    if (has_rows_) {
      const SideBySide compared(
          schema_,
          report_lines(report_, schema_, [&](const RowVisitor& visit) { spool_.replay(visit); }));
      const RowSource lines = [&](const RowVisitor& visit) {
        compared.replay([&](const Row& line) { visit(with_tuples_joined(line, schema_)); });
      };
      print(Layout(with_tuples_joined(compared.schema()), lines, report_ == Report::full), lines);
      if (const Names means = compared.means(); !means.empty()) {
        print_means(means);
      }
    }
  }

protected:
  virtual void print(const Layout& layout, const RowSource& lines) = 0;
  virtual void print_means(const Names& means) = 0;
  [[nodiscard]] Sink& sink() const { return sink_; }
  [[nodiscard]] const Schema& schema() const { return schema_; }

private:
  Sink& sink_;
  const Schema& schema_;
  Report report_;
  Spool spool_;
  bool has_rows_ = false;
};

class TableWriter : public ReportWriter {
public:
  using ReportWriter::ReportWriter;

protected:
  void print(const Layout& layout, const RowSource& lines) override {
    constexpr std::size_t indent = 13;
    constexpr std::size_t page_width = 100;
    if (!layout.title().empty()) {
      print_line(layout.title(), bold);
    }
    for (Layout::Constants constants : layout.constants()) {
      std::for_each(constants.items.begin(), constants.items.end() - 1,
                    [](std::string& item) { item += ','; });
      print_line(fmt::format("  {:{}}{}", constants.kind, indent - 2,
                             wrap(constants.items, indent, page_width)),
                 constants.kind == "problem" ? "" : faint);
    }
    if (!layout.constants().empty()) {
      print_line("", "");
    }
    print_line(join(padded(layout, titles(layout)), "  "), bold);
    lines([&](const Row& line) {
      const std::string state = line.text(column::status);
      const bool bad = state == status::failed || state == status::wrong;
      const std::string_view style = state == status::skipped ? faint : "";
      print_line(join(padded(layout, layout.cells(line)), "  "), bad ? red : style);
    });
  }

  void print_means(const Names& means) override {
    print_line("", "");
    print_line(means_title, bold);
    for (const std::string& mean : means) {
      print_line("  " + mean, "");
    }
  }

private:
  static constexpr std::string_view bold = "1";
  static constexpr std::string_view faint = "2";
  static constexpr std::string_view red = "31";

  void print_line(std::string text, std::string_view style) const {
    text.erase(text.find_last_not_of(' ') + 1);
    sink().write(style.empty() || !colour_ ? text + '\n'
                                           : fmt::format("\033[{}m{}\033[0m\n", style, text));
  }

  bool colour_ = sink().wants_colour();
};

class MarkdownWriter : public ReportWriter {
public:
  MarkdownWriter(Sink& sink, const Schema& schema, Report report)
      : ReportWriter(sink, schema, report) {
    if (sink.is_own_file()) {
      Names header;
      for (const Column& column : schema) {
        header.push_back(column.name);
      }
      print_cells(header);
      print_cells(Names(header.size(), "---"));
    }
  }

  void add(const Row& row) override {
    ReportWriter::add(row);
    if (sink().is_own_file()) {
      Names cells;
      for (const Column& column : schema()) {
        cells.push_back(markdown_text(row.text(column.name)));
      }
      print_cells(cells);
    }
  }

protected:
  void print(const Layout& layout, const RowSource& lines) override {
    if (sink().is_own_file()) {
      sink().clear();
    }
    if (!layout.title().empty()) {
      sink().write(fmt::format("## {}\n\n", markdown_text(layout.title())));
    }
    for (const Layout::Constants& constants : layout.constants()) {
      sink().write(
          fmt::format("- {}: {}\n", constants.kind, markdown_text(join(constants.items, ", "))));
    }
    sink().write(layout.constants().empty() ? "" : "\n");
    print_cells(padded(layout, titles(layout)));
    Names rules;
    for (const Layout::Heading& heading : layout.headings()) {
      rules.push_back(std::string(heading.width - 1, '-') + (heading.column.numeric ? ':' : '-'));
    }
    print_cells(rules);
    lines([&](const Row& line) {
      Names cells = layout.cells(line);
      std::ranges::transform(cells, cells.begin(), markdown_text);
      print_cells(padded(layout, cells));
    });
  }

  void print_means(const Names& means) override {
    sink().write(fmt::format("\n{}:\n\n", means_title));
    for (const std::string& mean : means) {
      sink().write(fmt::format("- {}\n", markdown_text(mean)));
    }
  }

private:
  void print_cells(const Names& cells) const { sink().write("| " + join(cells, " | ") + " |\n"); }
};

} // namespace

std::unique_ptr<Writer> make_table_writer(Sink& sink, const Schema& schema, Report report) {
  return std::make_unique<TableWriter>(sink, schema, report);
}

std::unique_ptr<Writer> make_markdown_writer(Sink& sink, const Schema& schema, Report report) {
  return std::make_unique<MarkdownWriter>(sink, schema, report);
}

std::string markdown_text(const std::string& text) {
  const std::string plain = printable(text);
  const auto is_word = [&](std::size_t i) {
    return i < plain.size() && std::isalnum(static_cast<unsigned char>(plain[i])) != 0;
  };
  std::string escaped;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    // An underscore inside a word, as in sm_90, is no emphasis.
    const bool special = plain[i] == '_' ? !is_word(i - 1) || !is_word(i + 1)
                                         : contains("\\|*`[]<>&~$", plain.substr(i, 1));
    escaped += special ? std::string{'\\', plain[i]} : std::string{plain[i]};
  }
  return escaped;
}

} // namespace gbench
