#include "analysis/files.hpp"
#include "base/process.hpp"
#include "support/catch.hpp"

#include <fmt/core.h>

#include <random>

namespace gbench::test {
namespace {

double healthy(int /*size*/) {
  return 1;
}

/// Each host has one GPU, which ran STREAM's copy at twenty sizes.
class Cluster : public Sandbox {
public:
  double noise = 0.005;

  void add(const std::string& host, const std::function<double(int)>& slowdown = healthy,
           const std::string& model = "A", int sizes = 20) {
    std::string text =
        "name,time,status,array-size,benchmark-name,backend,device,device-name,host\n";
    for (int size = 1; size <= sizes; ++size) {
      const double time = size * slowdown(size) * (1 + (noise * normal_(random_)));
      text += fmt::format("copy,{},{},{},stream cuda-hip native,cuda,0,{},{}\n", time,
                          time > 0 ? "ok" : "wrong", size, model, host);
    }
    write("runs/" + host + ".csv", text);
  }

  void add_healthy(int count) {
    for (int host = 0; host < count; ++host) {
      add(fmt::format("n{}", host));
    }
  }

  std::string found(const std::string& options = "") {
    const Result result = run("analyze outliers runs " + options);
    CHECK(result.code == (result.rows().empty() ? 0 : 4));
    return cells(result.rows(), "host") + ": " + cells(result.rows(), "finding");
  }

private:
  std::mt19937 random_{1};
  std::normal_distribution<double> normal_;
};

TEST_CASE("outliers names slow, wrong and incomplete devices, and no others", "[fleet]") {
  Cluster cluster;
  cluster.add_healthy(200);
  cluster.add("other-model", [](int) { return 3; }, "B");
  cluster.add("fast", [](int) { return 0.5; });
  cluster.add("nearly", [](int) { return 1.03; });
  CHECK(cluster.found() == ": ");
  CHECK(cluster.found("--threshold 2") == "nearly: slow");
  cluster.add("at-one-size", [](int size) { return size == 7 ? 1.2 : 1; });
  cluster.add("bad", [](int size) { return size == 2 ? NAN : 1; });
  cluster.add("cut", healthy, "A", 18);
  cluster.write("runs/dead.csv", "");
  CHECK(cluster.found() == "at-one-size bad cut runs/dead.csv: slow wrong missing missing");
  const CsvRows rows = cluster.run("analyze outliers runs").rows();
  CHECK(number(rows[0], "slowdown") == Approx(0.2).margin(0.02));
  CHECK_CONTAINS(rows[0].at("detail"), "array-size 7");
  CHECK(rows[2].at("points") == "2");
}

TEST_CASE("a noisy fleet raises no alarm, and still shows a device that is slow throughout",
          "[fleet]") {
  Cluster cluster;
  cluster.noise = 0.05;
  cluster.add_healthy(300);
  CHECK(cluster.found() == ": ");
  cluster.add("slow", [](int) { return 1.1; });
  CHECK(cluster.found() == "slow: slow");
}

TEST_CASE("the noise between processes makes no outlier, and hides no slow device", "[fleet]") {
  // Each host's GPU has a short kernel, a long one and an enqueue, and its CPU has three kernels.
  const auto found = [](const std::vector<double>& last_host) {
    Sandbox sandbox;
    for (int host = 0; host < 10; ++host) {
      const std::vector<double> times =
          host == 9 ? last_host : std::vector<double>{3, 500, 3.2, 100, 100, 100};
      std::string text = "backend,device-name,name,metric,time,host\n";
      for (std::size_t index = 0; index < times.size(); ++index) {
        text += fmt::format("{},k{},{},{},{}\n", index < 3 ? "cuda,G" : "openmp,C", index,
                            index == 2 ? "enqueue" : "", 1e-6 * times[index], host);
      }
      sandbox.write(fmt::format("runs/{}.csv", host), text);
    }
    return cells(sandbox.run("analyze outliers runs").rows(), "device-name");
  };
  CHECK(found({3.25, 501, 4.8, 120, 130, 110}).empty());
  CHECK(found({3, 500, 3.2, 100, 210, 100}).empty());
  CHECK(found({3, 530, 3.2, 100, 100, 100}) == "G");
  CHECK(found({3, 500, 3.2, 200, 200, 200}) == "C");
}

TEST_CASE("of two devices, the slower can stand out", "[fleet]") {
  Cluster cluster;
  cluster.add("a");
  CHECK_CONTAINS(cluster.run("analyze outliers runs").err, "1 had no other device");
  cluster.add("b", [](int) { return 1.3; });
  CHECK(cluster.found() == "b: slow");
}

TEST_CASE("a small fleet shows its slowest, and shards miss nothing", "[fleet]") {
  Cluster cluster;
  cluster.add("a");
  cluster.add("b", [](int) { return 1.1; });
  cluster.add("c", [](int) { return 1.5; });
  CHECK(cluster.found() == "c: slow");
  CHECK(run_on("host,array-size,time\na,1,1\nb,2,1\na,3,1\n", "analyze outliers a.csv").code == 0);
}

TEST_CASE("a rank that was dealt no points is not missing, and one that died is", "[fleet]") {
  Sandbox sandbox;
  for (const char* rank : {"0", "1", "2"}) {
    sandbox.environment = {{"PMI_RANK", rank}, {"PMI_SIZE", "3"}};
    REQUIRE(sandbox
                .run("sleep openmp --duration-us [1,2] --threads 1 --shard -o a/r.csv -o b/r.json "
                     "--csv c/r.csv --json d/r.json" +
                     quickly)
                .code == 0);
  }
  sandbox.environment.clear();
  for (const std::string folder : {"a", "b", "c", "d"}) {
    INFO(folder);
    CHECK(sandbox.run("analyze outliers " + folder).code == 0);
    CHECK(sandbox.run("analyze merge " + folder + " -").rows().size() == 2);
  }
  const std::string csv = sandbox.read("a/r.1.csv");
  sandbox.write("a/r.1.csv", csv.substr(0, csv.find('\n') + 1));
  CHECK(cells(sandbox.run("analyze outliers a").rows(), "host") == "a/r.1.csv");
  const std::string json = sandbox.read("b/r.1.json");
  sandbox.write("b/r.1.json", json.substr(0, json.find("\"rows\": [")) + "\"rows\": [\n]}\n");
  CHECK(cells(sandbox.run("analyze outliers b").rows(), "host") == "b/r.1.json");
}

TEST_CASE("a host whose last ranks were dealt no points has lost no GPU", "[fleet]") {
  Sandbox sandbox;
  const std::string header = "host,backend,device,device-name,array-size,time\n";
  for (int rank = 0; rank < 6; ++rank) {
    const std::string row = fmt::format("n{},cuda,{},G,{},1\n", rank / 2, rank % 2, rank);
    sandbox.write(fmt::format("runs/{}.csv", rank), header + (rank < 5 ? row : "\n"));
  }
  CHECK(sandbox.run("analyze outliers runs").code == 0);
}

TEST_CASE("a host that has lost a GPU, or all of them, stands out", "[fleet]") {
  std::string text = "host,backend,device,device-name,time\n";
  for (const auto& [host, gpus] : std::map<std::string, int>{
           {"a", 2}, {"b", 2}, {"c", 2}, {"lost", 1}, {"none", 0}, {"other", 1}}) {
    text += host + ",openmp,0,CPU,1\n";
    for (int gpu = 0; gpu < gpus; ++gpu) {
      text += fmt::format("{},cuda,{},{},1\n", host, gpu, host == "other" ? "B" : "A");
    }
  }
  CHECK(cells(run_on(text, "analyze outliers a.csv").rows(), "host") == "lost none");
}

TEST_CASE("a fleet's report names its slow hosts at the top, the slowest first", "[fleet]") {
  Cluster cluster;
  const auto report = [&](const std::string& options = "") {
    return cluster.run("analyze report runs " + options).out;
  };
  cluster.add("first");
  cluster.add("other-model", [](int) { return 3; }, "B");
  CHECK(!contains(report(), "slow"));
  cluster.add_healthy(20);
  CHECK_CONTAINS(report(), "No host is slow: 21 devices");
  cluster.noise = 0;
  cluster.add("a<b>", [](int size) { return size == 7 ? 1.3 : 1; });
  cluster.add("worst", [](int) { return 2; });
  cluster.add("bad", [](int size) { return size == 2 ? NAN : 1; });
  const std::string page = report();
  CHECK_CONTAINS(page, "</h1>\n<section class=\"bad\"><h3>Slow hosts: 2 of 24 "
                       "devices</h3><ul>\n<li>worst GPU 0 (A) takes 10");
  CHECK_CONTAINS(page, "<li>a&#60;b&#62; GPU 0 (A) takes 30% longer than others of its model: "
                       "stream cuda-hip native, copy, array-size 7</li>\n</ul>");
  CHECK_CONTAINS(report("-f \"array-size != 7\""), "Slow hosts: 1 of 24");
}

TEST_CASE("a filtered report names a slow file that has no host", "[fleet]") {
  Sandbox sandbox;
  sandbox.write("a.csv", "name,time\nx,1\ny,1\nk,1\n");
  sandbox.write("b.csv", "name,time\nk,9\n");
  CHECK_CONTAINS(sandbox.run("analyze report a.csv b.csv -f \"name == 'k'\"").out,
                 "<li>b.csv CPU takes 800% longer");
}

TEST_CASE("a report's bars are sorted, and its charts have error bars", "[fleet]") {
  const std::string page =
      run_on("name,benchmark-name,time\nslow,b,8\nfast,b,2\nfast,b,4\nfast,b,6\n",
             "analyze report a.csv")
          .out;
  CHECK(page.find(">fast</text>") < page.find(">slow</text>"));
  // The axis starts at 44.8 pixels, and has 60 pixels for each second.
  CHECK_CONTAINS(page, R"(class="error-bar" d="M164.8 24.0m0 -4v8m0 -4L404.8 24.0)");
  CHECK_CONTAINS(run_on("name,array-size,time\nk,1,2\nk,1,4\nk,2,6\n", "analyze report a.csv").out,
                 "error-bar");
}

const std::string markup = "<img src=x><script>document.write('ran' + 'it')</script>";

std::string report_in(Sandbox& sandbox) {
  sandbox.write("a.csv", replaced(replaced(replaced(small_sweep, "memory", markup), "copy",
                                           "</title></svg>" + markup),
                                  "GPU A", markup));
  sandbox.write("b.json", R"({"context": {"cpu": {"name": ")" + markup +
                              R"("}, "warnings": ["too hot"]}, "rows": []})");
  REQUIRE(sandbox.run("analyze report a.csv b.json -o r.html").code == 0);
  return sandbox.read("r.html");
}

TEST_CASE("a report has its troubles first, then the summary, charts and machine", "[fleet]") {
  Sandbox sandbox;
  const std::string page = report_in(sandbox);
  std::size_t place = 0;
  for (const char* part : {"1 failed or wrong", "too hot", "Summary", "4.0 GB/s, 40% of peak",
                           "<svg", "memory peak", "Machine", "<dt>cpu"}) {
    INFO(part);
    place = page.find(part, place);
    REQUIRE(place != std::string::npos);
  }
  CHECK(!contains(page, "http:"));
  CHECK(!contains(page, "<script"));
  CHECK(sandbox.run("analyze report a.csv -o r.csv").code == 2);
}

TEST_CASE("a browser shows the report's text as text", "[browser]") {
  Sandbox sandbox;
  report_in(sandbox);
  // Without its content policy, only the escaping stands between the text and the page.
  sandbox.write("r.html", replaced(sandbox.read("r.html"), "Content-Security-Policy", "none") +
                              R"(<script>
    const count = name => document.querySelectorAll(name).length;
    const drawn = [...document.querySelectorAll('polyline')].filter(line => line.getBBox().width > 100);
    document.title = `${count('img')} images, ${count('script')} script, ${drawn.length} curves`;
    </script>)");
  const Outcome browser = run_process({environment("BROWSER"), "--headless", "--no-sandbox",
                                       "--disable-gpu", "--disable-background-networking",
                                       "--user-data-dir=" + sandbox.path("profile").string(),
                                       "--dump-dom", "file://" + sandbox.path("r.html").string()});
  CHECK_CONTAINS(browser.output, "<title>0 images, 1 script, 2 curves</title>");
  CHECK_CONTAINS(browser.output, "&lt;img src=x&gt;");
  CHECK(!contains(browser.output, "ranit"));
}

} // namespace
} // namespace gbench::test
