#include "benchmarks/histogram/problem.hpp"

#include "benchmarks/histogram/levels.hpp"
#include "benchmarks/histogram/sample_file.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <cmath>

namespace gbench::histogram {
namespace {

constexpr std::int64_t max_slots = std::numeric_limits<std::int32_t>::max() - 1;
constexpr std::int64_t max_channels = 32;

/// The entropy of a bit, by the number of random words that are and-ed.
constexpr std::array entropies{0.0, 1.0, 0.811, 0.544, 0.337, 0.201};

} // namespace

namespace option {

const Text dtype{{.name = "dtype",
                  .role = Role::problem,
                  .help = "Type of the samples",
                  .when_unset = "int32, or that of a .npy file",
                  .choices = data_type_choices({"int8", "uint8", "int16", "uint16", "int32",
                                                "int64", "float32", "float64"})}};

const Text counter_type{{.name = "counter-type",
                         .role = Role::problem,
                         .help = "Type of the counts",
                         .fallback = "int32",
                         .choices = data_type_choices({"int32", "uint32", "int64"})}};

const Integer elements{{.name = "elements",
                        .role = Role::problem,
                        .unit = "samples",
                        .help = "Samples in each channel",
                        .when_unset = "268,000,000 on a GPU and 50,000,000 on a CPU, if they fit",
                        .minimum = 1,
                        .maximum = 0x1p48,
                        .nvbench_axis = "Elements"}};

const Integer bins{{.name = "bins",
                    .role = Role::problem,
                    .help = "Bins in each channel",
                    .when_unset = "100",
                    .minimum = 1,
                    .maximum = max_slots,
                    .nvbench_axis = "Bins"}};

const Number lower{{.name = "lower",
                    .role = Role::problem,
                    .help = "Where the first bin starts",
                    .when_unset = "a signed integer's minimum, else 0",
                    .minimum = -HUGE_VAL}};

const Number upper{{.name = "upper",
                    .role = Role::problem,
                    .help = "Where the last bin ends; this value is not counted",
                    .when_unset = "four values a bin, up to one past the type's maximum",
                    .minimum = -HUGE_VAL}};

const Text levels{{.name = "levels",
                   .role = Role::problem,
                   .help = "Spacing of the bins' edges",
                   .when_unset = "jittered",
                   .choices = {{"jittered"}, {"uniform"}, {"quadratic"}, {"log"}}}};

const Text levels_file{{.name = "levels-file",
                        .role = Role::problem,
                        .help = "Your own edges, rising, one number a line",
                        .placeholder = "FILE"}};

const Integer channels{{.name = "channels",
                        .role = Role::problem,
                        .help = "Interleaved samples in each pixel",
                        .when_unset = "4, or the last extent of a .npy image",
                        .minimum = 1,
                        .maximum = max_channels}};

const Integer active_channels{{.name = "active-channels",
                               .role = Role::problem,
                               .help = "How many of them, from the first, get a histogram",
                               .when_unset = "3, or all if there are fewer",
                               .minimum = 1,
                               .maximum = max_channels}};

const Real entropy{{.name = "entropy",
                    .role = Role::problem,
                    .unit = "bits",
                    .help = "Of each bit: 1, 0.811, 0.544, 0.337, 0.201, or 0 for a single value",
                    .when_unset = "1",
                    .nvbench_axis = "Entropy"}};

const Text distribution{{.name = "distribution",
                         .role = Role::problem,
                         .help = "Of the samples over the range; bits follows --entropy",
                         .when_unset = "bits",
                         .choices = {{"bits"}, {"normal"}, {"zipf"}, {"sorted"}}}};

const Text input{{.name = "input",
                  .role = Role::problem,
                  .help = "Your own samples: a .npy file, or raw little-endian values of --dtype",
                  .placeholder = "FILE"}};

const Text save_counts{{.name = "save-counts",
                        .role = Role::measuring,
                        .help = "Write the counts as CSV: channel,bin,count",
                        .placeholder = "FILE"}};

} // namespace option

namespace {

/// Sets an option to what a file says, unless the user said otherwise.
void take_from_file(Point& point, const Parameter& parameter, const Value& value,
                    const std::string& file) {
  if (point.value(parameter) != value) {
    point.refuse(parameter, fmt::format("{} has {}; leave the option out", file, to_text(value)));
  }
  point.set(parameter, value);
}

void resolve_channels(Point& point) {
  const std::int64_t all = point.choose(option::channels, 4);
  if (point.choose(option::active_channels, std::min<std::int64_t>(all, 3)) > all) {
    point.refuse(option::active_channels, fmt::format("a pixel has only {} channels", all));
  }
}

void resolve_input(Kind kind, Point& point) {
  for (const Parameter* unused : Parameters{&option::entropy, &option::distribution}) {
    point.refuse(*unused, "the samples come from --input");
  }
  const std::string name = point[option::input];
  const SampleFile file = inspect_sample_file(name);
  if (!file.type.empty()) {
    take_from_file(point, option::dtype, file.type, name);
  }
  const DataType& type = data_type(point.choose(option::dtype, "int32"));
  if (takes_channels(kind)) {
    if (file.shape.size() > 1 && file.column_major) {
      point.refuse(option::input, "its channels are not interleaved; save it in C order");
    }
    if (file.shape.size() > 1 && file.shape.back() <= max_channels) {
      take_from_file(point, option::channels, file.shape.back(), name);
    } else if (file.shape.size() > 1 && !point.has(option::channels)) {
      point.refuse(
          option::input,
          fmt::format(
              "its last extent, {}, is no number of channels; put them last, or give --channels",
              file.shape.back()));
    }
    resolve_channels(point);
  }
  const std::int64_t channels = point.value_or(option::channels, 1);
  const std::uint64_t pixel_bytes = type.bytes * static_cast<std::uint64_t>(channels);
  if (file.data_bytes == 0 || file.data_bytes % pixel_bytes != 0) {
    point.refuse(
        option::input,
        fmt::format("its {} bytes of data are not one or more whole {} {}{}", file.data_bytes,
                    type.name,
                    channels == 1 ? "samples" : fmt::format("pixels of {} channels", channels),
                    file.looks_like_text
                        ? "; it looks like text, so convert it with numpy.loadtxt and numpy.save"
                        : ""));
  }
  take_from_file(point, option::elements, static_cast<std::int64_t>(file.data_bytes / pixel_bytes),
                 name);
}

void resolve_generated(Kind kind, Point& point, const DeviceInfo& device) {
  const DataType& type = data_type(point.choose(option::dtype, "int32"));
  if (takes_channels(kind)) {
    resolve_channels(point);
  }
  if (point.choose(option::distribution, "bits") != "bits") {
    point.refuse(option::entropy, "it belongs to --distribution bits");
  } else if (std::ranges::count(entropies, point.choose(option::entropy, 1)) == 0) {
    point.refuse(option::entropy, "choose 1, 0.811, 0.544, 0.337, 0.201 or 0");
  }
  const auto room = static_cast<std::int64_t>(device.free_memory_bytes / 2 / type.bytes) /
                    point.value_or(option::channels, 1);
  std::int64_t count = device.kind == DeviceKind::gpu ? 268'000'000 : 50'000'000;
  while (room > 0 && count > room) {
    count /= 2;
  }
  point.choose(option::elements, count);
}

void resolve_bounds(Point& point, const SampleType& type) {
  const auto checked = [&](const Number& option, Exact otherwise) {
    const Exact bound = exact_of(point.has(option) ? point.value(option) : value_of(otherwise));
    // Floats are binned in double.
    point.set(option, value_of(type->floating ? static_cast<double>(bound) : bound));
    if (const std::string why_invalid = type.why_invalid(bound); !why_invalid.empty()) {
      point.refuse(option, why_invalid);
    }
    return exact_of(point.value(option));
  };
  const auto bins = static_cast<Exact>(point.choose(option::bins, 100));
  const Exact lower = checked(option::lower, type->floating ? 0 : type.least_bound());
  const Exact upper = checked(option::upper, std::min(lower + (4 * bins), type.greatest_bound()));
  if (type.rank_from(upper) <= type.rank_from(lower)) {
    throw InvalidPoint("--lower {} and --upper {}: no {} lies in that range; raise --upper",
                       to_text(value_of(lower)), to_text(value_of(upper)), type->name);
  }
}

void resolve_levels_file(Point& point, const SampleType& type) {
  point.refuse(option::levels, "the levels come from --levels-file");
  const std::string name = point[option::levels_file];
  const std::vector<Exact> levels = read_levels(name, type);
  take_from_file(point, option::bins, std::ssize(levels) - 1, name);
  take_from_file(point, option::lower, value_of(levels.front()), name);
  take_from_file(point, option::upper, value_of(levels.back()), name);
}

void check_counts(const Point& point, const Problem& problem) {
  if (problem.slots() > max_slots) {
    point.refuse(option::bins, fmt::format("all channels together may have {}", max_slots));
  }
  if (problem.has_levels && problem.bins > problem.last - problem.first + 1) {
    point.refuse(
        option::bins,
        fmt::format("levels must rise, and {} has only {} values from {} to {}", problem.type->name,
                    static_cast<std::uint64_t>(problem.last - problem.first + 1),
                    to_text(point.value(option::lower)), to_text(point.value(option::upper))));
  }
  if (static_cast<Exact>(problem.pixels) >= SampleType(problem.counter.name).greatest_bound()) {
    point.refuse(option::counter_type,
                 fmt::format("a bin could overflow with {} elements; use int64", problem.pixels));
  }
}

} // namespace

bool takes_levels(Kind kind) {
  return kind == Kind::range || kind == Kind::multi_range;
}

bool takes_channels(Kind kind) {
  return kind == Kind::multi_even || kind == Kind::multi_range;
}

std::string name_of(Kind kind) {
  return std::string(takes_channels(kind) ? "multi-" : "") +
         (takes_levels(kind) ? "range" : "even");
}

Parameters problem_parameters(Kind kind) {
  Parameters all{&option::dtype, &option::counter_type, &option::elements,
                 &option::bins,  &option::lower,        &option::upper};
  if (takes_levels(kind)) {
    all.insert(all.end(), {&option::levels, &option::levels_file});
  }
  if (takes_channels(kind)) {
    all.insert(all.end(), {&option::channels, &option::active_channels});
  }
  all.insert(all.end(),
             {&option::entropy, &option::distribution, &option::input, &option::save_counts});
  return all;
}

void resolve_problem(Kind kind, Point& point, const DeviceInfo& device) {
  if (point.has(option::input)) {
    resolve_input(kind, point);
  } else {
    resolve_generated(kind, point, device);
  }
  const SampleType type(point[option::dtype]);
  if (point.has(option::levels_file)) {
    resolve_levels_file(point, type);
  } else if (takes_levels(kind)) {
    point.choose(option::levels, "jittered");
  }
  resolve_bounds(point, type);
  check_counts(point, Problem(point));
}

Problem::Problem(const Point& point)
    : type(point[option::dtype]), counter(data_type(point[option::counter_type])),
      pixels(point.count(option::elements)),
      channels(static_cast<std::uint32_t>(point.value_or(option::channels, 1))),
      active_channels(static_cast<std::uint32_t>(point.value_or(option::active_channels, 1))),
      bins(static_cast<std::uint32_t>(point[option::bins])),
      has_levels(point.has(option::levels) || point.has(option::levels_file)),
      lower(exact_of(point.value(option::lower))), upper(exact_of(point.value(option::upper))),
      first(type.rank_from(lower)), last(type.rank_from(upper) - 1) {}

std::uint32_t anded_words(const Point& point) {
  return static_cast<std::uint32_t>(
      std::ranges::find(entropies, point.value_or(option::entropy, 1)) - entropies.begin());
}

} // namespace gbench::histogram
