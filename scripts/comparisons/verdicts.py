"""How often compare, outliers and history are wrong, on recorded runs of one build.

The runs are replayed in pairs, as they are and with a slowdown planted in their times. If
GBENCH_RECORDINGS names a folder, the runs are kept there, and those already there are used again.
"""

import csv
import io
import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .analysis import write
from .common import Result, Row, output

REPLAYS = 200
TIMES = ("time", "median-time", "median-low", "median-high", "best-time", "avg-time", "batch-time")
GPU_SETS = {
    "stream": ("stream cuda-hip native --kernels [copy,triad] --array-size [5000-8e7:*1.9]", 60),
    "cold": (
        "stream cuda-hip native --kernels [copy,triad] --array-size [2^12-2^26:*4] --cache cold",
        30,
    ),
    "suite": ("suite quick --only gpu", 24),
}
CPU_SWEEP = "stream mc-calpin native --kernels [copy,triad] --array-size [2^15,2^24] --timeout 0.1"
CPU_SETS = {
    "cpu": (CPU_SWEEP, 100),
    # The two sides are the same code.
    "paired": (f"{CPU_SWEEP} --compiler-flags [-DOLD,-DNEW] -e 10", 20),
}


@contextmanager
def recordings(gbench: str, sets: dict[str, tuple[str, int]]) -> Iterator[dict[str, list[Path]]]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(os.environ.get("GBENCH_RECORDINGS", temporary)).absolute()
        files = {
            name: [folder / name / f"{run:03}.csv" for run in range(runs)]
            for name, (_, runs) in sets.items()
        }
        for name, (command, _) in sets.items():
            for file in files[name]:
                if not file.exists():
                    output([gbench, *command.split(), "-o", str(file)])
        yield files


def parse(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text)))


def slowed(row: Row, factor: float) -> Row:
    return row | {name: repr(float(row[name]) * factor) for name in TIMES}


def rewritten(files: list[Path], folder: Path, change: Callable[[int, Row], Row]) -> list[Path]:
    folder.mkdir(exist_ok=True)
    for number, file in enumerate(files):
        lines = [change(number, row) for row in parse(file.read_text())]
        write(folder / file.name, lines[0], lines)
    return [folder / file.name for file in files]


def judged(gbench: str, words: list[str]) -> list[Row]:
    done = subprocess.run([gbench, *words], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 4):
        raise RuntimeError(done.stderr)
    return parse(done.stdout)


def replays(gbench: str, files: list[Path], runs: int, factor: float = 1) -> list[list[Row]]:
    """Each side is a stretch of consecutive runs, so that a drift is replayed too."""
    chance = random.Random(1)
    starts = range(len(files) - runs + 1)
    pairs = [(one, other) for one in starts for other in starts if abs(one - other) >= runs]
    comparisons = []
    with tempfile.TemporaryDirectory() as name:
        planted = rewritten(files, Path(name) / "planted", lambda _, row: slowed(row, factor))
        for index, pair in enumerate(chance.sample(pairs, min(REPLAYS, len(pairs)))):
            sides = [Path(name) / f"{index}-{side}" for side in ("ref", "new")]
            for side, start, source in zip(sides, pair, (files, planted), strict=True):
                side.mkdir()
                for file in source[start : start + runs]:
                    (side / file.name).symlink_to(file)
            comparisons.append(judged(gbench, ["compare", *map(str, sides)]))
    return comparisons


def alarms(what: str, comparisons: list[list[Row]]) -> Result:
    count = sum(any(row["verdict"] in ("SLOW", "FAST") for row in one) for one in comparisons)
    share = 100 * count / len(comparisons)
    return Result(f"{what}: false alarms", "%", share, f"of {len(comparisons)} commands")


def share(
    what: str, comparisons: list[list[Row]], verdict: str, counts: Callable[[Row], bool]
) -> Result:
    verdicts = [row["verdict"] for one in comparisons for row in one if counts(row)]
    percent = 100 * verdicts.count(verdict) / max(len(verdicts), 1)
    return Result(f"  {what}: {verdict}", "%", percent, f"of {len(verdicts)} rows")


def is_long(row: Row) -> bool:
    return float(row["ref-time"]) >= 50e-6 and not row.get("metric")


def is_short(row: Row) -> bool:
    is_single = row["measure"] == "single" and not row.get("metric")
    return is_single and 3.5e-6 <= float(row["ref-time"]) <= 5e-6


def fleets(gbench: str, files: list[Path], factor: float, least: float) -> Iterator[Result]:
    """Ten runs stand for ten devices. The last is slowed at points of `least` seconds or more."""
    healthy = found = 0
    starts = range(len(files) - 9)
    for start in starts:
        with tempfile.TemporaryDirectory() as name:
            ten = rewritten(
                files[start : start + 10], Path(name), lambda n, row: row | {"host": str(n)}
            )
            healthy += len(judged(gbench, ["analyze", "outliers", name])) > 0
            rewritten(
                ten[-1:],
                Path(name),
                lambda _, row: slowed(row, factor if float(row["time"]) >= least else 1),
            )
            found += any(
                row["host"] == "9" for row in judged(gbench, ["analyze", "outliers", name])
            )
    of = f"of {len(starts)} fleets"
    yield Result("outliers, ten devices: false alarms", "%", 100 * healthy / len(starts), of)
    yield Result(f"  one at {factor:g} times the time: found", "%", 100 * found / len(starts), of)


def histories(gbench: str, files: list[Path], factor: float) -> Iterator[Result]:
    starts = range(len(files) - 19)
    flat = found = cases = 0
    for start in starts:
        twenty = files[start : start + 20]
        flat += len(judged(gbench, ["analyze", "history", *map(str, twenty)])) > 0
        with tempfile.TemporaryDirectory() as name:
            rewritten(twenty, Path(name), lambda n, row: slowed(row, factor if n >= 12 else 1))
            steps = judged(gbench, ["analyze", "history", name])
        found += sum(row["file"].endswith(twenty[12].name) for row in steps)
        cases += len(parse(twenty[0].read_text()))
    yield Result(
        "history, 20 runs: false alarms", "%", 100 * flat / len(starts), f"of {len(starts)}"
    )
    yield Result(
        f"  a step of {factor:g} times: its run named", "%", 100 * found / cases, f"of {cases}"
    )


def gpu_verdicts(gbench: str) -> Iterator[Result]:
    with recordings(gbench, GPU_SETS) as sets:
        for name, files in sets.items():
            for runs in (1, 2, 3, 5, 10):
                unchanged = replays(gbench, files, runs)
                yield alarms(f"{name}, {runs} a side", unchanged)
                yield share("50 µs or more", unchanged, "SAME", is_long)
                if runs == 1:
                    yield share(
                        "50 µs or more, +2%", replays(gbench, files, 1, 1.02), "SLOW", is_long
                    )
                    yield share("any row, +100%", replays(gbench, files, 1, 2), "SLOW", bool)
                if runs == 10:
                    yield share("4 µs, +10%", replays(gbench, files, 10, 1.1), "SLOW", is_short)
            yield from fleets(gbench, files, 1.06, 200e-6)
            yield from histories(gbench, files, 1.1)


def cpu_verdicts(gbench: str) -> Iterator[Result]:
    with recordings(gbench, CPU_SETS) as sets:
        for runs in (1, 2, 3, 5, 10):
            yield alarms(f"CPU, {runs} a side", replays(gbench, sets["cpu"], runs))
            yield share("+100%", replays(gbench, sets["cpu"], runs, 2), "SLOW", bool)
        yield from fleets(gbench, sets["cpu"], 2, 0)
        yield from histories(gbench, sets["cpu"], 1.5)
        by = ["--by", "compiler-flags"]
        yield alarms(
            "CPU, --by, 10 executions",
            [judged(gbench, ["compare", str(file), *by]) for file in sets["paired"]],
        )
        with tempfile.TemporaryDirectory() as name:
            planted = rewritten(
                sets["paired"],
                Path(name),
                lambda _, row: slowed(row, 1.1 if "NEW" in row["compiler-flags"] else 1),
            )
            paired = [judged(gbench, ["compare", str(file), *by]) for file in planted]
            # One kernel and size at a time, as someone who works on that kernel would run it.
            cases = {(row["name"], row["array-size"]) for row in paired[0]}
            filters = [f"name == '{kernel}' and array-size == {size}" for kernel, size in cases]
            alone = [
                judged(gbench, ["compare", str(file), *by, "--filter", condition])
                for file in planted
                for condition in filters
            ]
        yield share("+10%, each row", paired, "SLOW", bool)
        for what, commands in (("four cases", paired), ("one case", alone)):
            found = sum(any(row["verdict"] == "SLOW" for row in one) for one in commands)
            of = f"of {len(commands)} commands"
            yield Result(f"  +10% in {what}: the gate fails", "%", 100 * found / len(commands), of)
