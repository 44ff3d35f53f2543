#include "analysis/files.hpp"
#include "support/catch.hpp"

#include <fmt/core.h>

namespace gbench::test {
namespace {

Result merged(const std::string& content) {
  return run_on(content, "analyze merge a.csv -");
}

void check_error(const std::string& content, const std::string& message) {
  const Result result = merged(content);
  CHECK(result.code == 1);
  CHECK(result.out.empty());
  CHECK_CONTAINS(result.err, message);
}

const std::string header = "name,time,array-size,verify\n";

TEST_CASE("a file that went through a spreadsheet reads as the clean one", "[reader]") {
  const std::string clean = merged(small_sweep).out;
  REQUIRE(parse_csv(clean).size() == 6);
  const std::size_t header_end = small_sweep.find('\n') + 1;
  const std::string titles = small_sweep.substr(0, header_end);
  const std::string rows = small_sweep.substr(header_end);
  const auto separated = [&](const std::string& separator) {
    return replaced(replaced(small_sweep, ",", separator), "no" + separator, "no,");
  };
  for (const std::string& variant :
       Names{"\xEF\xBB\xBF" + small_sweep, replaced(small_sweep, "\n", "\r\n"),
             replaced(small_sweep, "\n", "\r"), replaced(separated(";"), ".", ","), separated("\t"),
             "sep=;\n" + separated(";"),
             replaced(replaced(small_sweep, "True", "TRUE"), "False", "FALSE"),
             replaced(small_sweep, ",1\n", ",1\n\n,,,,\n"),
             "Node 5\" rack: name, time,,\n\n" + small_sweep,
             replaced(replaced(titles, "array-size", "Array Size"), "time", "TIME") + rows,
             replaced(small_sweep, "\n", ",,\n"), small_sweep.substr(0, small_sweep.size() - 1),
             replaced(small_sweep, "4096", "4096.0"),
             replaced(small_sweep, "\n3,", "\n" + titles + "3,")}) {
    INFO(variant);
    const Result result = merged(variant);
    CHECK(result.out == clean);
    CHECK(result.err.empty());
  }
}

TEST_CASE("a torn last row is left out with a warning, wherever it is cut", "[reader]") {
  for (std::size_t size = small_sweep.find("5,triad") + 1; size + 1 < small_sweep.size(); ++size) {
    const Result result = merged(small_sweep.substr(0, size));
    INFO(small_sweep.substr(0, size));
    CHECK(cells(result.rows(), "row") == "0 1 2 3 4");
    CHECK_CONTAINS(result.err, "a.csv:7: the file ends in the middle of a row");
  }
  const Result json =
      merged("{\"rows\": [\n{\"name\": \"copy\", \"time\": 1.5},\n{\"name\": \"add\", \"time\": 2");
  CHECK(json.out == "row,name,time\n0,copy,1.5\n");
  CHECK_CONTAINS(json.err, "a.csv:3: the file ends");
}

TEST_CASE("anything else malformed is an error with file and line", "[reader]") {
  const std::string row = "copy,0.5,4,True\n";
  check_error(header + row + "copy,0.5\n" + row,
              "a.csv:3: the row has 2 fields, and the header names 4");
  check_error(header + "\"a\nb\",0.5,4,True\ncopy,fast,4,True\n", "a.csv:4: time is 'fast'");
  check_error(header + row + "copy,0.5,\"4,096\",True\n", "a.csv:3: '4,096' is ambiguous");
  check_error(header + "copy,0.5,4,WAHR\n", "a.csv:2: verify is 'WAHR'");
  check_error(header + "\"copy,0.5,4,True\n" + row + row, "a.csv:2: a quote");
  check_error("name,time,Time\n", "a.csv:1: the header has the column Time twice");
  check_error("apples,pears\n1,2\n", "no header");
  check_error("", "a.csv is empty");
  check_error(std::string("\xFF\xFEn\0a\0", 6), "UTF-16");
  check_error("name,time,format-version\ncopy,1,2\n", "format version 2");
  check_error(R"({"format-version": 2, "rows": []})", "format version 2");
  check_error("{\"rows\": [\n{\"time\": 1},\n{\"time\" 1}]}", "a.csv:3: this is not valid JSON");
  check_error("{\"rows\": [\n{\"time\": [1]}]}", "a.csv:2: each of");
  check_error(R"({"benchmarks": []})", "before 2022");
  check_error("{\"a\":" + std::string(100000, '['), "nested more than 200");
}

TEST_CASE("a large file keeps its order and its line numbers", "[reader]") {
  std::string content = header;
  for (int row = 0; row < 200000; ++row) {
    content += fmt::format("copy,0.5,{},True\n", row);
  }
  CHECK(run_on(content,
               "analyze print a.csv -f \"row == array-size\" -g name -s time --aggregation sum")
            .out == "name,time\ncopy,100000.0\n");
  check_error(replaced(content, ",100000,", ",x,"), "a.csv:100002: array-size is 'x'");
}

/// Makes a document of three rows, each on a line of its own. The second has the given cells.
std::string json_around(const std::string& cells) {
  const std::string row = R"({"name":"a","time":1.5,"verify":true})";
  return "{\"rows\":[\n" + row + ",\n{" + cells + "},\n" + row + "]}";
}

TEST_CASE("a later row of JSON reads as it would if it were the first", "[reader]") {
  for (const std::string cells :
       {R"("name":"b","time":-2.5E+3,"verify":false)", R"("name":"","time":null,"verify":null)",
        R"("name":"q\"\\\u00b5\n\\","time":0,"verify":true)",
        R"("name":"µs","time":1e-300,"verify":true)",
        " \"name\" : -0 ,\r\n\t\"time\" : 2 , \"verify\" : 1 ",
        R"("name":12345678901234567890123,"time":2,"verify":true)",
        R"("time":2,"name":"b","verify":false)", R"("name":"b","times":7,"time":2,"verify":true)",
        R"("name":"b","time":2,"verify":true,"more":1)"}) {
    INFO(cells);
    CsvRow alone = merged("{\"rows\":[{" + cells + "}]}").rows().at(0);
    const CsvRows rows = merged(json_around(cells)).rows();
    REQUIRE(rows.size() == 3);
    alone.erase("row");
    for (const auto& [name, value] : alone) {
      CHECK(rows[1].at(name) == value);
    }
    CHECK(rows[2].at("name") + rows[2].at("time") + rows[2].at("verify") == "a1.5True");
  }
}

TEST_CASE("a fault in a later row of JSON is an error with its line", "[reader]") {
  for (const std::string value : {"01", "1.", ".5", "-", "+1", "1e", "1e999", "nul", "True", "",
                                  "1 2", R"("\x")", "\"\t\"", "\"\xFF\"", R"("\ud800")"}) {
    INFO(value);
    check_error(json_around(R"("name":)" + value + R"(,"time":1,"verify":true)"),
                "a.csv:3: this is not valid JSON");
  }
  check_error(json_around(R"("name":"b" "time":1,"verify":true)"),
              "a.csv:3: this is not valid JSON");
  check_error(json_around("\"name\":\"b\",\n\"time\":\"fast\",\n\"verify\":true"),
              "a.csv:4: time is 'fast'");
}

TEST_CASE("a large JSON file keeps its rows, its samples and its line numbers", "[reader]") {
  Names rows;
  for (int row = 0; row < 20000; ++row) {
    rows.push_back(fmt::format(
        R"({{"name":"copy","time":0.5,"array-size":{0},"sample-times":[{0}.5,2.5]}})", row));
  }
  const std::string content = "{\"rows\":[\n" + join(rows, ",\n") + "]}";
  CHECK(run_on(content,
               "analyze print a.csv -f \"row == array-size\" -g name -s time --aggregation sum")
            .out == "name,time\ncopy,10000.0\n");
  Sandbox sandbox;
  sandbox.write("a.json", content);
  REQUIRE(sandbox.run("analyze merge a.json b.json").code == 0);
  CHECK_CONTAINS(sandbox.read("b.json"), R"("array-size":15000,"sample-times":[15000.5,2.5])");
  check_error(replaced(content, ":15000,", ":\"x\","), "a.csv:15002: array-size is 'x'");
  const Result torn = merged(content.substr(0, content.size() - 4));
  CHECK(torn.rows().size() == 19999);
  CHECK_CONTAINS(torn.err, "a.csv:20001: the file ends");
}

TEST_CASE("every format that gbench writes reads back, from a file or stdin", "[reader]") {
  Sandbox sandbox;
  REQUIRE(sandbox
              .run("stream mc-calpin --kernels [copy] --array-size [100,200] --compiler-flags=-O2 "
                   "-o r.csv -o r.json --json n.json --csv n.csv --keep-samples" +
                   quickly)
              .code == 0);
  const CsvRows written = sandbox.rows("r.csv");
  CHECK(sandbox.run("analyze merge r.csv -").out == sandbox.run("analyze merge r.json -").out);
  for (const std::string file : {"n.json", "n.csv"}) {
    sandbox.input = file;
    const CsvRows rows = sandbox.run("analyze merge - -").rows();
    CHECK(cells(rows, "Elements") == "100 200");
    CHECK(number(rows[1], "time") == number(written[1], "avg-time"));
    CHECK(number(rows[1], "noise") == number(written[1], "noise"));
    CHECK(number(rows[1], "cpu-noise") == number(written[1], "cpu-noise"));
    CHECK(number(rows[0], "bandwidth") == Approx(1600e-9 / number(rows[0], "time")));
  }
  CHECK(sandbox.run("analyze print r.csv -f \"compiler-flags == '-O2'\"").rows().size() == 2);
  REQUIRE(sandbox.run("analyze merge r.json r.csv all.json").code == 0);
  CHECK_CONTAINS(sandbox.read("all.json"), "sample-times");
  CHECK_CONTAINS(sandbox.read("all.json"), "command-line");
}

TEST_CASE("merge takes the union of the columns, and keeps integers and existing files",
          "[reader]") {
  Sandbox sandbox;
  const std::string second = ",name,time,bins\n7,even,2.0,9007199254740993\n";
  sandbox.write("a.csv", "row,name,time,samples,array-size\n0,=copy,0.5,12,4096\n");
  sandbox.write("b.csv", second);
  const Result refused = sandbox.run("analyze merge a.csv b.csv");
  CHECK(refused.code == 2);
  CHECK_CONTAINS(refused.err, "--force");
  CHECK(sandbox.read("b.csv") == second);
  CHECK(sandbox.run("analyze merge a.csv b.csv b.csv --force").code == 0);
  CHECK(sandbox.read("b.csv") == "row,name,time,samples,array-size,bins\n"
                                 "0,'=copy,0.5,12,4096,nan\n"
                                 "1,even,2.0,nan,nan,9007199254740993\n");
}

TEST_CASE("a skipped row whose size was typed in bytes is read", "[reader]") {
  Sandbox sandbox;
  REQUIRE(sandbox.run(cpu_copy + "--array-size [100TiB,8] -s -o a.csv -o a.json").code == 0);
  for (const std::string file : {"a.csv", "a.json"}) {
    CHECK(cells(sandbox.run("analyze print -s status " + file).rows(), "status") == "skipped ok");
  }
}

} // namespace
} // namespace gbench::test
