"""Each stage is an array expression, with whatever temporaries NumPy makes for it."""

import numpy as np

from .grid import Array, Constants, Grid, Kernel, diffuse


def stencil_kernel(constants: Constants) -> Kernel:
    grid = Grid(constants)
    interior = grid.interior()
    before = [grid.interior(axis, -1) for axis in grid.axes]
    after = [grid.interior(axis, 1) for axis in grid.axes]

    def copy(output: Array, field: Array) -> None:
        output[interior] = field[interior]

    def copy_1d(output: Array, field: Array) -> None:
        output[...] = field

    def onesided_average(output: Array, field: Array) -> None:
        output[interior] = (field[interior] + field[after[0]]) / 2

    def symmetric_average(output: Array, field: Array) -> None:
        output[interior] = (field[before[0]] + field[after[0]]) / 2

    def laplacian(output: Array, field: Array) -> None:
        result = output[interior]
        np.multiply(field[interior], 2 * len(grid.axes), out=result)
        for neighbour in before + after:
            result -= field[neighbour]

    def on_the_fly(output: Array, field: Array, coefficient: Array) -> None:
        wide = field[grid.interior(rim=(2, 2, 0))]
        output[interior] = diffuse(np.where, wide, coefficient[interior], tuple(grid.dimensions))

    kernels: list[Kernel] = [
        copy,
        copy_1d,
        onesided_average,
        symmetric_average,
        laplacian,
        on_the_fly,
    ]
    return {kernel.__name__: kernel for kernel in kernels}[constants["FUNCTION"]]
