#include "analysis/files.hpp"
#include "support/catch.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

namespace gbench::test {
namespace {

std::string picture(const std::string& options, const std::string& file = "p.svg",
                    const std::string& content = small_sweep) {
  Sandbox sandbox;
  sandbox.write("a.csv", content);
  const Result result = sandbox.run("analyze plot a.csv -o " + file + " " + options);
  INFO(result.err);
  REQUIRE(result.code == 0);
  CHECK(!fs::exists(sandbox.path("ran")));
  return read_file(sandbox.path(file));
}

/// How far along x the label of a tick stands.
double place_of(const std::string& svg, const std::string& label) {
  const std::size_t text = svg.find(">" + label + "<");
  REQUIRE(text != std::string::npos);
  return std::stod(svg.substr(svg.rfind("translate(", text) + 10));
}

/// Returns how far a text stands from the top of the picture.
double depth_of(const std::string& svg, const std::string& label) {
  const std::size_t text = svg.find(">" + label + "<");
  REQUIRE(text != std::string::npos);
  return std::stod(svg.substr(svg.find(',', svg.rfind("translate(", text)) + 1));
}

std::string svg_of_rows(const std::string& content, const std::string& options = "") {
  return picture(options, "p.svg", content);
}

/// Makes a row of STREAM for each pair of values of two options.
std::string two_sweeps(const std::string& first, int firsts, const std::string& second,
                       int seconds) {
  std::string content = fmt::format("benchmark-name,name,{},{},time\n", first, second);
  for (int row = 0; row < firsts * seconds; ++row) {
    content += fmt::format("stream cuda-hip native,copy,{},{},{}\n", 1 + (row / seconds),
                           1 + (row % seconds), 10 + row);
  }
  return content;
}

TEST_CASE("x is a problem option, or else a tuning option, and never a measuring option",
          "[plot]") {
  for (const std::string other : {"min-samples", "block-size"}) {
    const std::string svg = svg_of_rows(two_sweeps("array-size", 2, other, 5));
    CHECK_CONTAINS(svg, ">array-size (elements)<");
    CHECK_CONTAINS(svg, ">" + other + "=5<");
  }
  const std::string tuned = svg_of_rows(two_sweeps("block-size", 3, "min-samples", 5));
  CHECK_CONTAINS(tuned, ">min-samples=5<");
  CHECK(!contains(tuned, "block-size="));
  const std::string measuring = two_sweeps("array-size", 1, "min-samples", 5);
  CHECK_CONTAINS(svg_of_rows(measuring), ">min-samples=5<");
  CHECK(!contains(svg_of_rows(measuring, "--uniform"), "min-samples="));
}

TEST_CASE("series are labelled by the device, even if their sizes and back ends differ", "[plot]") {
  const std::string sweeps = "name,backend,device-name,array-size,time\n"
                             "copy,cuda,H100,1,1\ncopy,hip,MI300,2,2\n"
                             "copy,cuda,H100,3,3\ncopy,hip,MI300,4,4\n";
  const std::string lines = svg_of_rows(sweeps);
  const std::string bars = svg_of_rows(sweeps, "-f \"time < 3\"");
  for (const std::string& svg : {lines, bars}) {
    CHECK_CONTAINS(svg, ">H100<");
    CHECK_CONTAINS(svg, ">MI300<");
  }
  CHECK_CONTAINS(lines, ">array-size");
  CHECK(!contains(lines, "differ"));
  CHECK_CONTAINS(bars, "the series differ in array-size");
}

TEST_CASE("the best bar comes first", "[plot]") {
  const std::string content = "name,time,bandwidth\na,2,10\nb,3,30\nc,1,20\n";
  const std::string rates = svg_of_rows(content);
  CHECK(depth_of(rates, "b") < depth_of(rates, "c"));
  CHECK(depth_of(rates, "c") < depth_of(rates, "a"));
  const std::string times = svg_of_rows(content, "-s time");
  CHECK(depth_of(times, "c") < depth_of(times, "a"));
  CHECK(depth_of(times, "a") < depth_of(times, "b"));
}

TEST_CASE("repeats show as error bars from the smallest value to the largest", "[plot]") {
  const std::string content = "name,array-size,time\nk,1,2\nk,1,4\nk,1,10\nk,2,6\n";
  const std::string svg = svg_of_rows(content, "--ylim 0 12");
  CHECK_CONTAINS(svg, "error bars: min to max");
  // The error bar is the only line in the curve's colour whose first two corners have the same x.
  std::vector<double> ends;
  for (const std::string& piece : split(svg.substr(svg.find("114, 178)")), 'M')) {
    const Names corners = split(piece, 'L');
    if (ends.empty() && corners.size() > 1 &&
        split(corners[0], ',')[0] == split(corners[1], ',')[0]) {
      ends = {std::stod(split(corners[0], ',')[1]), std::stod(split(corners[1], ',')[1])};
    }
  }
  REQUIRE(ends.size() == 2);
  CHECK(std::abs(ends[0] - ends[1]) ==
        Approx(depth_of(svg, "2") - depth_of(svg, "10")).margin(0.5));
  CHECK(!contains(svg_of_rows(content, "--aggregation max"), "error bars"));
  CHECK(!contains(picture(""), "error bars"));
  const std::string bar = run_on(content, "analyze plot a.csv -f \"array-size == 1\"").out;
  CHECK(bar.find('[') < bar.find(']'));
  CHECK(bar.find(" 4\n", bar.find(']')) != std::string::npos);
}

TEST_CASE("--log-y spaces the powers of ten evenly", "[plot]") {
  const std::string content = "name,array-size,bandwidth\nk,3,2\nk,4,900\n";
  for (const char* options : {"--log-y", "--log-y --ylim 7 3000"}) {
    const std::string svg = svg_of_rows(content, options);
    CHECK(depth_of(svg, "10") - depth_of(svg, "100") ==
          Approx(depth_of(svg, "100") - depth_of(svg, "1000")).margin(0.5));
  }
  const std::string bars = svg_of_rows(replaced(content, "k,3", "j,4"), "--log-y");
  CHECK(place_of(bars, "100") - place_of(bars, "10") ==
        Approx(place_of(bars, "1000") - place_of(bars, "100")).margin(0.5));
  const std::string times = replaced(content, "bandwidth", "time");
  CHECK(!contains(svg_of_rows(times), ">400<"));
  CHECK_CONTAINS(svg_of_rows("name,array-size,bandwidth\nk,3,12\nk,4,60\n", "--log-y"), ">10<");
  CHECK_CONTAINS(svg_of_rows(times, "--no-log-y"), ">400<");
  const Result zero = run_on(content + "k,5,0\n", "analyze plot a.csv --log-y");
  CHECK(zero.code == 0);
  CHECK_CONTAINS(zero.err, "not above zero: 1");
  CHECK(run_on("name,bandwidth\nk,0\n", "analyze plot a.csv --log-y").code == 1);
  CHECK(run_on("name,bandwidth\nk,10\n", "analyze plot a.csv --log-y").code == 0);
}

TEST_CASE("a dense line is drawn from few points, and keeps its spike", "[plot]") {
  std::string content = "name,array-size,bandwidth\n";
  for (int size = 1; size <= 50'000; ++size) {
    content += fmt::format("k,{},{}\n", size, size == 12'345 ? 650 : 10 + (size % 7));
  }
  const std::string svg = svg_of_rows(content);
  CHECK(svg.size() < 300'000);
  CHECK_CONTAINS(svg, ">600<");
  CHECK_CONTAINS(svg, "dense lines");
}

TEST_CASE("a file alone gives the obvious plot", "[plot]") {
  const std::string svg = picture("");
  for (const char* text :
       {">stream cuda-hip native on GPU A<", ">bandwidth (GB/s)<", ">array-size (elements)<",
        ">copy<", ">triad<", ">memory peak<", "not verified"}) {
    CHECK_CONTAINS(svg, text);
  }
  CHECK(place_of(svg, "4Ki") - place_of(svg, "1Ki") ==
        Approx(place_of(svg, "16Ki") - place_of(svg, "4Ki")).margin(0.5));
  CHECK_CONTAINS(picture("-f \"array-size == 4096\""), ">3<");
}

TEST_CASE("each option shapes the plot", "[plot]") {
  CHECK_CONTAINS(picture("-g name -g block-size -g array-size -s time"),
                 ">name=copy, block-size=64<");
  CHECK_CONTAINS(
      picture("-g name -g block-size -g array-size --label-regex \"/name=(\\\\w+), .*/$\\\\1!/\""),
      ">$copy!<");
  CHECK_CONTAINS(picture("-s time"), ">time (ms)<");
  CHECK_CONTAINS(picture("-g array-size --aggregation max"), ">max of bandwidth");
  CHECK_CONTAINS(picture("--ylim 0 70000"), ">70000<");
  CHECK_CONTAINS(picture("--relative-to 100"), "(% of 100)");
  CHECK_CONTAINS(picture("-r a=b=50000"), ">a=b<");
  const std::string linear = replaced(small_sweep, "16384", "5120");
  const auto evenness = [](const std::string& svg) {
    return (place_of(svg, "4Ki") - place_of(svg, "1Ki")) /
           (place_of(svg, "5Ki") - place_of(svg, "4Ki"));
  };
  CHECK(evenness(picture("--non-uniform", "p.svg", linear)) == Approx(3).margin(0.01));
  CHECK(evenness(picture("--uniform", "p.svg", linear)) == Approx(1).margin(0.01));
  CHECK(picture("", "p.pdf").starts_with("%PDF"));
  const auto png_width = [](const std::string& png) {
    return (256 * static_cast<unsigned char>(png.at(18))) + static_cast<unsigned char>(png.at(19));
  };
  CHECK(png_width(picture("--dpi 200", "p.png")) ==
        Approx(2 * png_width(picture("--dpi 100", "p.png"))).margin(1));
  CHECK_CONTAINS(run_on(small_sweep, "analyze plot a.csv").out, "triad");
}

TEST_CASE("titles and labels stay text", "[plot]") {
  const std::string text = "`touch ran` 'a_b^2' @x 5%s <b>&";
  const std::string shown = "`touch ran` 'a_b^2' @x 5%s &lt;b>&amp;";
  const std::string svg =
      picture("-g array-size -g name -t \"1" + text + "\" -r \"2" + text + "=5\"", "p.svg",
              replaced(small_sweep, "copy", "3" + text));
  for (const char* start : {">1", ">2", ">3"}) {
    CHECK_CONTAINS(svg, start + shown);
  }
  CHECK(!contains(svg, "<b>"));
}

TEST_CASE("any text gives a well-formed picture, and is shown as it is", "[plot]") {
  // As SVG spells them.
  const std::map<std::string, std::string> texts{
      {"1 2-3/4.5 ''", "1 2-3/4.5 ''"}, {"µs → 日本", "µs → 日本"},
      {"&#xZ;", "&#x26;#xZ;"},          {"a]]>b", "a]]&#x3E;b"},
      {"\\U+0001", "&#x5C;U+0001"},     {"\uFFFF\xFF\x01.", "\uFFFD\uFFFD ."}};
  for (const auto& [text, shown] : texts) {
    const std::string options =
        "-g array-size -g name -t \"A" + replaced(text, "\\", "\\\\") + "\"";
    const std::string content = replaced(small_sweep, "copy", "B" + text);
    const std::string svg = picture(options, "p.svg", content);
    CHECK_CONTAINS(svg, ">A" + shown + "<");
    CHECK_CONTAINS(svg, ">B" + shown + "<");
    CHECK(trim(svg).ends_with("</svg>"));
    CHECK(trim(picture(options, "p.pdf", content)).ends_with("%%EOF"));
  }
  CHECK_CONTAINS(picture("", "p.svg", replaced(small_sweep, "copy", R"("a""\n#;\")")),
                 R"(>a"\n#;\<)");
  const std::string long_title = join(Names(600, "word"), " ") + " last";
  CHECK_CONTAINS(picture("-t \"" + long_title + "\""), " last<");
}

TEST_CASE("many lines and many bars are all drawn", "[plot]") {
  std::string content = "name,array-size,time\n";
  for (int kernel = 0; kernel < 80; ++kernel) {
    for (const char* rest : {",1,1\n", ",2,2\n"}) {
      content += "kernel-" + std::to_string(kernel) + rest;
    }
  }
  CHECK_CONTAINS(picture("-g name -g array-size", "p.svg", content), "kernel-79<");
  CHECK_CONTAINS(picture("-f \"array-size == 1\"", "p.svg", content), "kernel-79<");
}

TEST_CASE("a picture that cannot be written whole leaves no file", "[plot]") {
  Sandbox sandbox;
  sandbox.write("a.csv", small_sweep);
  sandbox.write("old.png", "earlier");
  fs::create_directory(sandbox.path("t m'p \"1"));
  sandbox.environment["TMPDIR"] = sandbox.path("t m'p \"1");
  CHECK(sandbox.run("analyze plot a.csv").code == 0);
  sandbox.limits[RLIMIT_FSIZE] = 4096;
  for (const std::string file : {"old.png", "new.svg", "new.pdf"}) {
    const Result result = sandbox.run("analyze plot a.csv -o " + file);
    CHECK(result.code == 1);
    CHECK_CONTAINS(result.err, "ulimit -f");
  }
  CHECK(sandbox.read("old.png") == "earlier");
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(sandbox.path(""))) {
    names.insert(entry.path().filename());
  }
  CHECK(names == std::set<std::string>{".stderr", ".stdout", "a.csv", "old.png", "t m'p \"1"});
}

TEST_CASE("plot says what is wrong, and how to get gnuplot", "[plot]") {
  for (const auto& [options, cause] :
       std::map<std::string, std::string>{{"-o p.jpg", ".png, .svg or .pdf"},
                                          {"-o p.svg --dpi 9", "--dpi"},
                                          {"--no-ascii", "add -o"},
                                          {"-r peak", "LABEL=VALUE"},
                                          {"--ylim 2 1", "lower limit"},
                                          {"--log-y --ylim 0 1", "above zero"},
                                          {"--log-y -r a=0", "above zero"},
                                          {"--log-y --roofline", "axes are fixed"},
                                          {"--label-regex /a/", "/PATTERN/TEXT/"},
                                          {"-s name", "holds text"}}) {
    const Result result = run_on(small_sweep, "analyze plot a.csv " + options);
    CHECK(result.code == 2);
    CHECK_CONTAINS(result.err, cause);
  }
  CHECK_CONTAINS(run_on(small_sweep, "analyze plot a.csv -f \"time > 9\"").err, "nothing to plot");
  Sandbox sandbox;
  sandbox.write("a.csv", small_sweep);
  sandbox.environment["PATH"] = sandbox.path("empty");
  CHECK_CONTAINS(sandbox.run("analyze plot a.csv").err, "apt install gnuplot-nox");
}

} // namespace
} // namespace gbench::test
