#include "base/text.hpp"
#include "results/grid_fit.hpp"
#include "results/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

namespace gbench {
namespace {

class TerminalPage : public Page {
public:
  explicit TerminalPage(Sink& sink) : sink_(sink) {}

  void title(const std::string& text) override {
    after_title_ = false;
    start_block();
    print_wrapped(text, "", 2, Style::strong);
    after_title_ = true;
  }

  void facts(const std::vector<Facts>& facts) override {
    std::size_t indent = 13;
    for (const Facts& group : facts) {
      indent = std::max(indent, display_width(group.label) + 4);
    }
    if (!facts.empty()) {
      start_block();
    }
    for (const auto& [label, items, style] : facts) {
      Names pieces;
      for (const std::string& item : items) {
        pieces.push_back(printable(item) + (&item == &items.back() ? "" : ","));
      }
      print_pieces(pieces, fmt::format("  {:{}}", printable(label), indent - 2), indent, style);
    }
  }

  void grid(const Grid& grid) override {
    const FittedGrid fitted = fit_grid(grid, table_width_);
    for (const std::vector<FittedColumn>& part : fitted.parts) {
      start_block();
      print_headings(grid, part);
      grid.lines([&](const Grid::Line& line) { print_line(grid, part, line); });
    }
    if (!fitted.left_out.empty()) {
      print_wrapped(left_out_line(fitted.left_out, grid.hint, table_width_), "", 0, Style::faint);
    }
  }

  void list(const std::string& caption, const Names& items, Style style) override {
    start_block();
    print_wrapped(caption, "", 0, Style::strong);
    for (const std::string& item : items) {
      print_pieces(split(printable(item), ' '), "  ", 4, style);
    }
  }

  void paragraph(const std::string& text, Style style) override {
    start_block();
    print_pieces(split(printable(text), ' '), "", 0, style);
  }

private:
  /// Longer lines of prose are hard to read, however wide the terminal is.
  static constexpr std::size_t widest_text = 100;

  /// The first line starts with `margin`, and the others with `indent` spaces.
  void print_wrapped(const std::string& text, std::string margin, std::size_t indent,
                     Style style) const {
    const std::string plain = printable(text);
    const bool is_one_line = display_width(margin + plain) <= table_width_;
    const std::size_t room = table_width_ - std::min(indent, table_width_);
    for (const std::string& line : is_one_line ? Names{plain} : lines_within(plain, room)) {
      print(std::exchange(margin, std::string(indent, ' ')) + line, style);
    }
  }

  /// A piece, such as a setting or a path, is broken only where the terminal has no room for it.
  void print_pieces(const Names& pieces, std::string margin, std::size_t indent,
                    Style style) const {
    for (const std::string& line :
         split(wrap(pieces, 0, text_width_ - std::min(indent, text_width_)), '\n')) {
      print_wrapped(line, std::exchange(margin, std::string(indent, ' ')), indent, style);
    }
  }

  /// Prints cells of several lines side by side.
  void print_cells(const Grid& grid, const std::vector<FittedColumn>& part,
                   const std::vector<Names>& cells, const Grid::Line& look) const {
    std::size_t height = 0;
    for (const Names& lines : cells) {
      height = std::max(height, lines.size());
    }
    for (std::size_t row = 0; row < height; ++row) {
      Names texts;
      for (const auto [index, width] : part) {
        const Names& lines = cells[texts.size()];
        const std::string text = row < lines.size() ? lines[row] : "";
        const std::string blanks(width - std::min(width, display_width(text)), ' ');
        const std::string shown = look.styled_cell == index ? styled(text, look.style) : text;
        texts.push_back(grid.headings[index].numeric ? blanks + shown : shown + blanks);
      }
      print(join(texts, std::string(column_gap, ' ')),
            look.styled_cell ? Style::plain : look.style);
    }
  }

  /// All headings end on the line above the cells.
  void print_headings(const Grid& grid, const std::vector<FittedColumn>& part) const {
    std::vector<Names> titles;
    std::size_t height = 0;
    for (const auto [index, width] : part) {
      height = std::max(
          height, titles.emplace_back(heading_lines(grid.headings[index].title, width)).size());
    }
    for (Names& lines : titles) {
      lines.insert(lines.begin(), height - lines.size(), "");
    }
    print_cells(grid, part, titles, {{}, Style::strong});
  }

  void print_line(const Grid& grid, const std::vector<FittedColumn>& part,
                  const Grid::Line& line) const {
    std::vector<Names> cells;
    std::string remark;
    for (const auto [index, width] : part) {
      std::string text = index < line.cells.size() ? printable(line.cells[index]) : "";
      if (grid.headings[index].trails && display_width(text) > width) {
        remark = std::exchange(text, "");
      }
      cells.push_back(lines_within(text, width));
    }
    print_cells(grid, part, cells, line);
    if (!remark.empty()) {
      print_wrapped(remark, "    ", 4, line.style == Style::bad ? Style::bad : Style::faint);
    }
  }

  void start_block() {
    if (std::exchange(has_text_, true) && !after_title_) {
      sink_.write("\n");
    }
    after_title_ = false;
  }

  [[nodiscard]] std::string styled(const std::string& text, Style style) const {
    constexpr std::array codes{0, 1, 2, 32, 33, 31};
    return style == Style::plain || !colour_
               ? text
               : fmt::format("\033[{}m{}\033[0m", codes.at(static_cast<std::size_t>(style)), text);
  }

  void print(std::string text, Style style) const {
    text.erase(text.find_last_not_of(' ') + 1);
    sink_.write(styled(text, style) + '\n');
  }

  Sink& sink_;
  std::size_t table_width_ = sink_.width().value_or(SIZE_MAX);
  std::size_t text_width_ = std::min(table_width_, widest_text);
  bool colour_ = sink_.wants_colour();
  bool has_text_ = false;
  bool after_title_ = false;
};

} // namespace

std::unique_ptr<Page> make_terminal_page(Sink& sink) {
  return std::make_unique<TerminalPage>(sink);
}

} // namespace gbench
