#include "results/csv.hpp"
#include "results/outputs.hpp"
#include "results/page.hpp"
#include "results/table.hpp"
#include "support/catch.hpp"
#include "support/run.hpp"

namespace gbench {
namespace {

const Schema schema{{column::row, Kind::counter, true},
                    {column::execution, Kind::counter, true},
                    {column::name, Kind::label},
                    {column::time, Kind::result, true, Unit::seconds, true},
                    {column::status},
                    {column::reason},
                    {"size", Kind::problem, true},
                    {"block", Kind::tuning, true},
                    {"type", Kind::problem}};

/// Sizes 1 and 2, each with blocks 32 and 64, each three times. 64 is faster only for size 2.
std::string write(Format format, Report report) {
  const TemporaryFolder folder;
  Outputs outputs({{format, folder.path() / "out"}}, schema, report, {});
  for (std::int64_t point = 0; point < 4; ++point) {
    for (std::int64_t execution = 0; execution < 3; ++execution) {
      const std::vector<double> times{1, 2, 4, 3};
      Row row;
      row.point = static_cast<std::uint64_t>(point);
      row.set(column::execution, execution);
      row.set(column::name, std::string("copy"));
      row.set(column::time, times[row.point] * (execution == 0 ? 100 : 1));
      row.set(column::status, status::ok);
      row.set("size", 1 + (point / 2));
      row.set("block", 32 * (1 + point % 2));
      row.set("type", std::string("float32"));
      outputs.add(row);
    }
  }
  outputs.finish();
  return read_file(folder.path() / "out");
}

TEST_CASE("a table flags a throttled row", "[results]") {
  Schema flagged = schema;
  flagged.push_back({.name = column::throttled, .is_switch = true});
  const TemporaryFolder folder;
  Outputs outputs({{Format::table, folder.path() / "out"}}, flagged, Report::all_medians, {});
  Row row;
  row.set(column::status, status::ok);
  row.set(column::throttled, true);
  outputs.add(row);
  outputs.finish();
  CHECK_CONTAINS(read_file(folder.path() / "out"), "throttled");
}

TEST_CASE("a table shows what varies, and states once what is constant", "[results]") {
  CHECK(write(Format::table, Report::all_medians) == "  problem    type float32\n"
                                                     "\n"
                                                     "size  name     time  block\n"
                                                     "   1  copy  1.000 s     32\n"
                                                     "   1  copy  2.000 s     64\n"
                                                     "   2  copy  4.000 s     32\n"
                                                     "   2  copy  3.000 s     64\n");
}

TEST_CASE("best-median keeps the fastest tuning of each problem", "[results]") {
  CHECK(write(Format::markdown, Report::best_median) == "- problem: type float32\n"
                                                        "\n"
                                                        "| size | name |    time | block |\n"
                                                        "| ---: | ---- | ------: | ----: |\n"
                                                        "|    1 | copy | 1.000 s |    32 |\n"
                                                        "|    2 | copy | 3.000 s |    64 |\n");
}

TEST_CASE("the full report has a line for each execution", "[results]") {
  const std::string table = write(Format::table, Report::full);
  CHECK(split(table, '\n').size() == 3 + 12 + 1);
  CHECK_CONTAINS(table, "execution");
  CHECK_CONTAINS(table, "400.000 s");
}

TEST_CASE("text stays text in a spreadsheet and in Markdown", "[results]") {
  CHECK(csv_text("-O2") == "'-O2");
  CHECK(csv_text("=1+1") == "'=1+1");
  CHECK(csv_text("@x") == "'@x");
  CHECK(csv_text(" +x") == "' +x");
  CHECK(csv_text("'=x") == "''=x");
  CHECK(csv_text("'plain'") == "'plain'");
  CHECK(csv_text("a,\"b\"\n") == "\"a,\"\"b\"\"\n\"");
  CHECK(markdown_text("a|b <i> *c* sm_90 _d_\n") == R"(a\|b \<i\> \*c\* sm_90 \_d\_ )");
}

TEST_CASE("a tuple fills a column for each slot, and NaN is missing", "[results]") {
  Row row;
  row.set("domain", Tuple{4, 5});
  row.set("noise", std::numeric_limits<double>::quiet_NaN());
  CHECK(row.text("domain-0") == "4");
  CHECK(row.text("domain-1") == "5");
  CHECK(!is_set(row["noise"]));
}

TEST_CASE("implementations stand side by side, fastest first, with their means", "[results]") {
  Schema rates = schema;
  rates.insert(rates.end(), {{column::benchmark, Kind::label},
                             {.name = column::bandwidth,
                              .numeric = true,
                              .unit = Unit::rate,
                              .in_short_table = true,
                              .averaged = true}});
  const Benchmark vendor{.path = "sort vendor", .summary = "", .code = Code::vendor_library};
  const TemporaryFolder folder;
  Outputs outputs({{Format::markdown, folder.path() / "out"}}, rates, Report::all_medians,
                  {.context = {}, .benchmarks = {&vendor}});
  std::uint64_t point = 0;
  for (const auto& [path, size, time] : {std::tuple{"sort vendor", 1L, 2.0},
                                         {"sort vendor", 2L, 8.0},
                                         {"sort native", 1L, 1.0},
                                         {"sort native", 2L, 1.0},
                                         {"sort native", 3L, 1.0}}) {
    Row row;
    row.point = point++;
    row.set(column::benchmark, std::string(path));
    row.set(column::status, status::ok);
    row.set("size", size);
    row.set(column::time, time);
    row.set(column::bandwidth, 8 / time);
    row.set(column::bandwidth_unit, std::string("GB/s"));
    outputs.add(row);
  }
  outputs.finish();
  std::string text = read_file(folder.path() / "out");
  CHECK_CONTAINS(text, "- vendor: 2.0 GB/s over 2 points\n"
                       "- native: 8.0 GB/s over 3 points, 4.00× vendor on the 2 that both have\n");
  std::erase(text, ' ');
  CHECK_CONTAINS(
      text, "|native|1|-|2.00×|1.000s|8.0|\n|vendor|1|-|1.00×|2.000s|4.0|\n|native|2|-|8.00×|");
}

} // namespace
} // namespace gbench
