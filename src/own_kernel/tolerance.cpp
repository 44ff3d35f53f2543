#include "own_kernel/tolerance.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace gbench::own {
namespace {

/// A second launch starts from the first one's errors, and may magnify them.
constexpr double growth_in_second_launch = 4;

/// Up to this many results can all be small by chance, where their terms cancel.
constexpr std::uint64_t few_results = 16;

/// Beside floats, integers are indices or counts, which are never nearly right.
bool takes_tolerance(const Instance& instance, const ArgumentInstance& array) {
  return array.type->is_float() ||
         std::ranges::none_of(instance.arguments, [](const ArgumentInstance& other) {
           return other.declared->is_result() && other.type->is_float();
         });
}

Tolerance tolerance_of(const Instance& instance, const ArgumentInstance& array) {
  if (instance.tolerance && takes_tolerance(instance, array)) {
    return *instance.tolerance;
  }
  const ElementType& type = *array.type;
  return {(type.is_half() ? 4 : 64) * type.epsilon, type.smallest};
}

void allow(RightResult& result, const Tolerance& tolerance, double scale) {
  result.scale = scale;
  result.judging.allowed = tolerance.absolute + (tolerance.relative * scale);
}

/// Where terms cancel, the error follows their size and not the result's. The other data set shows
/// that size, but must not make the tolerance a large part of this one's results.
double scale_with_other_set(double own, double other, const Tolerance& tolerance) {
  return tolerance.relative > 0 ? std::max(own, std::min(other, own / 4 / tolerance.relative))
                                : own;
}

/// Rounds upwards, to one digit.
double rounded_up(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)));
  return (std::floor(value / unit) + 1) * unit;
}

/// Returns the magnitudes of up to 1000 finite values from all over a result, in rising order.
std::vector<double> sampled_magnitudes(const ArgumentInstance& array, const RightResult& result) {
  constexpr std::uint64_t samples = 1000;
  std::vector<double> magnitudes;
  for (std::uint64_t sample = 0; sample < std::min(samples, array.size); ++sample) {
    const std::uint64_t place = array.size <= samples ? sample : mixed_seed(sample, 0) % array.size;
    Bits bits = 0;
    std::memcpy(&bits, result.values.on_host.get() + (place * array.type->bytes),
                array.type->bytes);
    if (const double value = array.type->decode(bits); std::isfinite(value)) {
      magnitudes.push_back(std::abs(value));
    }
  }
  std::ranges::sort(magnitudes);
  return magnitudes;
}

const Location& line_of_tolerance(const Instance& instance, const ArgumentInstance& array) {
  return instance.tolerance ? instance.file.tolerance.front().where() : array.declared->where;
}

void refuse_if_zeros_pass(const Instance& instance, const ArgumentInstance& array,
                          const RightResult& result) {
  const double largest = result.judging.largest;
  if (largest > 0 && result.judging.allowed >= largest / 2) {
    line_of_tolerance(instance, array)
        .fail("the tolerance allows an error of {:.3g} in {}, whose largest right value is {:.3g}, "
              "so a kernel that writes zeros could pass; {}",
              result.judging.allowed, array.declared->name, largest,
              instance.tolerance ? "make the absolute tolerance smaller" : "choose larger inputs");
  }
}

/// A small update has small errors, so the default tolerance can shrink with it.
void notice_missing_update(const Instance& instance, const ArgumentInstance& array,
                           RightResult& result) {
  double& allowed = result.judging.allowed;
  const double change = result.largest_change;
  if (!instance.tolerance && change > 0) {
    allowed = std::clamp(change / 4, allowed / (array.type->is_half() ? 4 : 16), allowed);
  }
  if (change > 0 && allowed >= 0.75 * change) {
    line_of_tolerance(instance, array)
        .fail("the tolerance allows an error of {:.3g} in {}, which a launch changes by at most "
              "{:.3g}, so an empty kernel could pass; {}",
              allowed, array.declared->name, change,
              instance.tolerance ? "make it smaller" : "choose inputs that change it more");
  }
}

void note_small_values(const Instance& instance, const ArgumentInstance& array,
                       const RightResult& result) {
  const std::vector<double> magnitudes = sampled_magnitudes(array, result);
  const auto small = std::ranges::count_if(
      magnitudes, [&](double size) { return size > 0 && size <= result.judging.allowed; });
  if (array.type->is_float() && 4 * small > std::ssize(magnitudes)) {
    line_of_tolerance(instance, array)
        .note_once(
            "about {}% of the right values of {} are smaller than the allowed error, {:.3g}, "
            "and so are hardly checked; a smaller `tolerance` would check them",
            100 * small / std::ssize(magnitudes), array.declared->name, result.judging.allowed);
  }
}

/// Values of both signs can bring a divisor near zero, where the error grows as the square. Only
/// rare values are near a pole.
double allowance_near_pole(const ArgumentInstance& array, const RightResult& second, double usual,
                           const Tolerance& tolerance) {
  const std::vector<double> magnitudes = sampled_magnitudes(array, second);
  if (magnitudes.size() > few_results) {
    usual = std::max(usual, magnitudes[3 * magnitudes.size() / 4]);
  }
  return usual > 0 && array.type->is_float() ? tolerance.relative / usual : 0;
}

} // namespace

void judge_first_results(const Instance& instance, ProblemData& data) {
  for (auto& [place, result] : data.first) {
    const ArgumentInstance& array = instance.arguments[place];
    allow(result, tolerance_of(instance, array), result.judging.largest);
    refuse_if_zeros_pass(instance, array, result);
    notice_missing_update(instance, array, result);
    note_small_values(instance, array, result);
  }
}

void judge_later_results(const Instance& instance, ProblemData& data) {
  const bool first_set_cancels =
      std::ranges::any_of(instance.arguments, [](const ArgumentInstance& array) {
        return array.random.low < 0 && array.random.highest > 0;
      });
  for (auto& [place, second] : data.second) {
    RightResult& first = data.first.at(place);
    const ArgumentInstance& array = instance.arguments[place];
    const Tolerance tolerance = tolerance_of(instance, array);
    const double usual = first.judging.largest;
    allow(second, tolerance, scale_with_other_set(second.judging.largest, usual, tolerance));
    second.judging.only_finite = true;
    second.judging.allowed_near_pole = allowance_near_pole(array, second, usual, tolerance);
    if (usual == 0) {
      refuse_if_zeros_pass(instance, array, second);
    }
    if (first_set_cancels || array.size <= few_results) {
      allow(first, tolerance, scale_with_other_set(usual, second.judging.largest, tolerance));
      notice_missing_update(instance, array, first);
    }
  }
  for (auto& [place, twice] : data.twice) {
    const Tolerance tolerance = tolerance_of(instance, instance.arguments[place]);
    const double scale = std::max(twice.judging.largest, data.first.at(place).scale);
    allow(twice, tolerance, growth_in_second_launch * scale);
    twice.judging.only_finite = true;
  }
}

std::string tolerance_advice(const Instance& instance, const ArgumentInstance& array,
                             const RightResult& result, double worst) {
  if (!takes_tolerance(instance, array) || worst <= 0) {
    return "";
  }
  const double change = result.largest_change;
  if (worst >= result.judging.largest / 10 || (change > 0 && worst >= change / 3)) {
    return "; that is too far off for any tolerance";
  }
  if (array.type->is_float()) {
    return fmt::format("; if that is only rounding, `tolerance {:.1g}` would have passed it",
                       rounded_up(worst / result.scale));
  }
  // Rounding to an integer in another way moves it by a step or two, and no further.
  return worst > 2
             ? "; integers must be exact"
             : fmt::format("; integers must be exact, but `tolerance 0 {}` would have passed it",
                           worst);
}

} // namespace gbench::own
