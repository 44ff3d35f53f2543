#include "analyze/report/svg.hpp"

#include "analyze/report/html_page.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gbench::analyze {
namespace {

// All lengths are in pixels.
constexpr double plot_width = 600;
constexpr double top = 12;
constexpr double line_height = 20;
constexpr double letter_width = 7.2;

struct Position {
  double x;
  double y;
};

class Drawing {
public:
  explicit Drawing(const Chart& chart) : chart_(chart) {
    std::size_t widest = 0;
    for (const Curve& curve : chart.curves) {
      widest = std::max(widest, display_width(curve.label));
    }
    const double labels = letter_width * static_cast<double>(std::min<std::size_t>(widest, 70));
    const double entries = static_cast<double>(chart.curves.size()) * line_height;
    left_ = chart.bars ? labels + 16 : 72;
    height_ = chart.bars ? 1.2 * entries : 300;
    size_ = {
        left_ + plot_width + (chart.bars ? 60 : std::max(labels, 130.0) + 60),
        std::max(top + height_ + 50,
                 top + entries + (line_height * static_cast<double>(chart.references.size())))};
  }

  std::string draw() {
    chart_.bars ? draw_bars() : draw_curves();
    return fmt::format(
        R"(<svg role="img" aria-label="{2}" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" font-size="13">{3}</svg>)",
        size_.x, size_.y, html_text(chart_.title), '\n' + elements_);
  }

private:
  [[nodiscard]] double across(const Axis& axis, double value) const {
    return left_ + (plot_width * axis.share_of(value));
  }
  [[nodiscard]] double up(double value) const {
    return top + (height_ * (1 - chart_.y.share_of(value)));
  }

  void line(Position from, Position to, std::string_view style) {
    elements_ += fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" {}/>\n", from.x, from.y,
                             to.x, to.y, style);
  }

  void text(Position at, std::string_view anchor, const std::string& words, int turn = 0) {
    elements_ += fmt::format("<text transform=\"translate({:.1f} {:.1f}) rotate({})\" dy=\".35em\" "
                             "text-anchor=\"{}\">{}</text>\n",
                             at.x, at.y, turn, anchor, html_text(words));
  }

  /// Draws a vertical or horizontal line with a cap at each end.
  void error_bar(Position from, Position to, bool is_vertical, std::string_view colour) {
    const std::string_view cap = is_vertical ? "m-4 0h8m-4 0" : "m0 -4v8m0 -4";
    elements_ += fmt::format(
        R"(<path class="error-bar" d="M{0:.1f} {1:.1f}{4}L{2:.1f} {3:.1f}{4}" fill="none" stroke="{5}"/>)"
        "\n",
        from.x, from.y, to.x, to.y, cap, colour);
  }

  void draw_bottom_axis(const Axis& axis) {
    const double bottom = top + height_;
    for (const auto& [place, label] : axis.ticks) {
      line({across(axis, place), top}, {across(axis, place), bottom}, grid_style);
      text({across(axis, place), bottom + 14}, "middle", label);
    }
    line({left_, bottom}, {left_ + plot_width, bottom}, axis_style);
    line({left_, top}, {left_, bottom}, axis_style);
    text({left_ + (plot_width / 2), bottom + 36}, "middle", axis.label);
  }

  /// Returns the middle of the sample line that it draws in the key.
  Position add_to_key(const std::string& label, std::string_view style) {
    const Position at{left_ + plot_width + 14, top + 8 + (line_height * key_lines_++)};
    line(at, {at.x + 26, at.y}, style);
    text({at.x + 32, at.y}, "start", label);
    return {at.x + 13, at.y};
  }

  void draw_curve(const Curve& curve, std::size_t index) {
    constexpr std::array dashes{"none", "7 3", "2 3", "7 3 2 3"};
    const std::string& colour = palette[index % palette.size()];
    const bool has_line = curve.marks != Curve::Marks::points;
    const std::string style =
        fmt::format(R"(fill="none" stroke="{}" stroke-width="1.8" stroke-dasharray="{}")",
                    has_line ? colour : "none", dashes.at(index / palette.size() % dashes.size()));
    // Without a line's dashes, points whose colour repeats are told apart by being hollow.
    const bool is_hollow = !has_line && index / palette.size() % 2 == 1;
    const auto dot = [&](Position at, const std::string& tip) {
      elements_ +=
          fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3\" fill=\"{}\" stroke=\"{}\">"
                      "<title>{}</title></circle>\n",
                      at.x, at.y, is_hollow ? "#FFF" : colour, colour, html_text(tip));
    };
    for (const auto& [x, low, high] : curve.error_bars) {
      error_bar({across(chart_.x, x), up(low)}, {across(chart_.x, x), up(high)}, true, colour);
    }
    std::string corners;
    for (const auto& [x, y] : curve.points) {
      corners += fmt::format("{:.1f},{:.1f} ", across(chart_.x, x), up(y));
      if (curve.marks != Curve::Marks::line) {
        dot({across(chart_.x, x), up(y)},
            fmt::format("{} at {:.15g}: {}", curve.label, x, bar_label(y)));
      }
    }
    elements_ += fmt::format("<polyline points=\"{}\" {}/>\n", corners, style);
    if (!curve.label.empty()) {
      if (const Position sample = add_to_key(curve.label, style); !has_line) {
        dot(sample, curve.label);
      }
    }
  }

  void draw_curves() {
    for (const auto& [place, label] : chart_.y.ticks) {
      line({left_, up(place)}, {left_ + plot_width, up(place)}, grid_style);
      text({left_ - 8, up(place)}, "end", label);
    }
    draw_bottom_axis(chart_.x);
    text({12, top + (height_ / 2)}, "middle", chart_.y.label, -90);
    for (std::size_t index = 0; index < chart_.curves.size(); ++index) {
      draw_curve(chart_.curves[index], index);
    }
    for (const auto& [label, value] : chart_.references) {
      line({left_, up(value)}, {left_ + plot_width, up(value)}, reference_style);
      add_to_key(label, reference_style);
    }
  }

  void draw_bars() {
    draw_bottom_axis(chart_.y);
    for (const auto& [label, value] : chart_.references) {
      line({across(chart_.y, value), top}, {across(chart_.y, value), top + height_},
           reference_style);
      text({across(chart_.y, value), top - 6}, "middle", label);
    }
    double middle = top + (0.6 * line_height);
    for (const Curve& curve : chart_.curves) {
      const auto [start, value, label_place] = shape_of(curve, chart_.y);
      line({across(chart_.y, start), middle}, {across(chart_.y, value), middle},
           fmt::format(R"(stroke="{}" stroke-width="16")", palette.front()));
      text({left_ - 8, middle}, "end", curve.label);
      for (const ErrorBar& bar : curve.error_bars) {
        error_bar({across(chart_.y, bar.low), middle}, {across(chart_.y, bar.high), middle}, false,
                  "#000");
      }
      text({across(chart_.y, label_place) + 6, middle}, "start", bar_label(value));
      middle += 1.2 * line_height;
    }
  }

  static constexpr std::string_view grid_style = R"(stroke="#E4E4E4")";
  static constexpr std::string_view axis_style = R"(stroke="#444")";
  static constexpr std::string_view reference_style = R"(stroke="#444" stroke-dasharray="5 4")";

  const Chart& chart_;
  double left_ = 0;
  double height_ = 0;
  Position size_{};
  int key_lines_ = 0;
  std::string elements_;
};

} // namespace

std::string svg_of(const Chart& chart) {
  return Drawing(chart).draw();
}

} // namespace gbench::analyze
