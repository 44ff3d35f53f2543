#include "gbench/errors.hpp"
#include "support/catch.hpp"
#include "sweep/sweep.hpp"

namespace gbench {
namespace {

const Integer count{{.name = "count", .minimum = -100}};
const Integer size{{.name = "size", .accepts_bytes = true}};
const Real real{{.name = "real"}};
const Text text{{.name = "text"}};
const Text type{{.name = "type", .choices = {{"float32", {"float"}}, {"int8", {"i8"}}}}};
const Flag flag{{.name = "flag"}};
const Option<Tuple> domain{{.name = "domain", .arity = 3}};
const Parameters parameters{&count, &size, &real, &text, &type, &flag, &domain};

std::string values(const Parameter& parameter, const Settings& settings) {
  const Sweep sweep(parameters, settings);
  Names found;
  for (std::uint64_t index = 0; index < sweep.size(); ++index) {
    found.push_back(to_text(sweep.point(index).value(parameter)));
  }
  return join(found, "|");
}

std::string values(const Parameter& parameter, const std::string& word) {
  return values(parameter, Settings{{parameter.name, {word}}});
}

std::string refusal(const Settings& settings) {
  try {
    const Sweep sweep(parameters, settings);
  } catch (const UsageError& error) {
    return error.what();
  }
  return "accepted";
}

TEST_CASE("integers are read in every spelling", "[sweep]") {
  for (const char* million : {"1000000", "1e6", "1_000_000", "1M", "1000k", "10^6", " 1000000 "}) {
    CHECK(values(count, million) == "1000000");
  }
  CHECK(values(count, "[2^20,1Mi,4Ki,4k,2Gi,1.5k]") == "1048576|1048576|4096|4000|2147483648|1500");
  CHECK(values(count, "9223372036854775807") == "9223372036854775807");
  CHECK(values(size, "[4GiB,500MB,1kb,7B,4Ki]") == "4294967296B|500000000B|1000B|7B|4096");
}

TEST_CASE("anything else after a number is an error", "[sweep]") {
  for (const char* word : {"12x", "1.5", "4GiB", "1m", "", "1__0", "0x10", "2^", "1e30", "2^63",
                           "nan", "inf", "1,000", "[1,,2]", "[1-4", "[1-2-3]", "[1:2:3:4]"}) {
    INFO(word);
    CHECK_CONTAINS(refusal({{"count", {word}}}), "--count");
  }
  CHECK_CONTAINS(refusal({{"real", {"nan"}}}), "not a number");
  CHECK_CONTAINS(refusal({{"real", {"0,5"}}}), "not a number");
}

TEST_CASE("ranges include both ends", "[sweep]") {
  CHECK(values(count, "[5]") == "5");
  CHECK(values(count, "[25, 50]") == "25|50");
  CHECK(values(count, "[1-4]") == "1|2|3|4");
  CHECK(values(count, "[1024-8192:*2]") == "1024|2048|4096|8192");
  CHECK(values(count, "[1-1000:*10]") == "1|10|100|1000");
  CHECK(values(count, "[0-10:+5]") == "0|5|10");
  CHECK(values(count, "[8-1:/2]") == "8|4|2|1");
  CHECK(values(count, "[10-1:/3]") == "10|3|1");
  CHECK(values(count, "[8-2:-3]") == "8|5|2");
  CHECK(values(count, "[-2--1]") == "-2|-1");
  CHECK(values(count, "[0:5]") == "0|1|2|3|4|5");
  CHECK(values(count, "[0:50:20]") == "0|20|40");
  CHECK(values(count, "[1-3,8]") == "1|2|3|8");
  CHECK(values(count, "[1-5:*1.5]") == "1|2|3|5");
  CHECK(values(count, "[2^61-2^62:*2]") == "2305843009213693952|4611686018427387904");
  CHECK(values(size, "[1KiB-4KiB:*2]") == "1024B|2048B|4096B");
  CHECK(values(real, "[0.5-2:+0.5]") == "0.5|1|1.5|2");
  CHECK(values(real, "[0.1-0.3:+0.1]") == "0.1|0.2|0.3");
  CHECK(values(real, "[1e-3-1e-1:*10]") == "0.001|0.01|0.1");
}

TEST_CASE("a range that is empty or never ends is an error", "[sweep]") {
  for (const char* word : {"[5:1]", "[8-1]", "[1-8:/2]", "[1-8:-1]", "[]"}) {
    CHECK_CONTAINS(refusal({{"count", {word}}}), "empty");
  }
  for (const char* word : {"[1-8:*1]", "[0-8:*2]", "[0:5:0]", "[8-0:/2]"}) {
    CHECK_CONTAINS(refusal({{"count", {word}}}), "never ends");
  }
  CHECK_CONTAINS(refusal({{"size", {"[1024-1MiB:*2]"}}}), "mixes bytes and elements");
}

TEST_CASE("choices, switches and text sweep too", "[sweep]") {
  CHECK(values(type, "[FLOAT, I8]") == "float32|int8");
  CHECK(values(flag, "[true,False]") == "True|False");
  CHECK(values(text, "[-O2,-march=native]") == "-O2|-march=native");
  CHECK(values(text, "-DX=[1,2]") == "-DX=[1,2]");
  CHECK(values(text, "[,1-3]") == "|1-3");
  CHECK_CONTAINS(refusal({{"type", {"flaot32"}}}), "did you mean float32?");
}

TEST_CASE("the last range typed varies fastest", "[sweep]") {
  const Settings settings{{"real", {"[1,2]"}}, {"count", {"[7,8]"}}};
  CHECK(values(real, settings) == "1|1|2|2");
  CHECK(values(count, settings) == "7|8|7|8");
  CHECK(values(domain, Settings{{"domain", {"[1,2]", "3", "[4,5]"}}}) == "1 3 4|1 3 5|2 3 4|2 3 5");
}

TEST_CASE("ranges with one name move together", "[sweep]") {
  CHECK(values(domain, Settings{{"domain", {"[n=32-128:*2]", "[n=]", "80"}}}) ==
        "32 32 80|64 64 80|128 128 80");
  CHECK(values(count, Settings{{"count", {"[n=]"}}, {"real", {"[n=1,2]"}}}) == "1|2");
  CHECK(values(type, Settings{{"count", {"[n=1,2]"}}, {"type", {"[n=i8,float]"}}}) ==
        "int8|float32");
  CHECK_CONTAINS(refusal({{"count", {"[n=]"}}}), "no range is named n");
  CHECK_CONTAINS(refusal({{"count", {"[n=1-3]"}}, {"real", {"[n=1,2]"}}}), "3 and 2 values");
}

TEST_CASE("a huge sweep is counted, not expanded", "[sweep]") {
  CHECK(Sweep(parameters, {{"count", {"[1-1000]"}}, {"size", {"[1-1000]"}}}).size() == 1000000);
  CHECK_CONTAINS(refusal({{"count", {"[1-1001]"}}, {"size", {"[1-1000]"}}}), "1001000 points");
  CHECK_CONTAINS(refusal({{"count", {"[1-2^62]"}}}), "1,000,000");
  CHECK_CONTAINS(refusal({{"real", {"[1-2:*1.0000000001]"}}}), "1,000,000");
  CHECK_CONTAINS(refusal({{"domain", {"[1-1e6]", "[1-1e6]", "[1-1e6]"}}, {"count", {"[1-1e6]"}}}),
                 "1,000,000");
}

} // namespace
} // namespace gbench
