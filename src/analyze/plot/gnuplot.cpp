#include "analyze/plot/gnuplot.hpp"

#include "base/console.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "results/json.hpp"

#include <algorithm>
#include <bit>

namespace gbench::analyze {
namespace {

constexpr double plot_inches = 6.4;
/// These are the width of an average character at 10 points, and the height of a line.
constexpr double letter_inches = 0.075;
constexpr double line_inches = 0.19;

/// gnuplot ignores a failed write. It appends this to the picture, which is whole if this is there.
constexpr std::string_view end_mark = "end of the picture\n";

using Replacements = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string with_replacements(std::string text, Replacements replacements) {
  for (const auto& [from, to] : replacements) {
    for (std::size_t at = text.find(from); at != std::string::npos;
         at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

/// Leaves no backtick or @ for gnuplot to act on. No octal escape here starts with 0, because
/// gnuplot 5.4 then reads four digits, and 6.0.5 three.
std::string literal(const std::string& text) {
  return '"' +
         with_replacements(
             text,
             {{"\\", "\\134"}, {"`", "\\140"}, {"@", "\\100"}, {"\"", "\\\""}, {"\n", "\\n"}}) +
         '"';
}

/// Escapes text so that the picture shows it as it is. gnuplot 6 takes `\U+221E` for a character,
/// unless an invisible one interrupts it. Into SVG, gnuplot copies `&#x`, `]]>` and the two code
/// points that XML forbids.
std::string drawn_text(const std::string& text, Picture picture) {
  return picture == Picture::svg ? with_replacements(text, {{"&#x", "&#x26;#x"},
                                                            {"]]>", "]]&#x3E;"},
                                                            {"\\U+", "&#x5C;U+"},
                                                            {"\uFFFE", "\uFFFD"},
                                                            {"\uFFFF", "\uFFFD"}})
                                 : with_replacements(text, {{"\\U+", "\\\u2060U+"}});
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

/// An error bar is an arrow with two flat heads, because gnuplot's own error bars erase what lies
/// under their point.
std::string error_bar_style(std::string_view colour) {
  return fmt::format("heads size screen 0.004,90 fixed linecolor rgb '{}'", colour);
}

class Script {
public:
  Script(const Chart& chart, Picture picture, int resolution)
      : chart_(chart), picture_(picture), is_text_(picture == Picture::text),
        resolution_(resolution) {
    for (const Curve& curve : chart.curves) {
      labels_.push_back({static_cast<double>(labels_.size()), curve.label});
    }
  }

  std::string write(const fs::path& output) {
    add("set encoding utf8");
    add("set terminal {}", terminal());
    add("set output {}", literal(output.string()));
    add("set title {}", literal(drawn_text(heading(), picture_)));
    add("set clip two");
    add("set border 3 linewidth 0.8");
    add("set key outside right top Left reverse samplen 2.5 title {}", label(chart_.key_title));
    add("set tics nomirror out scale 0.6");
    if (!is_text_) {
      add("set grid xtics {} linetype 1 linewidth 0.6 linecolor rgb '#E0E0E0' back",
          chart_.bars ? "noytics" : "ytics");
    }
    chart_.bars ? add_bars() : add_curves();
    add("unset output\nset print {} append", literal(output.string()));
    add("print '{}'", trim(end_mark));
    return text_;
  }

private:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    for (const std::string& line : split(fmt::format(format, std::forward<Args>(args)...), '\n')) {
      // gnuplot 6.0.5 breaks a line of 2 KiB in two, but reads one that is continued.
      constexpr std::size_t piece = 500;
      for (std::size_t start = 0; start < line.size(); start += piece) {
        text_ += line.substr(start, piece) + (start + piece < line.size() ? "\\\n" : "\n");
      }
    }
  }

  [[nodiscard]] std::string label(std::string_view text) const {
    return literal(drawn_text(printable(valid_utf8(text)), picture_));
  }

  /// gnuplot reads a tick's label that has a % as a format, and cuts the result at 49 bytes. So a
  /// long label gets the wide form of that sign.
  [[nodiscard]] std::string ticks_of(const std::vector<Tick>& ticks) const {
    constexpr std::size_t longest_format = 48;
    Names entries;
    for (const auto& [place, text] : ticks) {
      const std::string_view percent =
          drawn_text(valid_utf8(text), picture_).size() > longest_format ? "\uFF05" : "%%";
      entries.push_back(fmt::format("{} {:.17e}", label(join(split(text, '%'), percent)), place));
    }
    return "(" + join(entries, ", ") + ")";
  }

  [[nodiscard]] std::size_t key_width() const {
    std::size_t width = std::max(widest(labels_), display_width(chart_.key_title));
    for (const Reference& reference : chart_.references) {
      width = std::max(width, display_width(reference.label));
    }
    return std::min<std::size_t>(width, 100);
  }

  [[nodiscard]] std::string terminal() const {
    const std::size_t entries = chart_.curves.size() + chart_.references.size();
    // A long title makes the picture taller, and not the plot smaller.
    const std::size_t more_lines = std::max<std::size_t>(split(heading(), '\n').size(), 3) - 3;
    if (picture_ == Picture::text) {
      return fmt::format(
          "dumb nofeed noenhanced size {},{}", resolution_,
          more_lines + (chart_.bars ? (2 * entries) + 10 : std::max<std::size_t>(30, entries + 8)));
    }
    const double width = (chart_.bars && !chart_.references.empty() ? 1 : 0) + plot_inches +
                         (letter_inches * static_cast<double>(key_width()));
    const double lines = static_cast<double>(entries) * line_inches;
    const double height = (1.1 * line_inches * static_cast<double>(more_lines)) +
                          (chart_.bars ? 1.6 + (1.4 * lines) : std::max(4.2, lines + 1.4));
    if (picture_ == Picture::pdf) {
      return fmt::format("pdfcairo noenhanced font 'sans,13' size {}in,{}in", width, height);
    }
    if (picture_ == Picture::svg) {
      return fmt::format(
          "svg noenhanced font 'sans-serif,13' background '#FFFFFF' size {:.0f},{:.0f}", 96 * width,
          96 * height);
    }
    return fmt::format("pngcairo noenhanced font 'sans,10' size {0:.0f},{1:.0f} fontscale {2} "
                       "linewidth {2} pointscale {2}",
                       resolution_ * width, resolution_ * height, resolution_ / 96.0);
  }

  [[nodiscard]] std::string heading() const {
    const std::size_t width = is_text_ ? static_cast<std::size_t>(resolution_) - 10 : 80;
    Names lines;
    for (const std::string& text : {chart_.title, chart_.subtitle}) {
      if (!text.empty()) {
        lines.push_back(wrap(split(printable(valid_utf8(text)), ' '), 0, width));
      }
    }
    return join(lines, "\n");
  }

  void add_axis(char name, const Axis& axis, std::string_view tick_style) {
    if (axis.logarithmic) {
      add("set logscale {}", name);
    }
    // On a logarithmic axis, gnuplot's rounding may drop a tick that lies exactly at an end.
    const double margin = axis.logarithmic ? 1 + 1e-9 : 1;
    add("set {}range [{:.17e}:{:.17e}]", name, axis.low / margin, axis.high * margin);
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

  void add_error_bars(Names& plots) {
    for (std::size_t index = 0; index < chart_.curves.size(); ++index) {
      if (chart_.curves[index].error_bars.empty()) {
        continue;
      }
      add("$errors{} << END", index);
      for (const auto& [x, low, high] : chart_.curves[index].error_bars) {
        add("{} {} {}", x, low, high);
      }
      add("END");
      // On a terminal, the caps of an error bar would hide the points.
      plots.push_back(fmt::format("$errors{} using 1:2:(0):($3-$2) with vectors {} notitle", index,
                                  is_text_ ? "nohead linetype 2"
                                           : error_bar_style(palette[index % palette.size()])));
    }
  }

  void add_error_bars_of_bars(Names& plots) {
    Names lines;
    for (std::size_t index = 0; index < chart_.curves.size(); ++index) {
      for (const ErrorBar& bar : chart_.curves[index].error_bars) {
        lines.push_back(fmt::format("{} {} {}", index, bar.low, bar.high));
      }
    }
    if (lines.empty()) {
      return;
    }
    add("$errors << END\n{}\nEND", join(lines, "\n"));
    plots.push_back(is_text_ ? "$errors using 2:1:('[') with labels notitle, "
                               "$errors using 3:1:(']') with labels notitle"
                             : fmt::format("$errors using 2:1:($3-$2):(0) with vectors {} notitle",
                                           error_bar_style("#000000")));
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
    add_error_bars(plots);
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
      if (curve.marks == Curve::Marks::line) {
        plots.push_back(fmt::format("$curve{} with lines {} title {}", index++,
                                    style.substr(0, style.find(" pointtype")), label(curve.label)));
        continue;
      }
      plots.push_back(fmt::format("$curve{} with {} {} title {}", index++,
                                  curve.marks == Curve::Marks::points ? "points" : "linespoints",
                                  style, label(curve.label)));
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
      const auto [start, end, label_place] = shape_of(curve, chart_.y);
      add("{} {} {} {} {}", end, index++, bar_label(end), start, label_place);
    }
    add("END");
    Names plots;
    add_references(plots, [&](double x) { return fmt::format("{0} -0.6\n{0} {1}", x, last); });
    plots.push_back(is_text_
                        ? "$bars using 4:2:($1-$4):(0) with vectors nohead linetype 2 notitle"
                        : fmt::format("$bars using 1:2:4:1:($2-0.35):($2+0.35) with boxxyerror "
                                      "fillstyle solid noborder linecolor rgb '{}' notitle",
                                      palette.front()));
    add_error_bars_of_bars(plots);
    plots.push_back(
        fmt::format("$bars using 5:2:3 with labels left offset {},0 notitle", is_text_ ? 2 : 0.5));
    add("plot {}", join(plots, ", "));
  }

  const Chart& chart_;
  Picture picture_;
  bool is_text_;
  int resolution_;
  std::vector<Tick> labels_;
  std::string text_;
};

std::string run_gnuplot(const Chart& chart, Picture picture, int resolution) {
  const TemporaryFolder folder;
  const fs::path script = folder.path() / "script";
  const fs::path output = fs::absolute(folder.path() / "picture");
  write_file(script, Script(chart, picture, resolution).write(output));
  const Outcome outcome = run_process({"gnuplot", "--default-settings", script});
  if (outcome.status != 0) {
    throw Error("gnuplot failed: {}", split(trim(outcome.output), '\n').back());
  }
  std::string bytes = read_file(output);
  if (!bytes.ends_with(end_mark)) {
    throw FileError("gnuplot could not write the whole picture in {}; free some space there or set "
                    "TMPDIR, and check `ulimit -f`",
                    folder.path().parent_path().string());
  }
  bytes.resize(bytes.size() - end_mark.size());
  return picture == Picture::text ? without_margins(bytes) : bytes;
}

/// Replaces each character that Latin-1 cannot print by a question mark. Returns whether there was
/// one.
bool keep_only_latin(Chart& chart) {
  std::vector<std::string*> texts{&chart.title, &chart.subtitle, &chart.key_title};
  const auto add_labels = [&](auto& items) {
    std::ranges::transform(items, std::back_inserter(texts),
                           [](auto& item) { return &item.label; });
  };
  add_labels(chart.curves);
  add_labels(chart.references);
  for (Axis* axis : {&chart.x, &chart.y}) {
    texts.push_back(&axis->label);
    add_labels(axis->ticks);
  }
  bool has_replaced = false;
  for (std::string* text : texts) {
    const std::string whole = valid_utf8(std::exchange(*text, ""));
    for (std::size_t start = 0; start < whole.size();) {
      // In UTF-8, the leading ones of the first byte count the character's bytes.
      const auto size = static_cast<std::size_t>(
          std::max(std::countl_one(static_cast<unsigned char>(whole[start])), 1));
      const std::string letter = whole.substr(start, size);
      const bool is_latin = size == 1 || (letter >= "\u00A0" && letter <= "\u00FF");
      *text += is_latin ? letter : "?";
      has_replaced = has_replaced || !is_latin;
      start += size;
    }
  }
  return has_replaced;
}

bool is_whole_pdf(std::string_view bytes) {
  return trim(bytes).ends_with("%%EOF");
}

} // namespace

std::string draw(const Chart& chart, Picture picture, int resolution) {
  if (find_program("gnuplot").empty()) {
    throw Error("plots need gnuplot, and it is not on the PATH\ninstall it with `apt install "
                "gnuplot-nox`, `dnf install gnuplot` or `conda install -c conda-forge gnuplot`");
  }
  // With conda-forge's gnuplot 6.0.5, a character that no font has ruins a PNG or PDF, and gnuplot
  // reports nothing. It can be seen only in a PDF, which then breaks off.
  Chart latin = chart;
  const bool lacks_font = (picture == Picture::png || picture == Picture::pdf) &&
                          keep_only_latin(latin) &&
                          !is_whole_pdf(run_gnuplot(chart, Picture::pdf, resolution));
  if (lacks_font) {
    console::note("warning: gnuplot has no font for some of the text, so it is drawn with ?; "
                  "install a font that has it, or write an .svg");
  }
  std::string bytes = run_gnuplot(lacks_font ? latin : chart, picture, resolution);
  if (picture == Picture::pdf && !is_whole_pdf(bytes)) {
    throw Error("gnuplot's PDF breaks off, as it does where no font has a character of the text; "
                "change the text, or write an .svg");
  }
  return bytes;
}

} // namespace gbench::analyze
