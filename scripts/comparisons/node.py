"""transfer, memory, compute and the counters, beside likwid-bench, nvbandwidth, PyTorch and ncu."""

import csv
import io
import re
import shutil
import statistics
import sys
import time
from collections.abc import Iterator

from .common import Result, Row, output, rows

TURNS = 7
# Prints the median TFLOP/s of single products. The type and the size are its arguments.
PYTORCH_GEMM = """
import statistics, sys, torch
kind, n = sys.argv[1], int(sys.argv[2])
torch.backends.cuda.matmul.allow_tf32 = kind == "tf32"
# Widened floats would have mostly zero bits, which take less power to multiply.
drawn = torch.float64 if kind == "float64" else torch.float32
a, b = (torch.randn(n, n, device="cuda", dtype=drawn) for _ in "ab")
if kind == "float8":
    a, b, one = a.to(torch.float8_e4m3fn), b.to(torch.float8_e4m3fn).t(), a.new_ones(())
    product = lambda: torch._scaled_mm(a, b, one, one, out_dtype=torch.bfloat16)
elif kind == "int8":
    a, b = (30 * a).to(torch.int8), (30 * b).to(torch.int8).t()
    product = lambda: torch._int_mm(a, b)
else:
    a, b = (x.to(getattr(torch, kind, torch.float32)) for x in (a, b))
    product = lambda: a @ b
times = []
for _ in range(13):
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in "ab")
    start.record(); product(); stop.record(); stop.synchronize()
    times.append(start.elapsed_time(stop))
print(2 * n**3 / statistics.median(times[3:]) / 1e9)
"""


def timed_rows(command: list[str]) -> tuple[list[Row], float]:
    start = time.perf_counter()
    found = rows(command)
    return [row for row in found if row["status"] == "ok"], time.perf_counter() - start


def beside_likwid(command: list[str], rate: str, test: str, size: int, figure: str) -> Result:
    """Both are means, and taking turns spreads a busy neighbour's noise over both."""
    ours, theirs = [], []
    for _ in range(TURNS):
        (row,) = rows([*command, "--min-time", "0.3", "--timeout", "1"])
        ours.append(float(row[rate]) * float(row["time"]) / float(row["avg-time"]))
        width = int(
            row.get("vector-bytes") or int(row["vector-size"]) * int(row["dtype"][-2:]) // 8
        )
        variant = test.format({16: "sse", 32: "avx", 64: "avx512"}[width])
        work = f"N:{size * int(row['threads'])}B:{row['threads']}"
        report = output(["likwid-bench", "-t", variant, "-w", work])
        theirs.append(float(re.findall(rf"{figure}/s:\s+([\d.]+)", report)[0]) / 1e3)
    what = f"CPU {row['name']} {row.get('dtype', 'from L1')}, {row['threads']} threads"
    peer = f"likwid-bench {variant}"
    return Result(
        what, row[f"{rate}-unit"], statistics.median(ours), peer, statistics.median(theirs)
    )


def levels(gbench: str, backend: str) -> Iterator[Result]:
    for kind, figure, unit in (("latency", "cycles", "cycles"), ("bandwidth", "bandwidth", "GB/s")):
        for row in rows([gbench, "memory", backend, kind, "--size", "levels"]):
            what = f"{kind}, {row['cache-level']}, {int(row['size']) // 1024} KiB"
            yield Result(what, unit, float(row[figure]))
        yield Result(
            f"{kind}, the whole curve", "s", timed_rows([gbench, "memory", backend, kind])[1]
        )


def cpu_node(gbench: str) -> Iterator[Result]:
    yield from levels(gbench, "openmp")
    if not shutil.which("likwid-bench"):
        print("CPU compute and memory: likwid-bench is not on PATH")
        return
    own_bytes = 16384
    for dtype, test in (("float64", "peakflops_{}_fma"), ("float32", "peakflops_sp_{}_fma")):
        command = [gbench, "compute", "openmp", "vector", "--dtype", dtype]
        yield beside_likwid(command, "throughput", test, own_bytes, "MFlops")
    read = [gbench, "memory", "openmp", "bandwidth", "--size"]
    threads = int(rows([*read, "1MiB", "--list-points"])[0]["threads"])
    yield beside_likwid(
        [*read, str(own_bytes * threads)], "bandwidth", "load_{}", own_bytes, "MByte"
    )


def gpu_transfer(gbench: str) -> Iterator[Result]:
    for kind, suffix in (("copy-engine", "ce"), ("kernel", "sm")):
        found, seconds = timed_rows([gbench, "transfer", "cuda-hip", kind])
        for row in found:
            result = Result(
                f"{kind}, {row['name']}, {row['direction']}", "GB/s", float(row["bandwidth"])
            )
            ends = {"h2d": "host_to_device", "d2h": "device_to_host"}.get(row["direction"])
            if ends and shutil.which("nvbandwidth"):
                report = output(["nvbandwidth", "-t", f"{ends}_memcpy_{suffix}"])
                result.peer = "nvbandwidth"
                result.theirs = float(re.findall(r"SUM \w+ ([\d.]+)", report)[0])
            yield result
        yield Result(f"{kind}, the whole run", "s", seconds)


def gpu_memory(gbench: str) -> Iterator[Result]:
    yield from levels(gbench, "cuda-hip")


def gpu_compute(gbench: str) -> Iterator[Result]:
    for row in timed_rows([gbench, "compute", "cuda-hip", "all"])[0]:
        what = f"{row['name']} {row['dtype']}, {1e3 * float(row['time']):.2f} ms"
        result = Result(what, "T" + row["throughput-unit"][1:], float(row["throughput"]) / 1e3)
        if row["name"] == "gemm":
            result.peer = "PyTorch"
            result.theirs = float(
                output([sys.executable, "-c", PYTORCH_GEMM, row["dtype"], row["shape-0"]])
            )
        yield result


def gpu_counters(gbench: str) -> Iterator[Result]:
    metrics = {
        "dram-bytes": "dram__bytes.sum",
        "dram-utilization": "dram__throughput.avg.pct_of_peak_sustained_elapsed",
        "l1-hit-rate": "l1tex__t_sector_hit_rate.pct",
        "l2-hit-rate": "lts__t_sector_hit_rate.pct",
        "load-efficiency": "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct",
        "store-efficiency": "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct",
        "achieved-occupancy": "sm__warps_active.avg.pct_of_peak_sustained_active",
    }
    for kernel, words in (
        ("stream_triad", "stream cuda-hip native --kernels triad"),
        ("stencil_kernel", "stencils cuda-hip horizontal-diffusion tuned --domain 1024 1024 80"),
    ):
        command = [gbench, *words.split()]
        (plain,), (counted,) = rows(command), rows([*command, "--counters"])
        times = [1e6 * float(row["time"]) for row in (counted, plain)]
        yield Result(f"{kernel}, time", "µs", times[0], "without --counters", times[1])
        options = f"--csv --print-units base --clock-control none -k {kernel} --metrics".split()
        report = output(["ncu", *options, ",".join(metrics.values()), *command, "--profile"])
        table = "\n".join(line for line in report.splitlines() if line.startswith('"'))
        theirs = {
            row["Metric Name"]: float(row["Metric Value"].replace(",", ""))
            for row in csv.DictReader(io.StringIO(table))
        }
        for name, metric in metrics.items():
            unit, own, other = ("MB", 1e-6, 1e-6) if name == "dram-bytes" else ("%", 100, 1)
            ours = own * float(counted[name])
            yield Result(f"{kernel}, {name}", unit, ours, "Nsight Compute", other * theirs[metric])
