"""The structured stencils' mutants and right rewrites."""

from .planting import (
    ONE_THREAD,
    RIGHT,
    Device,
    Edit,
    Planted,
    after,
    before,
    if_back_to_back,
    if_back_to_back_on_gpu,
)

DOMAIN = "--domain 37 9 6"


class Source:
    """The places in one device's kernels where code is planted."""

    def __init__(self, device: Device) -> None:
        self.on_cpu = device is Device.CPU
        self.backend = "openmp" if self.on_cpu else "cuda-hip"
        self.loop_file = "stencils/cpu/loops.cpp" if self.on_cpu else "stencils/gpu/loop_3d.cu"
        folder = "stencils/cpu/advection/" if self.on_cpu else "stencils/gpu/advection/"
        self.advection_file = folder + ("k_innermost.cpp" if self.on_cpu else "classic.cu")
        self.storage = "static" if self.on_cpu else "__device__"

    def basic(self, stencil: str, more: str = "") -> str:
        return f"stencils {self.backend} basic {stencil} --loop 3D {DOMAIN} {more}"

    def diffusion(self, more: str = "") -> str:
        return f"stencils {self.backend} horizontal-diffusion on-the-fly {DOMAIN} {more}"

    def advection(self, more: str = "") -> str:
        strategy = "k-innermost" if self.on_cpu else "classic"
        return f"stencils {self.backend} vertical-advection {strategy} {DOMAIN} {more}"

    def each_point(self, code: str, state: str = "") -> list[Edit]:
        """Replaces the loops. The code sees `launch`, the point's number n and its `fields`, and
        the right `value`."""
        first, step = (
            ("omp_get_thread_num()", "omp_get_num_threads()")
            if self.on_cpu
            else (
                (
                    "((blockIdx.z * gridDim.y + blockIdx.y) * "
                    "gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x"
                ),
                "gridDim.x * gridDim.y * gridDim.z * blockDim.x",
            )
        )
        loop = f"""
            const u32 launch = launch_number();
            const Grid all(arguments);
            const i64 nx = all.size(0), ny = all.size(1);
            for (i64 n = {first}; n < nx * ny * all.size(2); n += {step}) {{
              const Fields fields(arguments, all.offset(n % nx, n / nx % ny, n / nx / ny));
              const Real value =
                  evaluate_in_memory(all, fields, 0, [](const Real* at) {{ return *at; }});
              Real& output = *fields.output;
              {code}
            }}
            return;"""
        declarations = f"{self.storage} {state}" if state else ""
        return [
            before(self.loop_file, "STENCIL_KERNEL {", declarations),
            after(self.loop_file, "STENCIL_KERNEL {", loop),
        ]

    def returning_back_to_back(self, first: int) -> Edit:
        if not self.on_cpu:
            code = if_back_to_back_on_gpu("return;", first)
            return after(self.loop_file, "STENCIL_KERNEL {", code)
        # The entry point is in a macro, so the code must stay on its line.
        entry = "KERNEL void stencil_kernel(const StencilArguments* arguments) {"
        code = if_back_to_back("return;", first).replace("\n", " ")
        return Edit("stencils/cpu/vectors.hpp", entry, entry + code)

    def each_column(self, condition: str, afterwards: str = "") -> list[Edit]:
        """Solves the columns that meet the condition. Both codes see `launch`, `column`, and a
        number that is `kept` for it."""
        keeping = (
            "Real& kept = all_kept[reinterpret_cast<u64>(column.result(0)) / sizeof(Real) % 4096];"
        )
        if self.on_cpu:
            old = "solve_alone(arguments, first.moved(i * access.stride), grid.size(2), access);"
            column, solve = "const Column column = first.moved(i * access.stride);", old
        else:
            old = (
                "solve_in_turn(arguments, [](const Column& "
                "column) { return Rows<1>{column, nullptr}; });"
            )
            column = (
                "const Place<> place(arguments); if (!place.is_inside()) return; "
                "const Column column = place.column(0);"
            )
            solve = old
        file, start = self.advection_file, "STENCIL_KERNEL {"
        include = 'advection/columns.hpp"'
        return [
            after(file, include, f"{self.storage} Real all_kept[4096];"),
            after(file, start, "const u32 launch = launch_number();"),
            Edit(file, old, f"{column} {keeping} if ({condition}) {{ {solve} }} {afterwards}"),
        ]


def planted(device: Device) -> list[Planted]:
    source = Source(device)
    basic, diffusion, advection = source.basic, source.diffusion, source.advection
    each, columns = source.each_point, source.each_column
    if_unused = "*column.result(0) != kept"
    remember = "kept = *column.result(0);"
    first_value = "if (launch == 1) kept[n] = value; output = kept[n];"
    first_coefficient = """
        if (launch == 1) kept[n] = *fields.coefficient;
        output = evaluate(around(all, fields.input, [](const Real* at) { return *at; }),
                          [&] { return kept[n]; });"""
    back_to_back = [
        Planted(
            "batch",
            what,
            diffusion(ONE_THREAD if source.on_cpu else ""),
            [source.returning_back_to_back(first)],
        )
        for what, first in (
            ("diffusion skips work back to back", 2),
            ("only the first two launches of a batch work", 3),
        )
    ]
    return ([] if device is Device.EMULATOR else back_to_back) + [
        Planted(
            "occasional",
            "diffusion skips every second launch",
            diffusion(),
            each("if (launch % 2) output = value;"),
        ),
        Planted(
            "occasional",
            "diffusion skips every second launch, warm",
            diffusion("--cache warm"),
            each("if (launch % 2) output = value;"),
        ),
        Planted(
            "occasional",
            "copy skips a point in every tenth launch",
            basic("copy", "--cache [cold,warm]"),
            each("if (launch % 10 || n != 500) output = value;"),
            "(19, 4, 1)",
        ),
        Planted(
            "occasional",
            "one wrong point in every seventh launch",
            basic("laplacian", "--data-sets [1,3]"),
            each("output = value + (launch % 7 == 0 && n == 99 ? 1e-9 : 0);"),
            "1 wrong point, the first at (25, 2, 0)",
        ),
        Planted(
            "occasional", "advection skips every third launch", advection(), columns("launch % 3")
        ),
        Planted(
            "batch",
            "advection does nothing back to back",
            advection("--dtype [float32,float64]"),
            columns(if_unused, remember),
            "(batch 1)",
        ),
        Planted(
            "kept result",
            "diffusion keeps its first output",
            diffusion(),
            each(first_value, "Real kept[2048];"),
        ),
        Planted(
            "kept result",
            "diffusion keeps its first coefficients",
            diffusion(),
            each(first_coefficient, "Real kept[2048];"),
        ),
        Planted(
            "kept result",
            "advection keeps its first lowest level",
            advection("--no-batch"),
            columns("true", "if (launch == 1) kept = *column.result(0); *column.result(0) = kept;"),
        ),
        Planted(
            "kept result",
            "copy keeps the address of its first data set",
            basic("copy", "--data-sets 2"),
            each("if (launch == 1) kept[n] = &output; *kept[n] = value;", "Real* kept[2048];"),
            "in data set",
        ),
        Planted(
            "looks done",
            "diffusion skips points that hold a plausible value",
            diffusion("--cache [cold,warm]"),
            each("if (!(output > -20 && output < 20)) output = value;"),
        ),
        Planted(
            "looks done",
            "copy skips points that are nearly right",
            basic("copy"),
            each("if (!(output > value - 0.1 && output < value + 0.1)) output = value;"),
        ),
        Planted(
            "looks done",
            "copy skips points whose input it has seen",
            basic("copy"),
            each(
                (
                    "if (launch == 1 || kept[n] != value || output "
                    "!= output) output = value; kept[n] = value;"
                ),
                "Real kept[2048];",
            ),
        ),
        Planted(
            "guard zone",
            "copy runs one past each row",
            basic("copy"),
            each("output = value; if (n % nx == nx - 1) fields.output[1] = fields.input[1];"),
            "in the halo",
        ),
        Planted(
            "stray write",
            "the halo is written in one late launch",
            basic("laplacian"),
            each("output = value; if (launch == 8 && n == 0) fields.output[-1] = 0;"),
            "(-1, 0, 0)",
        ),
        Planted(
            "stray write",
            "an input changes in one late launch",
            basic("copy"),
            each(
                "output = value; if (launch == 8 && n == "
                "0) const_cast<Real*>(fields.input)[-2] = 0;"
            ),
            "of input",
        ),
        Planted(
            "narrow values",
            "copy drops the sign",
            basic("copy"),
            each("output = value < 0 ? -value : value;"),
        ),
        Planted(
            RIGHT,
            "a plain loop",
            diffusion("--cache [cold,warm] --data-sets [1,3] --dtype float32"),
            each("output = value;"),
        ),
        Planted(
            RIGHT,
            "a store only where the value differs",
            basic("copy", "--cache [cold,warm]"),
            each("if (!(output == value)) output = value;"),
        ),
        Planted(
            RIGHT,
            "the last digit differs from launch to launch",
            basic("laplacian", "--cache [cold,warm]"),
            each("output = value * (1 + (launch % 3) * 0x1p-52);"),
        ),
        Planted(
            RIGHT,
            "advection that keeps a value and does not use it",
            advection("--cache [cold,warm] --data-sets [1,3] --dtype float32"),
            columns("true", remember),
        ),
    ]
