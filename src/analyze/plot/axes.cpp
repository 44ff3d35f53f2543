#include "analyze/plot/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gbench::analyze {
namespace {

constexpr std::size_t most_ticks = 11;

/// On an axis that reaches beyond 4096, writes a size as the options take it: 4Ki, 16Mi or 10M.
std::string short_number(double number, double largest) {
  for (const auto& [size, suffix] : {std::pair{0x1p30, "Gi"},
                                     {1e9, "G"},
                                     {0x1p20, "Mi"},
                                     {1e6, "M"},
                                     {0x1p10, "Ki"},
                                     {1e3, "k"}}) {
    if (largest > 4096 && number >= size && number < 1024 * size && std::fmod(number, size) == 0) {
      return fmt::format("{:g}{}", number / size, suffix);
    }
  }
  return fmt::format("{:.10g}", number);
}

double round_step(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 8)));
  for (const double factor : {1, 2, 5}) {
    if (span / (factor * power) <= 8) {
      return factor * power;
    }
  }
  return 10 * power;
}

void thin_out(std::vector<Tick>& ticks, std::size_t most) {
  const std::size_t stride = (ticks.size() + most - 1) / most;
  std::size_t index = 0;
  std::erase_if(ticks, [&](const Tick&) { return index++ % stride != 0; });
}

} // namespace

Axis fixed_axis(double low, double high) {
  Axis axis{.low = low, .high = high};
  const double step = round_step(high - low);
  const double first = std::ceil((low / step) - 1e-9);
  for (int index = 0; index < 12 && (first + index) * step <= high + (step * 1e-9); ++index) {
    const double place = ((first + index) * step) + 0.0;
    axis.ticks.push_back({place, fmt::format("{:.10g}", place)});
  }
  return axis;
}

Axis fixed_logarithmic_axis(double low, double high) {
  Axis axis{.logarithmic = true, .low = low, .high = high};
  // An axis of few decades has room for ticks between the powers of ten.
  const auto factors = high / low < 1001 ? std::vector{1, 2, 5} : std::vector{1};
  constexpr double rounding = 1 + 1e-9;
  const auto exponent_of = [](double number) {
    return static_cast<int>(std::clamp(std::floor(std::log10(number)), -308.0, 308.0));
  };
  for (int power = exponent_of(low); power <= exponent_of(high * rounding); ++power) {
    for (const int factor : factors) {
      const double place = factor * std::pow(10, power);
      if (place * rounding >= low && place <= high * rounding) {
        axis.ticks.push_back({place, fmt::format("{:.10g}", place)});
      }
    }
  }
  if (axis.ticks.size() < 3) {
    axis.ticks = fixed_axis(low, high).ticks;
  }
  thin_out(axis.ticks, most_ticks);
  return axis;
}

Axis sweep_axis(const std::vector<double>& values) {
  const double first = values.front();
  const double last = values.back();
  // The middle value of a geometric sweep lies nearer the geometric mean than the arithmetic one.
  const double middle = values[(values.size() - 1) / 2];
  const bool geometric = values.size() > 2 && first > 0 && last >= 4 * first &&
                         middle < (std::sqrt(first * last) + ((first + last) / 2)) / 2 &&
                         values[values.size() - 1] - values[values.size() - 2] > values[1] - first;
  const double margin = last > first ? (last - first) / 40 : std::max(std::abs(first), 1.0);
  Axis axis = fixed_axis(first - margin, last + margin);
  if (geometric) {
    const double factor = std::pow(last / first, 1.0 / 40);
    axis = {.logarithmic = true, .low = first / factor, .high = last * factor};
  }
  if (geometric || values.size() <= most_ticks) {
    // Labels of close values would overlap.
    const auto scaled = [&](double value) { return geometric ? std::log(value) : value; };
    const double least_gap = (scaled(last) - scaled(first)) / (most_ticks + 1);
    axis.ticks.clear();
    // A sweep with several steps to each doubling is labelled at the doublings.
    std::vector<double> places;
    std::ranges::copy_if(values, std::back_inserter(places),
                         [](double value) { return std::exp2(std::ilogb(value)) == value; });
    for (const double value : geometric&& places.size() > most_ticks / 2 ? places : values) {
      if (axis.ticks.empty() || scaled(value) - scaled(axis.ticks.back().place) >= least_gap) {
        axis.ticks.push_back({value, short_number(value, last)});
      }
    }
  }
  return axis;
}

Axis even_axis(const std::vector<Value>& values) {
  Axis axis{.low = -0.5, .high = static_cast<double>(values.size()) - 0.5};
  for (const Value& value : values) {
    const double number = to_number(value);
    axis.ticks.push_back(
        {static_cast<double>(axis.ticks.size()),
         std::isnan(number) ? to_text(value) : short_number(number, to_number(values.back()))});
  }
  thin_out(axis.ticks, std::isnan(to_number(values.back())) ? 40 : most_ticks);
  return axis;
}

Axis value_axis(double least, double most, bool logarithmic) {
  if (logarithmic) {
    const double first = std::floor(std::log10(least));
    const double last = std::max(std::ceil(std::log10(most)), first + 1);
    return fixed_logarithmic_axis(std::pow(10, first), std::pow(10, last));
  }
  const double low = std::min(least, 0.0);
  const double high = most > low ? most + ((most - low) / 30) : low + 1;
  const double step = round_step(high - low);
  return fixed_axis(std::floor(low / step) * step, std::ceil(high / step) * step);
}

} // namespace gbench::analyze
