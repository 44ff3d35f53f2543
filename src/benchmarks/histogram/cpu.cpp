#include "benchmarks/arithmetic.hpp"
#include "benchmarks/histogram/binning.hpp"
#include "benchmarks/histogram/cases.hpp"
#include "gbench/options.hpp"

#include <algorithm>

namespace gbench::histogram {
namespace {

const Text private_counts{
    {.name = "private-counts",
     .help = "Each thread's own counters; with none, all count in the result, atomically",
     .when_unset = "the widest that stay in the caches",
     .choices = {{"32-bit"}, {"8-bit"}, {"none"}},
     .tries = {"[32-bit,8-bit,none]"}}};

const Integer copies{{.name = "copies",
                      .help = "Sets of private counts that neighbouring samples take in turn",
                      .when_unset = "4 if they fit 32 KiB, else 1, or 2 of pairs",
                      .minimum = 1,
                      .maximum = 16,
                      .tries = {"[1-8:*2]"}}};

const Flag pairs{{.name = "pairs",
                  .help = "Count two samples at once, in a table with a counter for any two bins",
                  .when_unset = "true if that table stays in the caches, and the input repays it",
                  .tries = {"[false,true]"}}};

constexpr std::uint64_t first_level_cache_bytes = std::uint64_t{32} * 1024;
constexpr std::uint64_t second_level_cache_bytes = std::uint64_t{512} * 1024;
/// Prefetchers stop at the end of a page, and so never take a neighbour's counters.
constexpr std::uint64_t page_bytes = 4096;

std::uint64_t places(const Problem& problem) {
  return (counts_values(problem) ? byte_values : std::uint64_t{problem.bins} + 1) *
         problem.active_channels;
}

std::int64_t private_bits(const Point& point) {
  return point[private_counts] == "none" ? 0 : std::stol(point[private_counts]);
}

/// Returns the size of one copy of the pairs' table.
std::uint64_t pair_bytes(const Problem& problem) {
  return 2 * places(problem) * (places(problem) / problem.active_channels);
}

std::uint64_t private_bytes(const Point& point, const Problem& problem) {
  const std::uint64_t bytes =
      (places(problem) * static_cast<std::uint64_t>(private_bits(point) / 8)) +
      (point[pairs] ? pair_bytes(problem) : 0);
  return round_up(bytes * static_cast<std::uint64_t>(point.value_or(copies, 1)), page_bytes);
}

std::uint64_t scratch_bytes(const Point& point, const Problem& problem) {
  return (private_bytes(point, problem) * point.count(options::threads)) + table_of(point).bytes();
}

std::string best_width(const Point& point, const Problem& problem) {
  const std::uint64_t threads = point.count(options::threads);
  const std::uint64_t room = (max_scratch_bytes - table_of(point).bytes()) / threads;
  const std::uint64_t wide_bytes = round_up(4 * places(problem), page_bytes);
  if (counts_values(problem) || wide_bytes <= std::min(room, second_level_cache_bytes)) {
    return "32-bit";
  }
  const bool is_amortized =
      places(problem) <= 8 * problem.pixels * problem.active_channels / threads;
  return point.has(copies) || (is_amortized && round_up(places(problem), page_bytes) <= room)
             ? "8-bit"
             : "none";
}

void choose_pairs(Point& point, const Problem& problem) {
  constexpr std::uint64_t most_places = 1024;
  constexpr std::uint64_t usual_bytes = std::uint64_t{64} * 1024;
  const bool is_possible = point[private_counts] == "32-bit" && places(problem) <= most_places;
  const std::uint64_t threads = point.count(options::threads);
  const std::uint64_t bytes =
      pair_bytes(problem) * static_cast<std::uint64_t>(point.value_or(copies, 2));
  const bool is_faster = bytes <= std::min(usual_bytes, max_scratch_bytes / 2 / threads) &&
                         problem.pixels / threads >= 2 * bytes;
  if (point.choose(pairs, is_possible && is_faster) && !is_possible) {
    point.refuse(pairs, "it needs 32-bit private counts, and fewer than 1024 bins in all");
  }
}

/// Whether the problem meets the conditions of kernels/histogram/cpu_short_span.hpp.
bool has_short_span(const Problem& problem) {
  return !problem.has_levels && !problem.type->floating && !counts_values(problem) &&
         problem.last - problem.first < Rank{1} << 30U && problem.bins <= 1U << 20U;
}

std::uint64_t tune(Point& point, const Problem& problem, const DeviceInfo& device) {
  choose_table(point, problem, device);

  const std::string width = point.choose(private_counts, best_width(point, problem));
  check_byte_counts(point, problem, private_counts);
  choose_pairs(point, problem);
  if (width == "none") {
    point.refuse(copies, "there are no private counts");
  } else {
    const std::uint64_t bytes = point[pairs] ? pair_bytes(problem) : 4 * places(problem);
    const std::int64_t fewest = point[pairs] ? 2 : 1;
    point.choose(copies, 4 * bytes <= first_level_cache_bytes ? 4 : fewest);
  }
  return scratch_bytes(point, problem);
}

Program program(const Point& point) {
  const Problem problem(point);
  Program program =
      binning_program("histogram/cpu_native.cpp", {"histogram_count"}, point, table_of(point));
  program.constants.insert(
      program.constants.end(),
      {{"PRIVATE_BITS", private_bits(point)},
       {"COPIES", point.value_or(copies, 1)},
       {"PAIRS", point[pairs]},
       {"SHORT_SPAN", has_short_span(problem)},
       {"EXACT_IN_FLOAT", (problem.last - problem.first + 1) * (problem.bins + 1) <= 1 << 21}});
  // Otherwise a comparison of floats keeps the loop from being vectorised.
  program.flags = {"-fno-trapping-math"};
  return program;
}

Call make_call(const Point& point, const Data& data, Device& device) {
  const Table table = table_of(point);
  const std::uint64_t bytes = scratch_bytes(point, data.problem());
  const std::uint64_t own_bytes = private_bytes(point, data.problem());
  const Buffer scratch = device.allocate(std::max(bytes, page_bytes), HugePages::transparent);
  const Kernel count = device.load(program(point), "histogram_count");
  return {.launch =
              [=, &data] {
                HistogramArguments arguments = binning_arguments(data, table);
                arguments.scratch = scratch.get();
                arguments.private_bytes = own_bytes;
                arguments.table = scratch.get() + bytes - table.bytes();
                count(Shape{}, arguments);
              },
          .scratch = {{scratch, bytes}}};
}

Names smoke_tests(Kind kind) {
  const std::string small = "--elements 20011 --threads 3 ";
  switch (kind) {
  case Kind::even:
    return {small + "--dtype [n=int32,float32,int64] --private-counts [n=32-bit,8-bit,none] "
                    "--entropy 0.201",
            "--elements 500009 --threads 2 --pairs --copies 1 --entropy [1,0]"};
  case Kind::range:
    return {small + "--dtype [n=int32,float32] --bins [n=1000,70001] --levels [n=jittered,log]"};
  case Kind::multi_even:
    return {small + "--dtype uint16 --channels 3 --counter-type int64"};
  case Kind::multi_range:
    return {small + "--dtype int8 --distribution zipf", small + "--dtype [int8,float32] --pairs"};
  }
  return {};
}

} // namespace

Benchmark cpu_native(Kind kind) {
  Parameters parameters = binning_parameters(kind);
  parameters.insert(parameters.end(), {&private_counts, &copies, &pairs});
  return declare(kind,
                 {.path = "openmp native",
                  .summary = "Bins worked out in vectors, and counted by each thread for itself",
                  .fastest = true,
                  .parameters = parameters,
                  .smoke_tests = smoke_tests(kind)},
                 {.tune = tune,
                  .programs = [](const Point& point) { return std::vector{program(point)}; },
                  .make_call = make_call});
}

} // namespace gbench::histogram
