"""Array frameworks beside the hand-written kernels, and mesh stencils beside sbench's."""

import statistics
import sys
from collections.abc import Iterator

from .common import TEN_SAMPLES, Result, Row, median_rate, rows, sbench_rows

CASES = {
    "numpy": ["basic copy", "basic laplacian", "horizontal-diffusion"],
    "numba-cpu": ["basic copy", "basic laplacian"],
    "jax": ["basic copy", "basic laplacian", "horizontal-diffusion", "vertical-advection"],
}


MESHES = [
    "--domain 128 128 80",
    "--domain 256 256 80 --nproma 16 --layout 2 0 1",
    "--domain 256 256 80 --layout 0 1 2",
    "--domain 256 256 80 --nproma 16",
]


def beside(gbench: str, framework: str, own: str, side: int, more: list[str]) -> Iterator[Result]:
    problem = f"--domain {side} {side} 80".split()
    for stencil in CASES[framework]:
        options = [*stencil.split(), *problem]
        (ours,) = rows([gbench, "stencils", own, *options])
        python = ["--python", sys.executable, "--timeout", "3", *more]
        (theirs,) = rows([gbench, "stencils", framework, *options, *python])
        rates = float(ours["bandwidth"]), float(theirs["bandwidth"])
        yield Result(f"{own} {stencil}", "GB/s", rates[0], framework, rates[1])


def cpu_frameworks(gbench: str) -> Iterator[Result]:
    for framework in CASES:
        more = ["--platform", "cpu"] if framework == "jax" else []
        yield from beside(gbench, framework, "openmp", 512, more)


def gpu_jax(gbench: str) -> Iterator[Result]:
    yield from beside(gbench, "jax", "cuda-hip", 1024, ["--platform", "gpu"])


def rate_of(measured: list[Row]) -> float:
    return statistics.median(float(row["bandwidth"]) for row in measured)


def cpu_unstructured(gbench: str) -> Iterator[Result]:
    (triad,) = rows([gbench, "stream", "mc-calpin", "native", "--kernels", "triad", *TEN_SAMPLES])
    yield Result("triad", "GB/s", median_rate(triad))
    for stencil in ("copy", "edge-sum", "nabla"):
        for problem in MESHES:
            command = ["unstructured", "openmp", "basic", stencil, *problem.split()]
            ours, theirs = [], []
            for _ in range(2):
                ours += rows([gbench, *command, "--cache", "warm", "-e", "3", "--timeout", "0.2"])
                theirs += sbench_rows(["-e", "5", *command, "--dry-runs", "1", "--no-verify"])
            what = f"{stencil} {problem.removeprefix('--domain ').replace('--', '')}"
            yield Result(what, "GB/s", rate_of(ours), "sbench", rate_of(theirs))
