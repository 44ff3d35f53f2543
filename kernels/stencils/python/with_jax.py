"""The basic stencils and diffusion as pure functions, whose fusion is left to XLA."""

import jax
import jax.numpy as jnp
import numpy as np

from .grid import Array, Constants, Grid, Kernel, diffuse


def stencil_kernel(constants: Constants) -> Kernel:
    grid = Grid(constants)
    interior = grid.interior()
    before = [grid.interior(axis, -1) for axis in grid.axes]
    after = [grid.interior(axis, 1) for axis in grid.axes]
    wide = grid.interior(rim=(2, 2, 0))
    dimensions = [grid.dimensions[axis] for axis in grid.axes]

    def second_differences(field: Array) -> Array:
        return 2 * len(grid.axes) * field[interior] - sum(field[index] for index in before + after)

    def empty(output: Array, field: Array) -> Array:
        return output

    def copy(output: Array, field: Array) -> Array:
        return output.at[interior].set(field[interior])

    def onesided_average(output: Array, field: Array) -> Array:
        return output.at[interior].set((field[interior] + field[after[0]]) / 2)

    def symmetric_average(output: Array, field: Array) -> Array:
        return output.at[interior].set((field[before[0]] + field[after[0]]) / 2)

    def laplacian_set(output: Array, field: Array) -> Array:
        return output.at[interior].set(second_differences(field))

    def laplacian_pad(output: Array, field: Array) -> Array:
        return jnp.pad(second_differences(field), grid.arranged([(h, h) for h in grid.halo]))

    def laplacian_roll(output: Array, field: Array) -> Array:
        shifted = (jnp.roll(field, step, dimension) for dimension in dimensions for step in (-1, 1))
        return 2 * len(dimensions) * field - sum(shifted)

    def laplacian_convolve(output: Array, field: Array) -> Array:
        window = np.zeros([3 if n in dimensions else 1 for n in range(3)], field.dtype)
        middle = [extent // 2 for extent in window.shape]
        for dimension in dimensions:
            line = tuple(slice(None) if n == dimension else middle[n] for n in range(3))
            window[line] += (-1, 2, -1)
        # By default a GPU would convolve float32 with 10 bits of mantissa.
        pair = field[None, None], window[None, None]
        return jax.lax.conv(*pair, (1, 1, 1), "SAME", precision="highest")[0, 0]

    def basic(output: Array, field: Array, coefficient: Array) -> Array:
        result = diffuse(jnp.where, field[wide], coefficient[interior], tuple(dimensions))
        return output.at[interior].set(result)

    def vmapped(output: Array, field: Array, coefficient: Array) -> Array:
        in_plane = (0, 1) if dimensions[0] < dimensions[1] else (1, 0)
        k = grid.dimensions[2]
        levels = jax.vmap(lambda plane, factor: diffuse(jnp.where, plane, factor, in_plane), k, k)
        return output.at[interior].set(levels(field[wide], coefficient[interior]))

    kernels: list[Kernel] = [empty, copy, onesided_average, symmetric_average, basic, vmapped]
    kernels += [laplacian_set, laplacian_pad, laplacian_roll, laplacian_convolve]
    kernel = {kernel.__name__: kernel for kernel in kernels}[constants["FUNCTION"]]
    return lambda *fields: [kernel(*fields)]
