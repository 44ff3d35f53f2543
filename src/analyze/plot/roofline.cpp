#include "analyze/plot/roofline.hpp"

#include "analyze/levels.hpp"
#include "analyze/meaning.hpp"
#include "analyze/plot/axes.hpp"
#include "base/console.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "results/layout.hpp"
#include "results/levels.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

constexpr double billion = 1e9;

struct Roof {
  std::string name;
  /// The rate is in billions of bytes or operations a second.
  double rate;
};

using Roofs = std::vector<Roof>;

Rows rows_where(Rows rows, const std::function<bool(RowIndex)>& condition) {
  std::erase_if(rows, std::not_fn(condition));
  return rows;
}

/// Finds the roofs of one model of device.
class DeviceRoofs {
public:
  DeviceRoofs(const Frame& frame, const Glossary& glossary, Rows all, Rows drawn)
      : frame_(frame), glossary_(glossary), all_(std::move(all)), drawn_(std::move(drawn)) {}

  /// Returns a roof for each cache that was measured, and one for the memory.
  [[nodiscard]] Roofs bandwidths() const {
    std::map<std::string, double> fastest;
    const auto offer = [&](const std::string& level, const Rows& rows) {
      if (const double rate = most_of(rows, column::bytes); rate > 0) {
        fastest[level] = std::max(fastest[level], rate);
      }
    };
    for (const Rows& curve :
         group_rows(all_, {&frame_[column::benchmark], &frame_[column::name]})) {
      const Benchmark* benchmark =
          glossary_.benchmark(frame_[column::benchmark].text(curve.front()));
      if (benchmark != nullptr && !benchmark->headline.reference_case.empty()) {
        offer(memory_level, beyond_caches(curve));
      }
      for (const auto& [level, rows] : levels_in(frame_, curve)) {
        offer(split(level, ',').front(), rows);
      }
    }
    Roofs roofs;
    for (const auto& [level, rate] : fastest) {
      roofs.push_back({level, rate});
    }
    if (const double peak = peak_of(drawn_, column::peak_bytes);
        !fastest.contains(memory_level) && peak > 0) {
      roofs.push_back({"memory peak", peak});
    }
    return roofs;
  }

  /// Returns the roofs for each type of the drawn rows.
  [[nodiscard]] Roofs throughputs() const {
    const Series& types = frame_[column::dtype];
    const Rows arithmetic = rows_where(all_, [&](RowIndex row) {
      return frame_[column::operations].has(row) && !frame_[column::bytes].has(row) &&
             frame_["data"].text(row) != "zeros";
    });
    Roofs roofs;
    for (const Rows& drawn : group_rows(drawn_, {&types})) {
      // A user's kernel need not name its type.
      const Rows measured = rows_where(arithmetic, [&](RowIndex row) {
        return !types.has(drawn.front()) || types.same(row, drawn.front());
      });
      for (const Rows& rows : group_rows(measured, {&frame_[column::name], &types})) {
        const std::string name =
            frame_[column::name].text(rows.front()) + " " + types.text(rows.front());
        if (std::ranges::count(roofs, name, &Roof::name) == 0) {
          roofs.push_back({name, most_of(rows, column::operations)});
        }
      }
      if (const double peak = peak_of(drawn, column::peak_operations);
          measured.empty() && peak > 0) {
        roofs.push_back({std::string(trim(types.text(drawn.front()) + " peak")), peak});
      }
    }
    return roofs;
  }

private:
  /// Returns the highest rate of that amount of work, or 0 or NaN if no row has any.
  [[nodiscard]] double most_of(const Rows& rows, const std::string& amount) const {
    double most = 0;
    for (const RowIndex row : rows) {
      most =
          std::fmax(most, frame_[amount].number(row) / frame_[column::time].number(row) / billion);
    }
    return most;
  }

  [[nodiscard]] double peak_of(const Rows& rows, const std::string& name) const {
    return aggregate(numbers_of(frame_[name], rows), Aggregation::max) / billion;
  }

  /// A size just beyond the last cache still finds much of its data there, so only the largest
  /// count.
  [[nodiscard]] Rows beyond_caches(const Rows& curve) const {
    const double largest = aggregate(numbers_of(frame_[column::bytes], curve), Aggregation::max);
    return rows_where(curve, [&](RowIndex row) {
      return frame_[column::bytes].number(row) == largest &&
             frame_[column::in_cache].number(row) != 1;
    });
  }

  const Frame& frame_;
  const Glossary& glossary_;
  Rows all_;
  Rows drawn_;
};

double highest(const Roofs& roofs) {
  return roofs.empty() ? HUGE_VAL : std::ranges::max(roofs, {}, &Roof::rate).rate;
}

struct DeviceLines {
  /// The prefix starts each label if there are several devices.
  std::string prefix;
  Roofs bandwidths;
  Roofs throughputs;
};

void add_roofs(Chart& chart, const DeviceLines& device) {
  const double low = chart.x.low;
  const double high = chart.x.high;
  for (const auto& [name, rate] : device.bandwidths) {
    const double end = std::min(highest(device.throughputs) / rate, high);
    chart.curves.push_back({fmt::format("{}{}: {} GB/s", device.prefix, name, bar_label(rate)),
                            {{low, low * rate}, {end, end * rate}},
                            Curve::Marks::line});
  }
  for (const auto& [name, rate] : device.throughputs) {
    const std::string unit = contains(name, "int") ? "GOP/s" : "GFLOP/s";
    const Rate shown =
        reaches_trillions({rate, unit}) ? in_trillions({rate, unit}) : Rate{rate, unit};
    chart.curves.push_back(
        {fmt::format("{}{}: {} {}", device.prefix, name, bar_label(shown.number), shown.unit),
         {{std::max(rate / highest(device.bandwidths), low), rate}, {high, rate}},
         Curve::Marks::line});
  }
}

void add_points(Chart& chart, const Frame& frame, const Rows& drawn) {
  Keys keys{&frame[column::name]};
  for (const std::string& name : {column::device_name, family, column::dtype}) {
    if (frame[name].varies(drawn)) {
      keys.insert(name == column::dtype ? keys.end() : keys.end() - 1, &frame[name]);
    }
  }
  for (const Rows& rows : group_rows(drawn, keys)) {
    Names words;
    for (const Series* key : keys) {
      words.push_back(key->text(rows.front()));
    }
    Curve& curve = chart.curves.emplace_back(
        Curve{std::string(trim(join(words, " "))), {}, Curve::Marks::points});
    for (const RowIndex row : rows) {
      const double operations = frame[column::operations].number(row);
      curve.points.emplace_back(operations / frame[column::bytes].number(row),
                                operations / frame[column::time].number(row) / billion);
    }
  }
}

/// Returns each x, or each y, of all curves.
template <std::size_t coordinate>
std::vector<double> coordinates_of(const Chart& chart) {
  std::vector<double> values;
  for (const Curve& curve : chart.curves) {
    for (const auto& point : curve.points) {
      values.push_back(std::get<coordinate>(point));
    }
  }
  return values;
}

Axis logarithmic_axis(const std::vector<double>& values, std::string label) {
  const auto [least, most] = std::ranges::minmax(values);
  // The margin keeps a point off the frame.
  Axis axis = value_axis(least / 1.1, most * 1.1, true);
  axis.label = std::move(label);
  return axis;
}

} // namespace

Rows roofline_rows(const Frame& frame) {
  return rows_where(ok_rows(frame), [&](RowIndex row) {
    return frame[column::operations].number(row) > 0 && frame[column::bytes].number(row) > 0 &&
           frame[column::time].number(row) > 0;
  });
}

Chart make_roofline(const Frame& frame, const Glossary& glossary, const ChartRequest& request) {
  const Rows drawn = roofline_rows(frame);
  if (drawn.empty()) {
    throw Error("there is nothing to plot: no row has both operations and bytes\nSTREAM's kernels "
                "that compute, the stencils and gemm have them, and so has your own kernel with an "
                "`operations` line");
  }
  const Series& devices = frame[column::device_name];
  const Series& units = frame[column::throughput_unit];
  const bool has_integers = std::ranges::any_of(drawn, [&](RowIndex row) {
    return units.text(row) == "GOP/s" || frame[column::dtype].text(row).starts_with("int");
  });
  const std::string unit = has_integers ? "GOP/s" : "GFLOP/s";
  Chart chart{.title = "Roofline" + (devices.varies(drawn) || !devices.has(drawn.front())
                                         ? ""
                                         : " of " + devices.text(drawn.front())),
              .references = request.references};
  add_points(chart, frame, drawn);

  std::vector<double> intensities = coordinates_of<0>(chart);
  std::vector<DeviceLines> lines;
  for (const Rows& own : group_rows(drawn, {&devices})) {
    const Rows all =
        rows_where(ok_rows(frame), [&](RowIndex row) { return devices.same(row, own.front()); });
    const DeviceRoofs roofs(frame, glossary, all, own);
    const DeviceLines& device =
        lines.emplace_back(DeviceLines{devices.varies(drawn) ? devices.text(own.front()) + " " : "",
                                       roofs.bandwidths(), roofs.throughputs()});
    for (const auto& [missing, command] : {std::pair{device.bandwidths.empty(), "memory all"},
                                           {device.throughputs.empty(), "compute"}}) {
      if (missing) {
        console::note(
            fmt::format("a roof of {} is unknown; add a file of `gbench {}` on that device",
                        describe_device(frame, own.front()), command));
      }
    }
    // Each corner of the roofs is in the picture.
    for (const Roof& bandwidth : device.throughputs.empty() ? Roofs{} : device.bandwidths) {
      intensities.push_back(highest(device.throughputs) / bandwidth.rate);
    }
  }
  chart.x = logarithmic_axis(intensities, "operations a byte");
  const auto points = std::ssize(chart.curves);
  for (const DeviceLines& device : lines) {
    add_roofs(chart, device);
  }
  // The first curves get solid lines.
  std::ranges::rotate(chart.curves, chart.curves.begin() + points);
  std::vector<double> rates = coordinates_of<1>(chart);
  std::ranges::transform(chart.references, std::back_inserter(rates), &Reference::value);
  if (request.limits) {
    rates = {request.limits->first, request.limits->second};
  }
  if (std::ranges::min(rates) <= 0) {
    throw UsageError(
        "--roofline has logarithmic axes, so --ylim and --reference must be above zero");
  }
  chart.y = logarithmic_axis(rates, "throughput (" + unit + ")");
  if (request.limits) {
    std::tie(chart.y.low, chart.y.high) = *request.limits;
  }
  if (std::ranges::any_of(drawn,
                          [&](RowIndex row) { return frame["verify"].at(row) == Value{false}; })) {
    chart.subtitle = "not verified";
  }
  return chart;
}

} // namespace gbench::analyze
