"""The unstructured stencils' mutants and right rewrites. They run only on the CPU."""

from .planting import ONE_THREAD, RIGHT, Device, Edit, Planted, after, before, if_back_to_back

FILE = "unstructured/cpu.cpp"
FIELD = "unstructured/field.hpp"
ENTRY = "KERNEL void mesh_kernel(const MeshArguments* arguments) {"
EDGE_STAGE = "  sweep(mesh.on_edges[0], [&](i64 edge) {"
FIRST_FLUX = "flux_x[place] = mean * weight_x[place];"
STORE = "  *to = value;"


def command(stencil: str, more: str = "") -> str:
    return f"unstructured openmp basic {stencil} --domain 23 11 5 --no-streaming-stores {more}"


def at_start(code: str) -> Edit:
    """The code sees `mesh`, `input` and `output`, and runs on every thread."""
    return after(FILE, "const Field output(mesh.output[0]);", code)


def skipping_all(condition: str) -> Edit:
    return after(FILE, ENTRY, f"if ({condition}) return;")


def planted(device: Device) -> list[Planted]:
    if device is not Device.CPU:
        return []
    past_end = (
        "const i64 end = mesh.input.count * mesh.input.levels; "
        "output.first()[end] = input.first()[end];"
    )
    return [
        Planted(
            "batch",
            "nabla does nothing back to back",
            command("nabla", ONE_THREAD),
            [after(FILE, ENTRY, if_back_to_back("return;"))],
        ),
        Planted(
            "batch",
            "only the first two launches of a batch work",
            command("nabla", ONE_THREAD),
            [after(FILE, ENTRY, if_back_to_back("return;", first=3))],
        ),
        Planted(
            "narrow values",
            "copy drops the sign",
            command("copy"),
            [Edit(FIELD, STORE, "*to = value < 0 ? -value : value;")],
        ),
        Planted(
            "narrow values",
            "nabla drops the edges' signs",
            command("nabla"),
            [Edit(FILE, "return sign[edge] *", "return __builtin_fabs(sign[edge]) *")],
        ),
        Planted(
            "occasional",
            "edge-sum skips every tenth launch",
            command("edge-sum", "--cache [cold,warm]"),
            [skipping_all("launch_number() % 10 == 0")],
        ),
        Planted(
            "occasional",
            "nabla skips every second launch",
            command("nabla", "--data-sets [1,2]"),
            [skipping_all("launch_number() % 2 == 0")],
        ),
        Planted(
            "kept result",
            "nabla keeps its first edge values",
            command("nabla"),
            [before(FILE, EDGE_STAGE, "if (launch_number() == 1)")],
        ),
        Planted(
            "kept result",
            "nabla keeps edge values that are numbers",
            command("nabla", "--cache [cold,warm]"),
            [before(FILE, FIRST_FLUX, "if (flux_x[place] != flux_x[place])")],
        ),
        Planted(
            "kept result",
            "nabla keeps its first volumes",
            command("nabla"),
            [
                Edit(
                    FILE,
                    "const Real* volume = Field(mesh.volume).first();",
                    """static thread_local Real volume[1024];
                         if (launch_number() == 1)
                           __builtin_memcpy(volume, mesh.volume.first,
                                            mesh.volume.count * sizeof(Real));""",
                )
            ],
        ),
        Planted(
            "looks done",
            "copy skips elements that hold a plausible value",
            command("copy"),
            [before(FIELD, STORE, "if (!(*to > 0.4 && *to < 1.6))")],
        ),
        Planted(
            "looks done",
            "copy skips all if the first element is right",
            command("copy"),
            [
                skipping_all(
                    "*static_cast<Real*>(arguments->output[0].first) "
                    "== *static_cast<Real*>(arguments->input.first)"
                )
            ],
        ),
        Planted(
            "guard zone",
            "copy runs one past the end",
            command("copy", "--dtype [float32,float64]"),
            [at_start(past_end)],
            "outside the elements",
        ),
        Planted(
            "guard zone",
            "copy starts one before the beginning",
            command("copy"),
            [at_start("output.first()[-1] = input.first()[-1];")],
            "offset -1",
        ),
        Planted(
            "guard zone",
            "copy fills the last block's padding",
            command("copy", "--nproma 8"),
            [at_start("*output.column(mesh.input.count) = *input.column(mesh.input.count);")],
            "outside the elements",
        ),
        Planted(
            "stray write",
            "a table's guard zone is written",
            command("edge-sum"),
            [at_start("static_cast<Neighbour*>(mesh.vertex_edges.first)[-1] = 5;")],
            "the vertices' table",
        ),
        Planted(
            RIGHT,
            "a store only where the value differs",
            command("nabla", "--cache [cold,warm] --data-sets [1,2]"),
            [before(FIELD, STORE, "if (!(*to == value))")],
        ),
        Planted(
            RIGHT,
            "the terms are added in another order",
            command("edge-sum", "--dtype float32 --nproma [1,8] --layout 2 0 1"),
            [
                Edit(
                    FILE,
                    "(term(0) + term(1) + term(2)) + (term(3) + term(4) + term(5))",
                    "term(5) + term(4) + term(3) + term(2) + term(1) + term(0)",
                )
            ],
        ),
    ]
