"""Triple loops, parallel over k and with i innermost whatever the layout."""

from functools import cache

import numba

from .grid import Array, Constants, Grid, Kernel


@cache
def loops(x: int, y: int, z: int) -> Kernel:
    """With no axis a copy, else the Laplacian. Only the axes are compiled in."""
    weight = 2 * (x + y + z) or 1

    def run(output: Array, field: Array, first: Array, size: Array) -> None:
        centre = output.dtype.type(weight)
        for level in numba.prange(size[2]):
            k = first[2] + level
            for j in range(first[1], first[1] + size[1]):
                # Indices from zero need no check for being negative, so the loop is vectorised.
                start, end = first[0], first[0] + size[0]
                result, row = output[k, j, start:end], field[k, j, start - x : end + x]
                south, north = field[k, j - y, start:end], field[k, j + y, start:end]
                below, above = field[k - z, j, start:end], field[k + z, j, start:end]
                for i in range(size[0]):
                    value = centre * row[i + x]
                    if x:
                        value -= row[i] + row[i + 2]
                    if y:
                        value -= south[i] + north[i]
                    if z:
                        value -= below[i] + above[i]
                    result[i] = value

    compiled: Kernel = numba.njit(run, parallel=True)
    return compiled


def stencil_kernel(constants: Constants) -> Kernel:
    grid = Grid(constants)
    run = loops(*(int(axis in grid.axes) for axis in range(3)))
    order, first, size = grid.dimensions[::-1], tuple(grid.halo), tuple(grid.size)
    return lambda output, field: run(output.transpose(order), field.transpose(order), first, size)
