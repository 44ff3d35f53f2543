#pragma once

// A chart holds every choice of axes, series and labels. gnuplot and the report's SVG only draw it.

#include "analyze/glossary.hpp"
#include "analyze/query/arrange.hpp"

#include <optional>

namespace gbench::analyze {

struct Tick {
  double place;
  std::string label;
};

struct Axis {
  std::string label{};
  bool logarithmic = false;
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks{};

  /// Returns 0 for a value at the low end, and 1 for one at the high end.
  [[nodiscard]] double share_of(double value) const;
};

/// The smallest and the largest of the values that were averaged into the point at `x`.
struct ErrorBar {
  double x;
  double low;
  double high;
};

struct Curve {
  using Point = std::pair<double, double>;

  std::string label;
  std::vector<Point> points{};
  enum class Marks : std::uint8_t { points_and_line, points, line };
  Marks marks = Marks::points_and_line;
  std::vector<ErrorBar> error_bars{};
};

struct Reference {
  std::string label;
  double value;
};

struct Chart {
  std::string title{};
  /// The subtitle lists what all points have in common.
  std::string subtitle{};
  Axis x{};
  Axis y{};
  std::vector<Curve> curves{};
  /// The key's title names the column of the curves' labels, if the labels do not name it.
  std::string key_title{};
  std::vector<Reference> references{};
  /// With nothing swept, each curve is one value, drawn as a labelled bar along y.
  bool bars = false;
};

struct ChartRequest {
  /// The last group runs along x, and at most one column is selected. Without groups, `find_roles`
  /// chooses the x axis.
  Arrangement arrangement{};
  bool uniform = false;
  /// These three are in the file's unit, or with `relative_to` the limits are fractions.
  std::optional<std::pair<double, double>> limits{};
  std::vector<Reference> references{};
  std::optional<double> relative_to{};
  /// If this is unset, only a wide range of times gets a logarithmic y axis. If it is true, the
  /// limits and the references must be above zero.
  std::optional<bool> log_y{};
};

/// Makes a chart of the ok rows of a standardized frame. Throws UsageError for a request that does
/// not fit the rows, and Error if there is nothing to draw.
Chart make_chart(Frame frame, const Glossary& glossary, const ChartRequest& request);

/// These are Okabe and Ito's colours, which colour-blind readers can tell apart.
inline const Names palette{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                           "#E69F00", "#56B4E9", "#000000", "#999933"};

/// Formats the value that is written beside a bar.
std::string bar_label(double value);

/// The places of one bar along the axis of values.
struct BarShape {
  double start;
  double end;
  /// The number is written after the error bar, so that the two do not overlap.
  double label_place;
};

BarShape shape_of(const Curve& bar, const Axis& axis);

} // namespace gbench::analyze
