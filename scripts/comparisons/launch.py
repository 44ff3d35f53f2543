"""Launch latency and sleep beside a bare loop and nvbench."""

import json
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .common import ROUNDS, SCRIPTS, Result, Row, output, rows, seconds

NINE = [
    "launch-latency cuda-hip --cold",
    "sleep cuda-hip --duration-us [0,25,50,75]",
    "stream cuda-hip native --kernels triad --array-size [2^16-2^28:*16] --cache cold",
]


def medians(found: list[Row], *key: str) -> dict[str, float]:
    """The median over the rows of each key, in microseconds."""
    groups: dict[str, list[float]] = {}
    for row in found:
        groups.setdefault(" ".join(row[k] for k in key), []).append(float(row["median-time"]))
    return {name: 1e6 * statistics.median(times) for name, times in groups.items()}


def gpu_launch(gbench: str) -> Iterator[Result]:
    ours: list[Row] = []
    theirs: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        loop = f"{folder}/loop"
        output(["nvcc", "-O2", "-arch=native", str(SCRIPTS / "bare_launch_loop.cu"), "-o", loop])
        for _ in range(ROUNDS):
            ours += rows([gbench, "launch-latency", "cuda-hip"])
            theirs += rows([loop])
    bare = medians(theirs, "name", "metric")
    for name, time_taken in medians(ours, "name", "metric").items():
        yield Result(f"Launch: {name}", "µs", time_taken, "bare loop", bare[name])
    timed = rows([gbench, "launch-latency", "cuda-hip", "-k", "-b", "1", "-t", "[0,10,100]"])
    singles = [row for row in timed if row["name"] == "kernel"]
    for name, time_taken in sorted(medians(singles, "metric", "timer").items()):
        yield Result(f"Launch: kernel {name} µs", "µs", time_taken)


def gpu_pdl(gbench: str) -> Iterator[Result]:
    triad = [gbench, "stream", "cuda-hip", "native", "--kernels", "triad", "--array-size", "2^16"]
    on, off = (1e6 * float(row["batch-time"]) for row in rows([*triad, "--pdl=[true,false]"]))
    yield Result("Triad 2^16, batch, --pdl", "µs", on, "without", off)


def cold_medians(nvbench_json: str) -> dict[str, float]:
    found = {}
    for benchmark in json.loads(nvbench_json)["benchmarks"]:
        for state in benchmark["states"]:
            values = [axis["value"] for axis in state["axis_values"] or []]
            tags = {summary["tag"]: summary["data"][0]["value"] for summary in state["summaries"]}
            median = float(tags["nv/cold/time/gpu/median"])
            found[" ".join([benchmark["name"], *values])] = 1e6 * median
    return found


def gpu_nine_points(gbench: str) -> Iterator[Result]:
    repeats: list[dict[str, float]] = []
    times = []
    for _ in range(10):
        start = time.perf_counter()
        texts = [output([gbench, *words.split(), "--format", "nvbench-json"]) for words in NINE]
        times.append(time.perf_counter() - start)
        repeats.append({name: t for text in texts for name, t in cold_medians(text).items()})
    theirs: dict[str, float] = {}
    their_time = None
    if peer := os.environ.get("NVBENCH_PEER"):
        with tempfile.TemporaryDirectory() as folder:
            their_time = seconds([peer, "--json", f"{folder}/peer.json"])
            theirs = cold_medians(Path(folder, "peer.json").read_text())
    name = "nvbench" if peer else ""
    yield Result("nvbench's nine points", "s", statistics.median(times), name, their_time)
    for point in repeats[0]:
        seen = [repeat[point] for repeat in repeats]
        what = f"{point} (spread {max(seen) - min(seen):.3f})"
        yield Result(what, "µs", statistics.median(seen), name, theirs.get(point))
