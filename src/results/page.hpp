#pragma once

#include "gbench/value.hpp"
#include "results/sink.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

namespace gbench {

enum class Style : std::uint8_t { plain, strong, faint, good, doubtful, bad };

struct Grid {
  struct Heading {
    std::string title;
    bool numeric = false;
    /// A narrow terminal leaves out the highest ranks first, and never rank 0.
    int rank = 0;
    /// It says what a line is about. A table that is printed in parts repeats it in each.
    bool is_key = false;
    /// It is the last column and holds remarks. One that does not fit goes below its line.
    bool trails = false;
  };
  struct Line {
    Names cells;
    Style style = Style::plain;
    /// The one cell that has the style, if not the whole line.
    std::optional<std::size_t> styled_cell{};
  };
  using Visitor = std::function<void(const Line&)>;

  std::vector<Heading> headings;
  /// May be called twice, so that no line has to be kept.
  std::function<void(const Visitor&)> lines;
  /// How to see the columns that are left out, in a few words.
  std::string hint = "see --format csv";
};

/// Use this for lines that are few enough to keep in memory.
Grid grid_of(std::vector<Grid::Heading> headings, std::vector<Grid::Line> lines);

/// A labelled list of short items, such as a table's constants.
struct Facts {
  std::string label;
  Names items;
  Style style = Style::plain;
};

/// Output for people, in blocks. Whatever a text holds, it is shown as it is.
class Page {
public:
  Page() = default;
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  virtual ~Page() = default;

  virtual void title(const std::string& text) = 0;
  virtual void facts(const std::vector<Facts>& facts) = 0;
  virtual void grid(const Grid& grid) = 0;
  virtual void list(const std::string& caption, const Names& items, Style style) = 0;
  virtual void paragraph(const std::string& text, Style style) = 0;
};

/// Everything that it prints fits the width of the sink.
std::unique_ptr<Page> make_terminal_page(Sink& sink);
std::unique_ptr<Page> make_markdown_page(Sink& sink);

/// Text that Markdown shows as it is.
std::string markdown_text(const std::string& text);

} // namespace gbench
