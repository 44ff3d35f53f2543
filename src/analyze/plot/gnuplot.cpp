#include "analyze/plot/gnuplot.hpp"

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "results/json.hpp"

#include <algorithm>
#include <cctype>

namespace gbench::analyze {
namespace {

constexpr double plot_inches = 6.4;
/// Of an average character at 10 points, and of a line of them.
constexpr double letter_inches = 0.075;
constexpr double line_inches = 0.19;

/// Every byte but letters and digits becomes an octal escape, so that no quote, backtick or @ is
/// left for gnuplot to act on. An escape that starts with 0 takes four digits.
std::string literal(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    result += std::isalnum(byte) != 0 ? std::string{letter}
                                      : fmt::format("\\{:0{}o}", byte, byte < 0100 ? 4 : 3);
  }
  return result + '"';
}

std::string label(std::string_view text) {
  return literal(printable(valid_utf8(text)));
}

/// gnuplot reads a tick's label as a format.
std::string ticks_of(const std::vector<Tick>& ticks) {
  Names entries;
  for (const auto& [place, text] : ticks) {
    entries.push_back(fmt::format("{} {:.17e}", label(join(split(text, '%'), "%%")), place));
  }
  return "(" + join(entries, ", ") + ")";
}

std::size_t widest(const std::vector<Tick>& ticks) {
  std::size_t width = 0;
  for (const Tick& tick : ticks) {
    width = std::max(width, display_width(tick.label));
  }
  return width;
}

std::string without_margins(const std::string& drawing) {
  std::string text;
  for (const std::string& line : split(drawing, '\n')) {
    text += trim(line).empty() ? "" : line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

class Script {
public:
  Script(const Chart& chart, Picture picture) : chart_(chart), is_text_(picture == Picture::text) {
    for (const Curve& curve : chart.curves) {
      labels_.push_back({static_cast<double>(labels_.size()), curve.label});
    }
  }

  std::string write(Picture picture, int resolution, const fs::path& output) {
    add("set encoding utf8");
    add("set terminal {}", terminal(picture, resolution));
    add("set output {}", literal(output.string()));
    add("set title {}", heading(is_text_ ? static_cast<std::size_t>(resolution) - 10 : 80));
    add("set clip two");
    add("set border 3 linewidth 0.8");
    add("set key outside right top Left reverse samplen 2.5 title {}", label(chart_.key_title));
    add("set tics nomirror out scale 0.6");
    if (!is_text_) {
      add("set grid xtics {} linetype 1 linewidth 0.6 linecolor rgb '#E0E0E0' back",
          chart_.bars ? "noytics" : "ytics");
    }
    chart_.bars ? add_bars() : add_curves();
    return text_;
  }

private:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  [[nodiscard]] std::size_t key_width() const {
    std::size_t width = std::max(widest(labels_), display_width(chart_.key_title));
    for (const Reference& reference : chart_.references) {
      width = std::max(width, display_width(reference.label));
    }
    return std::min<std::size_t>(width, 100);
  }

  [[nodiscard]] std::string terminal(Picture picture, int resolution) const {
    const std::size_t entries = chart_.curves.size() + chart_.references.size();
    if (picture == Picture::text) {
      return fmt::format("dumb nofeed noenhanced size {},{}", resolution,
                         chart_.bars ? (2 * entries) + 10 : std::max<std::size_t>(30, entries + 8));
    }
    const double width = (chart_.bars && !chart_.references.empty() ? 1 : 0) + plot_inches +
                         (letter_inches * static_cast<double>(key_width()));
    const double lines = static_cast<double>(entries) * line_inches;
    const double height = chart_.bars ? 1.6 + (1.4 * lines) : std::max(4.2, lines + 1.4);
    if (picture == Picture::pdf) {
      return fmt::format("pdfcairo noenhanced font 'sans,13' size {}in,{}in", width, height);
    }
    if (picture == Picture::svg) {
      return fmt::format(
          "svg noenhanced font 'sans-serif,13' background '#FFFFFF' size {:.0f},{:.0f}", 96 * width,
          96 * height);
    }
    return fmt::format("pngcairo noenhanced font 'sans,10' size {0:.0f},{1:.0f} fontscale {2} "
                       "linewidth {2} pointscale {2}",
                       resolution * width, resolution * height, resolution / 96.0);
  }

  [[nodiscard]] std::string heading(std::size_t width) const {
    Names lines;
    for (const std::string& text : {chart_.title, chart_.subtitle}) {
      if (!text.empty()) {
        lines.push_back(wrap(split(printable(valid_utf8(text)), ' '), 0, width));
      }
    }
    return literal(join(lines, "\n"));
  }

  void add_axis(char name, const Axis& axis, std::string_view tick_style) {
    if (axis.logarithmic) {
      add("set logscale {}", name);
    }
    add("set {}range [{:.17e}:{:.17e}]", name, axis.low, axis.high);
    add("set {}label {}", name, label(axis.label));
    add("set {}tics {} {}", name, tick_style, ticks_of(axis.ticks));
    add("unset m{}tics", name);
  }

  /// Each is drawn between two points, which `ends` gives for its value.
  void add_references(Names& plots, const std::function<std::string(double)>& ends) {
    for (std::size_t index = 0; const Reference& reference : chart_.references) {
      add("$reference{} << END\n{}\nEND", index, ends(reference.value));
      plots.push_back(fmt::format(
          "$reference{} with lines {} title {}", index,
          is_text_
              ? "linetype 0"
              : fmt::format("linecolor rgb '#444444' linewidth 1.2 dashtype {}", 2 + (index % 4)),
          label(reference.label)));
      ++index;
    }
  }

  void add_curves() {
    constexpr std::array markers{7, 5, 9, 13, 11, 6, 4, 8, 12};
    const bool crowded = widest(chart_.x.ticks) * chart_.x.ticks.size() > 70;
    add_axis('x', chart_.x, crowded && !is_text_ ? "rotate by 45 right" : "");
    add_axis('y', chart_.y, "");
    if (is_text_) {
      add("unset ylabel\nset label {} at graph 0, 1 offset 0, 1", label(chart_.y.label));
      add("set title offset 0, 1");
    }

    Names plots;
    for (std::size_t index = 0; const Curve& curve : chart_.curves) {
      add("$curve{} << END", index);
      for (const auto& [x, y] : curve.points) {
        add("{} {}", x, y);
      }
      add("END");
      const std::string style =
          is_text_ ? fmt::format("linetype 0 pointtype {}", index + 1)
                   : fmt::format(
                         "linecolor rgb '{}' linewidth 1.5 dashtype {} pointtype {} pointsize 0.6",
                         palette[index % palette.size()], 1 + (index / palette.size() % 5),
                         markers.at(index % markers.size()));
      plots.push_back(
          fmt::format("$curve{} with linespoints {} title {}", index++, style, label(curve.label)));
    }
    add_references(plots, [&](double y) {
      return fmt::format("{} {}\n{} {}", chart_.x.low, y, chart_.x.high, y);
    });
    add("plot {}", join(plots, ", "));
  }

  void add_bars() {
    const double last = static_cast<double>(chart_.curves.size()) - 0.4;
    add_axis('x', chart_.y, "");
    add_axis('y', {.low = last, .high = -0.6, .ticks = labels_}, "scale 0");

    add("$bars << END");
    for (std::size_t index = 0; const Curve& curve : chart_.curves) {
      add("{} {} {}", curve.points.front().second, index++, bar_label(curve.points.front().second));
    }
    add("END");
    Names plots;
    add_references(plots, [&](double x) { return fmt::format("{0} -0.6\n{0} {1}", x, last); });
    plots.push_back(is_text_
                        ? "$bars using (0):2:1:(0) with vectors nohead linetype 2 notitle"
                        : fmt::format("$bars using 1:2:(0):1:($2-0.35):($2+0.35) with boxxyerror "
                                      "fillstyle solid noborder linecolor rgb '{}' notitle",
                                      palette.front()));
    plots.push_back(
        fmt::format("$bars using 1:2:3 with labels left offset {},0 notitle", is_text_ ? 2 : 0.5));
    add("plot {}", join(plots, ", "));
  }

  const Chart& chart_;
  bool is_text_;
  std::vector<Tick> labels_;
  std::string text_;
};

} // namespace

std::string draw(const Chart& chart, Picture picture, int resolution) {
  if (find_program("gnuplot").empty()) {
    throw Error("plots need gnuplot, and it is not on the PATH\ninstall it with `apt install "
                "gnuplot-nox`, `dnf install gnuplot` or `conda install -c conda-forge gnuplot`");
  }
  const TemporaryFolder folder;
  const fs::path script = folder.path() / "script";
  const fs::path output = folder.path() / "picture";
  write_file(script, Script(chart, picture).write(picture, resolution, output));
  const Outcome outcome = run_process({"gnuplot", "--default-settings", script});
  if (outcome.status != 0) {
    throw Error("gnuplot failed: {}", split(trim(outcome.output), '\n').back());
  }
  return picture == Picture::text ? without_margins(read_file(output)) : read_file(output);
}

} // namespace gbench::analyze
