#include "results/page.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace gbench {
namespace {

/// Pads a grid's cells to the width of their columns.
class Columns {
public:
  explicit Columns(const Grid& grid) : grid_(grid) {
    for (const Grid::Heading& heading : grid.headings) {
      titles_.push_back(heading.title);
      widths_.push_back(std::max<std::size_t>(display_width(markdown_text(heading.title)), 2));
    }
    grid.lines([&](const Grid::Line& line) {
      for (std::size_t i = 0; i < line.cells.size(); ++i) {
        widths_[i] = std::max(widths_[i], display_width(markdown_text(line.cells[i])));
      }
    });
  }

  [[nodiscard]] Names padded(Names cells) const {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string text = markdown_text(cells[i]);
      const std::string blanks(widths_[i] - display_width(text), ' ');
      cells[i] = grid_.headings[i].numeric ? blanks + text : text + blanks;
    }
    return cells;
  }

  [[nodiscard]] Names titles() const { return padded(titles_); }
  [[nodiscard]] std::size_t width(std::size_t column) const { return widths_[column]; }

private:
  const Grid& grid_;
  Names titles_;
  std::vector<std::size_t> widths_;
};

class MarkdownPage : public Page {
public:
  explicit MarkdownPage(Sink& sink) : sink_(sink) {}

  void title(const std::string& text) override { start_block("## " + markdown_text(text) + '\n'); }

  void facts(const std::vector<Facts>& facts) override {
    std::string text;
    for (const Facts& group : facts) {
      text += fmt::format("- {}: {}\n", markdown_text(group.label),
                          markdown_text(join(group.items, ", ")));
    }
    if (!text.empty()) {
      start_block(text);
    }
  }

  void grid(const Grid& grid) override {
    const Columns columns(grid);
    Names rules;
    for (const Grid::Heading& heading : grid.headings) {
      rules.push_back(std::string(columns.width(rules.size()) - 1, '-') +
                      (heading.numeric ? ':' : '-'));
    }
    start_block(table_line(columns.titles()) + table_line(rules));
    grid.lines([&](const Grid::Line& line) {
      Names cells = columns.padded(line.cells);
      if (line.styled_cell && (line.style == Style::bad || line.style == Style::good)) {
        cells[*line.styled_cell] = fmt::format("**{}**", trim(cells[*line.styled_cell]));
      }
      sink_.write(table_line(cells));
    });
  }

  void list(const std::string& caption, const Names& items, Style /*style*/) override {
    start_block(markdown_text(caption) + ":\n\n");
    for (const std::string& item : items) {
      sink_.write(fmt::format("- {}\n", markdown_text(item)));
    }
  }

  void paragraph(const std::string& text, Style /*style*/) override {
    start_block(markdown_text(text) + '\n');
  }

private:
  static std::string table_line(const Names& cells) { return "| " + join(cells, " | ") + " |\n"; }

  void start_block(const std::string& text) {
    sink_.write((std::exchange(has_text_, true) ? "\n" : "") + text);
  }

  Sink& sink_;
  bool has_text_ = false;
};

} // namespace

Grid grid_of(std::vector<Grid::Heading> headings, std::vector<Grid::Line> lines) {
  return {std::move(headings), [lines = std::move(lines)](const Grid::Visitor& visit) {
            std::ranges::for_each(lines, visit);
          }};
}

std::unique_ptr<Page> make_markdown_page(Sink& sink) {
  return std::make_unique<MarkdownPage>(sink);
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
