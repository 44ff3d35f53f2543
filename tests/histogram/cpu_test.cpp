#include "gbench/errors.hpp"
#include "histogram/checks.hpp"
#include "support/catch.hpp"

#include <cmath>
#include <sys/stat.h>

namespace gbench::test {
namespace {

const std::string even = "histogram openmp even native" + quickly;
const std::string range = "histogram openmp range native" + quickly;

std::string npy(const std::string& type, const std::string& shape, const std::string& data) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}\n", type, shape);
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         data;
}

/// Each bin's share of 200,000 samples.
std::vector<double> shares(const std::string& command) {
  Sandbox sandbox;
  run_ok(sandbox, command + " --elements 200000 --save-counts c.csv");
  std::vector<double> found;
  for (const CsvRow& row : sandbox.rows("c.csv")) {
    found.push_back(number(row, "count") / 200000);
  }
  return found;
}

void check_file_refused(const std::string& command, const std::string& name,
                        const std::string& content, const std::string& cause) {
  const Sandbox sandbox;
  write_file(sandbox.path(name), content);
  check_refused(command + " " + sandbox.path(name).string(), cause);
}

TEST_CASE("the CPU's counts are the known ones", "[histogram]") {
  Sandbox sandbox;
  check_known_counts(sandbox, "openmp", quickly);
}

TEST_CASE("the CPU is exact over each type's whole range", "[histogram]") {
  Sandbox sandbox;
  check_random_problems(sandbox, "openmp",
                        quickly + "--threads 3 --private-counts 8-bit --copies 1");
}

TEST_CASE("planted CPU histograms get no rate", "[histogram]") {
  Sandbox sandbox;
  const auto planted = [&](const std::string& file, const std::string& from,
                           const std::string& to) {
    return sandbox.run(even + "--elements 20011 --threads 1" +
                       sandbox.plant("histogram/" + file, from, to));
  };
  const std::string source = "cpu_native.cpp";
  check_wrong(planted(source, "pixel < share.end; ++pixel", "pixel + 1 < share.end; ++pixel"),
              "channel 0 has 1 wrong bin, the first is bin");
  check_wrong(planted(source, "counts[bin] +=", "counts[bin ^ 1] +="),
              "the total should be 20011, and is 20011");
  check_wrong(planted(source, "prepare(*arguments);", ""), "100 wrong bins");
  check_wrong(planted("cpu_short_span.hpp", "? distance : span_", "? distance : 0"),
              "with some samples out of range");
  check_wrong(planted(source, "prepare(*arguments);",
                      "prepare(*arguments); ((int*)arguments->counts)[100] = 0;"),
              "it wrote past the last bin");
  check_wrong(planted(source, "prepare(*arguments);",
                      "prepare(*arguments); *(int*)arguments->samples = 0;"),
              "it changed 1 sample, the first at index 0: expected -2147483490, got 0");
  check_wrong(
      planted(source, "count_own_share(*arguments);",
              "static u8 kept[4096]; static bool has; if (!has) count_own_share(*arguments);"
              "__builtin_memcpy(has ? arguments->scratch : kept, has ? kept : arguments->scratch, "
              "4096); has = true;"),
      "launch 2 (sample 1): ");
}

TEST_CASE("the defaults follow the type, and bytes are the active samples and the counts",
          "[histogram]") {
  const CsvRows rows = run_ok(even + "--elements 1000 --dtype [int8,uint8,int32,float32]");
  CHECK(cells(rows, "lower") == "-128 0 -2147483648 0");
  CHECK(cells(rows, "upper") == "128 256 -2147483248 400");
  CHECK(cells(rows, "bytes") == "1400 1400 4400 4400");
  CHECK(cells(run_ok("histogram openmp multi-even --elements 1000 --counter-type int64" + quickly),
              "bytes") == "14400");
  CHECK(cells(run("histogram openmp --list-points --lower [-1:0:0.5] --dtype f32").rows(),
              "lower") == "-1 -0.5 0");
}

TEST_CASE("the distributions and spacings are what they are called", "[histogram]") {
  const auto near = [](double share) { return Approx(share).margin(0.005); };
  CHECK(shares(even + "--bins 2 --entropy 1")[1] == near(0.5));
  CHECK(shares(even + "--bins 2 --entropy 0.811")[1] == near(0.25));
  CHECK(shares(even + "--bins 2 --entropy 0.201")[1] == near(1.0 / 32));
  CHECK(shares(even + "--bins 5 --entropy 0")[2] == 1);
  CHECK(shares(even + "--bins 3 --distribution normal")[1] == near(0.68));
  const std::vector<double> zipf = shares(even + "--bins 3 --distribution zipf");
  CHECK(zipf[0] == near(6.0 / 11));
  CHECK(zipf[2] == near(2.0 / 11));

  // Sorted samples are evenly spread, so their counts show the bins' widths.
  const std::string widths = range + "--distribution sorted --lower 0 --upper 1000 --levels ";
  CHECK(shares(widths + "uniform --bins 4")[1] == near(0.25));
  CHECK(shares(widths + "quadratic --bins 2")[0] == near(0.25));
  CHECK(shares(widths + "log --bins 3")[1] == near(0.09));
  for (const char* bins : {"2", "250", "500"}) {
    const auto [narrowest, widest] =
        std::ranges::minmax(shares(widths + "jittered --bins " + bins));
    CHECK(widest - narrowest > 0.0009);
  }
}

TEST_CASE("a levels file reads alike however it was saved", "[histogram]") {
  Sandbox sandbox;
  sandbox.write("s.npy", npy("<f4", "(5,)", bytes_of<float>({-1, 0.4F, 0.5F, 9, 10})));
  using namespace std::string_literals;
  for (const std::string& text :
       {"-1\n0.5\n10"s, "\xEF\xBB\xBF-1\r\n\r\n0.5\r\n+1E1\r\n\r\n"s, "-1\r0.5\r10\r"s,
        "My levels\nLevel;\n\"-1\";\n 0.5 ; # half\n;\n10;\n"s,
        "\xFF\xFE-\0001\0\r\0\n\0.\0005\0\r\0\n\0001\0000\0"s}) {
    sandbox.write("l.txt", text);
    CHECK(counts_of(sandbox, range + "--input s.npy --levels-file l.txt") == "0:2 1:2");
  }
}

TEST_CASE("levels can come through a pipe", "[histogram]") {
  Sandbox sandbox;
  REQUIRE(mkfifo(sandbox.path("pipe").c_str(), 0600) == 0);
  const pid_t process = sandbox.start(range + "--elements [10,20] --levels-file pipe");
  sandbox.write("pipe", "0\n10\n20\n");
  CHECK(cells(sandbox.wait(process).rows(), "status") == "ok ok");
}

TEST_CASE("a bad levels file is refused by its line", "[histogram]") {
  const auto refused = [](const std::string& options, const std::string& text,
                          const std::string& cause) {
    check_file_refused(range + options + " --levels-file", "l.txt", text, cause);
  };
  refused("", "1\n\n3\n3\n", "line 4, '3': levels must rise");
  refused("--dtype f32", "nan\n1\n", "line 1, 'nan': NaN");
  refused("--dtype f32", "0\n1,5\n",
          "line 2, '1,5': write one number a line, with a decimal point");
  refused("--dtype f32", "1.00000001\n1.00000002\n", "float32 cannot tell it");
  refused("", "0\n0.5\n", "whole numbers");
  refused("", "NA\n1\n2\n", "line 1");
  refused("", "edges: 0\n1\n2\n", "line 1");
  refused("", "\u22121\n1\n2\n", "line 1");
  refused("", "#VALUE!\n1\n2\n", "line 1");
  refused("", "0\n#N/A\n2\n", "line 2");
  refused("", "+-5\n1\n", "line 1");
  refused("--dtype uint8", "0\n257\n", "from 0 to 256");
  refused("", "7\n", "a bin needs two levels");
  refused("--bins 5", "1\n2\n", "--bins 5:");
  refused("--levels log", "1\n2\n", "the levels come from --levels-file");
}

TEST_CASE("a file of samples that does not fit is refused", "[histogram]") {
  const std::string ints = bytes_of<std::int32_t>({1, 2, 3, 4, 5, 6});
  const auto refused = [](const std::string& options, const std::string& content,
                          const std::string& cause) {
    check_file_refused(options + " --input", content.starts_with("\x93") ? "s.npy" : "s.bin",
                       content, cause);
  };
  refused(even, "12345", "its 5 bytes of data are not one or more whole int32 samples");
  refused(even, "", "its 0 bytes");
  refused("histogram openmp multi-even", ints, "pixels of 4 channels");
  refused(even + "--elements 7", ints, "has 6");
  refused(even + "--entropy 0", ints, "the samples come from --input");
  refused(even + "--dtype float32", npy("<i4", "(6,)", ints), "has int32");
  refused(even, npy(">i4", "(6,)", ints), "big-endian");
  refused(even, npy("<f2", "(12,)", ints), "type <f2");
  refused(even, npy("<i4", "(7,)", ints), "describes 28 bytes of data, but it holds 24");
  refused(even, npy("<i4", "(6,)", ints).substr(0, 20), "cut short");
  check_file_refused(even + "--input", "s.npy", ints, "neither a .npy file nor raw");
  check_file_refused(even + "--input", "s.txt", "1\n2\n", "neither a .npy file nor raw");
  refused("histogram openmp multi-even", npy("|u1", "(1, 36)", ints + ints.substr(0, 12)),
          "give --channels");
  CHECK(run(even + "--input absent.npy").code == exit_code::failure);

  Sandbox sandbox;
  sandbox.write("rgb.npy", npy("<i4", "(1, 2, 3)", ints));
  CHECK(counts_of(sandbox, "histogram openmp multi-even --input rgb.npy --lower 0 --bins 2" +
                               quickly) == "0:1 1:1 0:1 1:1 0:1 1:1");
  CHECK_CONTAINS(sandbox.run(even + "--input rgb.npy").err, "6 of 6 samples lie outside");
}

TEST_CASE("what a type cannot represent is an invalid point", "[histogram]") {
  check_refused(even + "--dtype uint8 --elements 4294967301",
                "--counter-type int32: a bin could overflow");
  check_refused(even + "--counter-type uint32 --elements 2^32", "could overflow");
  check_refused(even + "--dtype f32 --lower nan", "--lower: 'nan' is not a number");
  check_refused(even + "--dtype f32 --upper 1e39", "the bounds of float32");
  check_refused(even + "--dtype int8 --upper 129", "from -128 to 128");
  check_refused(even + "--dtype int64 --lower -9223372036854775809", "the bounds of int64");
  check_refused(even + "--lower 0.5", "whole numbers");
  check_refused(even + "--lower 5 --upper 5", "no int32 lies in that range");
  check_refused(range + "--dtype uint8 --bins 257", "uint8 has only 256 values");
  check_refused(even + "--entropy 0.5", "choose 1, 0.811");
  check_refused(even + "--entropy 1 --distribution zipf", "belongs to --distribution bits");
  check_refused(even + "--levels log", "cannot act");
  check_refused("histogram openmp multi-even --channels 2 --active-channels 3", "only 2 channels");
  run_ok(even + "--dtype uint8 --bins 257 --elements 1000");
}

TEST_CASE("saved counts overwrite nothing of the run", "[histogram]") {
  const std::string small = even + "--elements 100 ";
  check_refused(small + "--bins [2,3] --save-counts c.csv", "would overwrite each other");
  check_refused(small + "--save-counts c.csv -o ./c.csv", "also a result file");
  Sandbox sandbox;
  sandbox.write("s.bin", "abcd");
  CHECK(sandbox.run(even + "--input s.bin --save-counts s.bin").code == exit_code::usage);
  CHECK(sandbox.read("s.bin") == "abcd");
  run_ok(sandbox,
         small + "--entropy 0 --bins [n=1,2] --save-counts [n=new/a.csv,b.csv] --copies [1,4]");
  CHECK(sandbox.read("new/a.csv") == "channel,bin,count\n0,0,100\n");
  CHECK(sandbox.read("b.csv") == "channel,bin,count\n0,0,0\n0,1,100\n");
}

TEST_CASE("32-bit arithmetic is exact up to its limits, and is not used beyond", "[histogram]") {
  run_ok(even + "--elements 3e6 --dtype [int32,int64] --lower -7 --bins [3,1048573,2^20,1048577] "
                "--upper [1073741816,1073741817,1073741818,2^31]");
}

TEST_CASE("bins in float32 are exact up to their limit, and beyond it", "[histogram]") {
  // Sorted samples take every value of the span. The span times one more than the bins is just
  // under 2^21, and in the last point far above it.
  run_ok("histogram openmp even --distribution sorted --elements 3e6 --lower 0 "
         "--upper [n=20763,1448,699049,7,2999999] --bins [n=100,1447,2,299000,997]" +
         quickly);
}

TEST_CASE("2^25 bins need no more scratch than is allowed", "[histogram]") {
  const CsvRow row =
      run_ok("histogram openmp even native --profile --elements 2^25 --bins 2^25 --threads 4")
          .at(0);
  CHECK(number(row, "scratch-bytes") <= 64e6);
}

} // namespace
} // namespace gbench::test
