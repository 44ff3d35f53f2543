// `gbench check` on emulated nodes with planted defects.

#include "gbench/errors.hpp"
#include "verdicts/planted_node.hpp"
#include "verdicts/verdicts.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <regex>

namespace gbench::test {
namespace {

const std::string gpus_only = "--only gpu ";

Verdicts check_node(const std::string& words, const std::string& options = "") {
  PlantedNode node(words);
  return {node, gpus_only + options};
}

TEST_CASE("a healthy node passes, and its files give the same verdicts", "[check-planted]") {
  PlantedNode node("gpus=2", "sm_90");
  const Verdicts live(node, gpus_only + "--expect-gpus 2 -o n.csv -o n.json");
  CHECK(live.result.code == 0);
  CHECK(live.result.out.starts_with("host,device,test,verdict,value,limit,unit,basis,advice\n"));
  CHECK(live.all("FAIL").empty());
  CHECK(live.all("WARN").empty());
  CHECK(live.all("NOT TESTED") == "0/sustained-compute 1/sustained-compute /network");
  CHECK(number(live.of("1", "memory-bandwidth"), "value") == Approx(93));
  CHECK(number(live.of("1", "memory-bandwidth"), "limit") == Approx(80));
  CHECK(number(live.of("1", "h2d-bandwidth"), "limit") == Approx(0.45 * 63.015).epsilon(1e-4));
  for (const std::string file : {"n.csv", "n.json"}) {
    CHECK(Verdicts(node, "--from " + file).result.out == live.result.out);
  }
  const auto json = nlohmann::json::parse(node.read("n.json"));
  CHECK(json["verdicts"].size() == live.rows.size());
  CHECK(json["health"][3]["when"] == "after");
  CHECK(json["health"][3]["lifetime-ecc-errors"] == 7);
  // They are ordinary rows.
  CHECK(node.run("compare n.csv n.json").code == 0);
  CHECK(node.run("analyze outliers n.csv --threshold 900").code == 0);
}

TEST_CASE("each rate is held against the GPU's own peak", "[check-planted]") {
  PlantedNode node("gpus=1 memory=0.5 vector=0.69 matrix=0.65 link=0.44", "sm_90");
  const Verdicts slow(node, gpus_only);
  CHECK(slow.result.code == exit_code::finding);
  CHECK(slow.all("FAIL") ==
        "0/memory-bandwidth 0/vector-rate 0/matrix-rate 0/h2d-bandwidth 0/d2h-bandwidth");
  node.environment["PLANTED"] = "gpus=1 memory=0.85 link=0.57";
  const Verdicts doubtful(node, gpus_only + "-o n.csv");
  CHECK(doubtful.result.code == 0);
  CHECK(doubtful.all("WARN") == "0/memory-bandwidth 0/h2d-bandwidth 0/d2h-bandwidth");
  CHECK(Verdicts(node, "--from n.csv --strict").result.code == exit_code::finding);
}

TEST_CASE("on an architecture that was not measured, only a very low rate fails",
          "[check-planted]") {
  const Verdicts verdicts = check_node("gpus=1 memory=0.65 vector=0.55");
  CHECK(verdicts.all("WARN") == "0/memory-bandwidth");
  CHECK(verdicts.all("FAIL") == "0/vector-rate");
  CHECK(verdicts.grade("0", "matrix-rate") == "NOT TESTED");
  CHECK_CONTAINS(verdicts.of("0", "matrix-rate").at("basis"), "needs sm_75");
}

TEST_CASE("each defect among eight GPUs is named, and fails that GPU alone", "[check-planted]") {
  const Verdicts verdicts =
      check_node("gpus=8 0.ecc=1 1.later-ecc=2 2.pending=1 3.width=8 3.link=0.43 "
                 "4.reasons=72 5.memory=0.875 6.reasons=32 7.remap-failed=1");
  CHECK(verdicts.result.code == exit_code::finding);
  CHECK(verdicts.all("FAIL") ==
        "0/ecc-errors 1/ecc-errors 2/row-remaps 3/host-link 3/h2d-bandwidth "
        "3/d2h-bandwidth 4/slowdown 5/same-model 6/slowdown 7/row-remaps");
  CHECK(verdicts.all("WARN").empty());
  CHECK_CONTAINS(verdicts.advice("0", "ecc-errors"), "uncorrectable ECC error before");
  CHECK_CONTAINS(verdicts.advice("1", "ecc-errors"), "uncorrectable ECC error during");
  CHECK_CONTAINS(verdicts.advice("3", "host-link"),
                 "trained at PCIe 5 x8, and both ends allow PCIe 5 x16");
  CHECK_CONTAINS(verdicts.advice("4", "slowdown"), "hardware thermal slowdown");
  CHECK_CONTAINS(verdicts.advice("5", "same-model"), "its memory-bandwidth is lower");
  CHECK_CONTAINS(verdicts.advice("6", "slowdown"), "thermal slowdown");
}

TEST_CASE("what is normal, or cannot be read, does not fail", "[check-planted]") {
  const Verdicts verdicts =
      check_node("gpus=3 0.reasons=4 1.reasons=32 1.reasons-for=1 2.no-ecc=1");
  CHECK(verdicts.result.code == 0);
  CHECK(verdicts.all("WARN") == "1/slowdown");
  CHECK(verdicts.grade("2", "ecc-errors") + verdicts.grade("2", "row-remaps") ==
        "NOT TESTEDNOT TESTED");

  PlantedNode node("gpus=1");
  node.environment["LD_LIBRARY_PATH"] = "";
  const Verdicts blind(node, gpus_only);
  CHECK(blind.result.code == 0);
  CHECK(blind.all("PASS") == "/gpus 0/usable 0/memory-bandwidth 0/vector-rate 0/memory-test");
}

TEST_CASE("a flipped bit and a stuck address line give exit code 3", "[check-planted]") {
  const std::string words = "arguments.words + first;";
  for (const auto& [to, reason] :
       {std::pair{words + "static int calls; if (calls++ == 0) words[1] ^= 16;",
                  "byte 0x8 of the tested memory"},
        {"arguments.words + (first & ~(1ULL << 14));", "address bit 17 may be stuck"}}) {
    PlantedNode node("gpus=1 ecc=1");
    const Verdicts verdicts(node, gpus_only + node.plant("burn/gpu_memory.cu", words, to));
    CHECK(verdicts.result.code == exit_code::wrong_result);
    CHECK(verdicts.all("FAIL") == "0/ecc-errors 0/memory-test");
    CHECK_CONTAINS(verdicts.advice("0", "memory-test"), reason);
  }
}

TEST_CASE("a GPU that is missing, lost or broken fails, and the others are tested",
          "[check-planted]") {
  CHECK_CONTAINS(check_node("gpus=1", "--expect-gpus 2").advice("", "gpus"),
                 "1 of 2 GPUs is missing");
  const Verdicts hidden = check_node("gpus=2 hidden=1");
  CHECK(hidden.all("FAIL") == "/gpus");
  CHECK_CONTAINS(hidden.advice("", "gpus"), "0000:a1:00.0 (CUDA does not see it)");

  PlantedNode node("gpus=4 1.error=15 2.recovery=1");
  node.environment["EMULATOR_BROKEN"] = "3";
  const Verdicts verdicts(node, gpus_only);
  CHECK(verdicts.all("FAIL") == "/gpus 1/usable 2/usable 3/usable");
  CHECK_CONTAINS(verdicts.advice("1", "usable"), "fallen off the bus");
  CHECK_CONTAINS(verdicts.advice("2", "usable"), "needs a reset");
  CHECK_CONTAINS(verdicts.advice("3", "usable"), "does not open");
  CHECK(verdicts.grade("0", "memory-test") + verdicts.grade("3", "memory-test") ==
        "PASSNOT TESTED");
  CHECK(verdicts.grade("0", "peer-bandwidth") == "NOT TESTED");
}

TEST_CASE("GPUs that belong to another job are not missing", "[check-planted]") {
  CHECK(check_node("gpus=2 hidden=1 1.error=4").result.code == 0);
  PlantedNode node("gpus=2 hidden=1");
  node.environment["CUDA_VISIBLE_DEVICES"] = "0";
  CHECK(Verdicts(node, gpus_only).result.code == 0);
}

TEST_CASE("a GPU that hangs fails alone, wherever it hangs", "[check-hangs]") {
  const Verdicts verdicts = check_node(
      "gpus=5 0.health-hangs=1 1.open-hangs=1 2.copy-hangs=1 3.exit-hangs=1", "--hang-timeout 3");
  CHECK(verdicts.result.code == exit_code::finding);
  CHECK(verdicts.all("FAIL") == "0/usable 1/usable 2/usable 2/other-results 3/usable");
  CHECK_CONTAINS(verdicts.advice("0", "usable"), "NVML has not returned");
  CHECK_CONTAINS(verdicts.advice("2", "usable"), "has not returned");
  CHECK_CONTAINS(verdicts.advice("3", "usable"), "clean-up");
  CHECK(verdicts.grade("4", "memory-test") == "PASS");

  const Verdicts driver = check_node("gpus=1 list-hangs=1", "--hang-timeout 1");
  CHECK(driver.result.code == exit_code::finding);
  CHECK_CONTAINS(driver.advice("", "gpus"), "hung");
}

TEST_CASE("copies that hang do not add up their time limits", "[check-hangs]") {
  PlantedNode node("gpus=3 copy-hangs=1");
  CHECK(Verdicts(node, gpus_only + "--hang-timeout 2 -o n.csv").result.code == exit_code::finding);
  for (const CsvRow& row : node.rows("n.csv")) {
    CHECK((row.at("status") != "failed" || row.at("together") == "True"));
  }
  const Verdicts peers = check_node("gpus=3 peer-hangs=1", "--hang-timeout 2");
  CHECK(peers.all("FAIL") == "0/peer-bandwidth");
  CHECK_CONTAINS(peers.advice("0", "peer-bandwidth"), "the copy to GPU 1 has failed, and either");
  CHECK(peers.grade("1", "peer-bandwidth") == "NOT TESTED");
}

TEST_CASE("a GPU is missed also under CUDA_VISIBLE_DEVICES, --device or MIG", "[check-planted]") {
  PlantedNode node("gpus=2 hidden=1");
  CHECK(Verdicts(node, gpus_only + "--device 1 --expect-gpus 2").all("FAIL") == "/gpus");
  node.environment["CUDA_VISIBLE_DEVICES"] = "0,1,7";
  CHECK_CONTAINS(Verdicts(node, gpus_only).advice("", "gpus"),
                 "1 of the 2 that CUDA_VISIBLE_DEVICES names");
  node.environment["PLANTED"] = "gpus=2 1.error=999";
  CHECK(Verdicts(node, gpus_only).grade("1", "ecc-errors") == "WARN");
  CHECK(check_node("gpus=2 hidden=1 0.mig=1").grade("", "gpus") == "NOT TESTED");
}

TEST_CASE("the default time limit ends a kernel that hangs", "[check-hangs]") {
  PlantedNode node("gpus=1");
  const std::string start = "  stamp_clocks(arguments.clocks->start);";
  const Verdicts verdicts(node,
                          gpus_only + node.plant("compute/gpu_vector.cu", start,
                                                 "for (volatile int wait = 1; wait;) {}" + start));
  CHECK(verdicts.all("FAIL") == "0/usable 0/vector-rate");
  CHECK_CONTAINS(verdicts.advice("0", "usable"), "has not returned after 10 s");
}

TEST_CASE("a condition turns a low rate into a warning that names it", "[check-planted]") {
  const Verdicts verdicts =
      check_node("gpus=4 memory=0.4 0.other=1 0.taken=0.6 1.limit=350 2.reasons=2");
  CHECK(verdicts.all("FAIL") == "3/memory-bandwidth");
  CHECK(verdicts.all("WARN") ==
        "0/memory-bandwidth 0/memory-test 0/conditions 1/memory-bandwidth 2/memory-bandwidth");
  for (const char* test : {"memory-bandwidth", "memory-test", "conditions"}) {
    CHECK_CONTAINS(verdicts.advice("0", test), "python3 (pid 4242)");
  }
  CHECK(number(verdicts.of("0", "memory-test"), "value") == Approx(36).margin(1));
  CHECK_CONTAINS(verdicts.advice("1", "memory-bandwidth"), "from 700 W to 350 W");
  CHECK_CONTAINS(verdicts.advice("2", "memory-bandwidth"), "clocks are locked");
}

TEST_CASE("a host link is judged by what its own ends allow", "[check-planted]") {
  PlantedNode node(
      "gpus=4 0.width=8 0.link=0.43 1.link=0.43 2.width=1 2.link=6 3.generation=4 3.link=0.43");
  node.environment["EMULATOR_SYSTEM_ROOT"] = node.path("");
  const auto add = [&](const std::string& folder, const std::string& lanes,
                       const std::string& most) {
    for (const auto& [which, width] : {std::pair{"/current", lanes}, {"/max", most}}) {
      node.write("sys/devices/pci/" + folder + which + "_link_speed", "32.0 GT/s PCIe\n");
      node.write("sys/devices/pci/" + folder + which + "_link_width", width + "\n");
    }
    fs::create_directories(node.path("sys/bus/pci/devices"));
    fs::create_symlink(node.path("sys/devices/pci/" + folder),
                       node.path("sys/bus/pci/devices") / fs::path(folder).filename());
  };
  add("slot", "8", "8");
  add("slot/0000:a0:00.0", "8", "16");
  add("root", "8", "16");
  add("root/uplink", "8", "16");
  add("root/uplink/port", "16", "16");
  add("root/uplink/port/0000:a1:00.0", "16", "16");
  const Verdicts verdicts(node, gpus_only);
  CHECK(verdicts.all("FAIL") ==
        "1/host-link 1/h2d-bandwidth 1/d2h-bandwidth 3/host-link 3/h2d-bandwidth 3/d2h-bandwidth");
  CHECK(verdicts.grade("0", "host-link") + verdicts.grade("0", "h2d-bandwidth") == "PASSPASS");
  CHECK_CONTAINS(verdicts.advice("1", "host-link"), "the link above uplink trained at PCIe 5 x8");
  CHECK(verdicts.grade("2", "host-link") + verdicts.grade("2", "h2d-bandwidth") ==
        "NOT TESTEDNOT TESTED");
  CHECK_CONTAINS(verdicts.advice("3", "host-link"), "speed is too low");
}

TEST_CASE("a copy corrects a link's speed that was read too late, but not its width",
          "[check-planted]") {
  const Verdicts verdicts = check_node("gpus=3 0.generation=1 1.width=8 2.generation=1 2.width=1");
  CHECK(verdicts.all("FAIL") == "1/host-link");
  CHECK(verdicts.grade("0", "host-link") + verdicts.grade("2", "host-link") == "PASSNOT TESTED");
}

TEST_CASE("peers are held to their links and to each other", "[check-planted]") {
  const Verdicts verdicts = check_node("gpus=5 0.peer=0.3 1.peer=0.62 2.active=17");
  CHECK(verdicts.all("FAIL") == "0/peer-bandwidth 1/peer-bandwidth 2/nvlinks");
  CHECK_CONTAINS(verdicts.of("1", "peer-bandwidth").at("basis"), "median of pairs");

  const Verdicts down = check_node("gpus=3 active=0 peer=0.1");
  CHECK(down.result.code == 0);
  CHECK(down.all("WARN") == "0/nvlinks 1/nvlinks 2/nvlinks");
  CHECK(down.grade("0", "peer-bandwidth") == "NOT TESTED");
  CHECK(check_node("gpus=3 1.active=0 1.peer=0.1").all("FAIL") == "1/nvlinks");
}

TEST_CASE("cards with no bridge, fewer links or an exclusive mode do not fail", "[check-planted]") {
  for (const char* words : {"gpus=3 bridged=1 2.active=0 2.peer=0.1", "gpus=2 active=8 peer=0.35",
                            "gpus=3 nvlinks=0 peer=0.1", "gpus=2 exclusive=1"}) {
    const Verdicts verdicts = check_node(words);
    INFO(words);
    CHECK(verdicts.all("FAIL").empty());
    CHECK(verdicts.grade("0", "usable") == "PASS");
  }
}

TEST_CASE("a MIG instance is left out of the rules for whole GPUs", "[check-planted]") {
  const Verdicts verdicts = check_node("gpus=3 1.mig=1 1.memory=0.12");
  CHECK(verdicts.all("FAIL").empty());
  CHECK(verdicts.all("WARN").empty());
  CHECK(verdicts.grade("1", "memory-bandwidth") + verdicts.grade("1", "same-model") ==
        "NOT TESTEDNOT TESTED");
  CHECK(verdicts.grade("1", "vector-rate") + verdicts.grade("0", "same-model") == "PASSPASS");
}

TEST_CASE("a long check finds a rate that falls, and keeps its rows if interrupted",
          "[check-planted]") {
  PlantedNode node("gpus=2 1.fading=0.2");
  const Verdicts verdicts(node, "long --only gpu --duration 4");
  CHECK(verdicts.all("FAIL") == "1/sustained-compute");
  CHECK(verdicts.grade("0", "sustained-compute") + verdicts.grade("0", "conditions") == "PASSPASS");

  const pid_t process = node.start("check long --only gpu -o n.csv");
  REQUIRE(comes_true([&] {
    return node.lines("n.csv") > 0 && contains(node.read("n.csv"), "burn cuda-hip compute");
  }));
  kill(process, SIGTERM);
  CHECK(node.wait(process).code == exit_code::signal_base + SIGTERM);
  CHECK(Verdicts(node, "--from n.csv").all("FAIL") == "/finished");
}

TEST_CASE("the ranks of a host divide its GPUs, and make one node", "[check-planted]") {
  PlantedNode node("gpus=3 2.vector=0.8 1.link=0.4");
  node.environment["OMPI_COMM_WORLD_SIZE"] = node.environment["OMPI_COMM_WORLD_LOCAL_SIZE"] = "2";
  for (const std::string rank : {"0", "1"}) {
    node.environment["OMPI_COMM_WORLD_RANK"] = node.environment["OMPI_COMM_WORLD_LOCAL_RANK"] =
        rank;
    CHECK(contains(Verdicts(node, gpus_only + "-o ranks/n.csv").all("PASS"), "1/usable") ==
          (rank == "1"));
  }
  CHECK(Verdicts(node, "--from ranks/n.0.csv").grade("", "finished") == "FAIL");
  const Verdicts merged(node, "--from ranks --expect-gpus 3");
  CHECK(merged.all("FAIL") == "2/same-model");
  CHECK_CONTAINS(merged.advice("1", "h2d-bandwidth"), "other ranks");

  // A spreadsheet writes the dates in its own way. Ranks of different days are still two runs.
  const auto rewrite_date = [&](const std::string& file, const std::string& date) {
    const std::regex written(node.rows("ranks/" + file)[0].at("date"));
    node.write("saved/" + file, std::regex_replace(node.read("ranks/" + file), written, date));
  };
  rewrite_date("n.0.csv", "2026-01-30 10:00");
  rewrite_date("n.1.csv", "2026-01-30 10:01");
  CHECK(Verdicts(node, "--from saved").all("FAIL") == "2/same-model");
  rewrite_date("n.1.csv", "2026-01-31 10:00");
  CHECK_CONTAINS(node.run("check --from saved").out, "only 1 of this host's 2 ranks");
  rewrite_date("n.1.csv", "1/2/26 10:00");
  CHECK_CONTAINS(node.run("check --from saved").err, "the date '1/2/26 10:00' is ambiguous");
}

} // namespace
} // namespace gbench::test
