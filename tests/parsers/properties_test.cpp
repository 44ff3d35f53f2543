#include "analysis/files.hpp"
#include "analyze/query/filter.hpp"
#include "benchmarks/histogram/sample_file.hpp"
#include "gbench/errors.hpp"
#include "parsers/properties.hpp"
#include "results/outputs.hpp"
#include "support/catch.hpp"
#include "support/chance.hpp"
#include "sweep/sweep.hpp"

#include <bitset>
#include <cmath>

namespace gbench::test {
namespace {

std::string mutated(std::string text, const Names& donors, Chance& chance) {
  for (int edits = chance.between(1, 3); edits > 0; --edits) {
    const std::string donor = chance.one_of(donors);
    const Names pieces{
        "", donor.substr(chance.below(donor.size()), chance.below(12)),
        std::string(1, static_cast<char>(chance.below(256))),
        chance.one_of({"0", "-", "1e308", "9223372036854775807", "nan", "\"", "\n"})};
    const std::size_t place = chance.below(text.size() + 1);
    text.replace(place, chance.below(4), chance.one_of(pieces));
  }
  return text;
}

TEST_CASE("each parser takes or refuses damaged input, and keeps its properties", "[parsers]") {
  for (const Parser& parser : parsers()) {
    INFO(parser.name);
    for (const std::string& seed : parser.seeds) {
      INFO(seed);
      CHECK(parser.check(seed));
    }
    constexpr int inputs = 2000;
    Chance chance;
    int accepted = 0;
    for (int round = 0; round < inputs; ++round) {
      const std::string input = mutated(chance.one_of(parser.seeds), parser.seeds, chance);
      INFO(input);
      REQUIRE_NOTHROW(accepted += parser.check(input) ? 1 : 0);
    }
    CHECK((accepted > 0 && accepted < inputs));
  }
}

Tuple values_of(const std::string& range) {
  static const Integer option{{.name = "option"}};
  const Sweep sweep({&option}, {{option.name, {range}}});
  Tuple values;
  for (std::uint64_t index = 0; index < sweep.size(); ++index) {
    values.push_back(sweep.point(index)[option]);
  }
  return values;
}

TEST_CASE("a range has the values of the loop that it stands for", "[parsers]") {
  Chance chance;
  for (int round = 0; round < 1000; ++round) {
    const std::int64_t first = chance.between(-999, 999) * (std::int64_t{1} << chance.below(40));
    const std::int64_t last = first + chance.between(0, 200);
    const int step = chance.between(2, 9);
    INFO(first << ' ' << last << ' ' << step);
    Tuple rising;
    Tuple falling;
    for (std::int64_t distance = 0; distance <= last - first; distance += step) {
      rising.push_back(first + distance);
      falling.push_back(last - distance);
    }
    REQUIRE(values_of(fmt::format("[{}-{}:+{}]", first, last, step)) == rising);
    REQUIRE(values_of(fmt::format("[{}:{}:{}]", first, last, step)) == rising);
    REQUIRE(values_of(fmt::format("[{}-{}:-{}]", last, first, step)) == falling);

    Tuple powers{std::abs(first) + 1};
    while (powers.back() < std::int64_t{1} << 59) {
      powers.push_back(powers.back() * step);
    }
    REQUIRE(values_of(fmt::format("[{}-{}:*{}]", powers[0], powers.back(), step)) == powers);
    const std::int64_t short_of_last = powers.back() - 1;
    powers.pop_back();
    REQUIRE(values_of(fmt::format("[{}-{}:*{}]", powers[0], short_of_last, step)) == powers);
  }
}

/// A filter over small_sweep, and a bit for each row that it should keep.
struct Condition {
  std::string text;
  std::bitset<6> rows;
};

Condition any_condition(Chance& chance, int depth) {
  static const std::vector<Condition> simple{
      {"name == 'copy'", 0b010101}, {"array-size >= 2**12", 0b111100},
      {"1 < row <= 3", 0b001100},   {"verify", 0b110111},
      {"time < 0.0045", 0b001111},  {"block-size not in [64]", 0b111000}};
  if (depth == 0) {
    return simple[chance.below(simple.size())];
  }
  const Condition a = any_condition(chance, chance.between(0, depth - 1));
  const Condition b = any_condition(chance, chance.between(0, depth - 1));
  const Condition c = any_condition(chance, 0);
  const std::string both = chance.one_of({"and", "&"});
  const std::string either = chance.one_of({"or", "|"});
  return std::array{Condition{fmt::format("not ({})", a.text), ~a.rows},
                    Condition{fmt::format("({}) {} ({})", a.text, both, b.text), a.rows & b.rows},
                    Condition{fmt::format("{} {} ({}) {} {}", a.text, either, b.text, both, c.text),
                              a.rows | (b.rows & c.rows)}}
      .at(chance.below(3));
}

TEST_CASE("a filter keeps the rows that its logic says", "[parsers]") {
  const analyze::Frame frame = read_text(small_sweep);
  Chance chance;
  for (int round = 0; round < 1000; ++round) {
    const Condition condition = any_condition(chance, 4);
    INFO(condition.text);
    std::bitset<6> kept;
    for (const analyze::RowIndex row : matching_rows(frame, condition.text)) {
      kept.set(row);
    }
    REQUIRE(kept == condition.rows);
  }
}

Row any_row(Chance& chance) {
  std::string flags;
  for (int pieces = chance.between(0, 5); pieces > 0; --pieces) {
    flags +=
        chance.one_of({"-O2", "=", "'", "\"", ",", ";", "\t", "\n", "\r", " ", "µ", "nan", "1"});
  }
  Row row;
  row.set(column::name, chance.one_of({"copy", "triad"}));
  row.set(column::time, std::ldexp(chance.between(1, 1 << 30) / 7.0, chance.between(-90, 9)));
  row.set("array-size", std::int64_t{chance.between(1, 999)} << chance.below(53));
  row.set("verify", chance.below(3) == 0 ? Value{} : Value{chance.below(2) == 0});
  row.set("compiler-flags", flags);
  return row;
}

TEST_CASE("any rows read back as they were written", "[parsers]") {
  const Schema schema{{column::row},  {column::name}, {column::time},
                      {"array-size"}, {"verify"},     {"compiler-flags"}};
  const Format format = GENERATE(Format::csv, Format::json);
  const MemoryFile file("");
  Outputs outputs({{format, file.name()}}, schema, Report::full, {[] { return Context{}; }});
  Chance chance;
  std::vector<Row> rows;
  while (rows.size() < 3000) {
    outputs.add(rows.emplace_back(any_row(chance)));
  }
  const analyze::Frame frame = read_text(read_file(file.name()));
  REQUIRE(frame.size == rows.size());
  for (analyze::RowIndex place = 0; place < frame.size; ++place) {
    for (const Column& column : std::span(schema).subspan(1)) {
      REQUIRE(frame[column.name].text(place) == rows[place].text(column.name));
    }
  }
}

TEST_CASE("a .npy header is understood however Python spells it", "[parsers]") {
  Chance chance;
  for (int round = 0; round < 500; ++round) {
    const int bytes = 2 << chance.below(3);
    const bool by_column = chance.below(2) == 0;
    const Tuple shape{chance.between(1, 20), chance.between(1, 4)};
    const std::string gap = chance.one_of({"", " ", "  "});
    Names entries{fmt::format("'descr':{}'<i{}'", gap, bytes),
                  fmt::format("'fortran_order'{0}:{0}{1}", gap, by_column ? "True" : "False"),
                  fmt::format("'shape':{0}({1},{0}{2})", gap, shape[0], shape[1])};
    std::ranges::rotate(entries, entries.begin() + chance.between(0, 2));
    const std::string header =
        replaced("{" + join(entries, ", ") + chance.one_of({"}", ", }   \n"}), "'",
                 chance.one_of({"'", "\""}));
    INFO(header);
    const auto size = static_cast<std::size_t>(shape[0] * shape[1] * bytes);
    const auto inspect = [&](std::size_t data_bytes) {
      return histogram::inspect_sample_file(
          MemoryFile(npy_file(chance.between(1, 3), header, data_bytes)).name());
    };
    const histogram::SampleFile file = inspect(size);
    REQUIRE(file.type == fmt::format("int{}", 8 * bytes));
    REQUIRE(file.shape == shape);
    REQUIRE(file.column_major == by_column);
    REQUIRE_THROWS_AS(inspect(size - 1), InvalidPoint);
  }
}

} // namespace
} // namespace gbench::test
