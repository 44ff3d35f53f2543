"""Where the points of a field lie in its array, whose last dimension is the contiguous one."""

from collections.abc import Callable
from typing import Any

Array = Any
Constants = dict[str, Any]
Index = tuple[slice, ...]
Kernel = Callable[..., Any]
Step = tuple[int, ...]


class Grid:
    def __init__(self, constants: Constants) -> None:
        self.size: list[int] = constants["SIZE"]
        self.halo: list[int] = constants["HALO"]
        # The array's dimension for each of i, j and k.
        self.dimensions: list[int] = constants["LAYOUT"]
        # Those along which a basic stencil has neighbours.
        self.axes = [axis for axis in range(3) if constants.get("AXES", 0) >> axis & 1]

    def arranged(self, items: list[Any]) -> tuple[Any, ...]:
        """From the order i, j, k to the array's."""
        return tuple(items[self.dimensions.index(dimension)] for dimension in range(3))

    def interior(self, axis: int = 0, distance: int = 0, rim: Step = (0, 0, 0)) -> Index:
        """Moved along an axis, and widened by a rim."""
        starts = [halo + (distance if n == axis else 0) for n, halo in enumerate(self.halo)]
        ends = [start + size for start, size in zip(starts, self.size, strict=True)]
        return self.arranged([slice(starts[n] - rim[n], ends[n] + rim[n]) for n in range(3)])


def diffuse(where: Kernel, wide: Array, coefficient: Array, dimensions: Step) -> Array:
    """`wide` has a rim of two points along i and j, which are those dimensions of it."""

    def cut(array: Array, i: slice, j: slice) -> Array:
        index = [slice(None)] * array.ndim
        index[dimensions[0]], index[dimensions[1]] = i, j
        return array[tuple(index)]

    def flux(here: Index, there: Index) -> Array:
        raw = cut(laplacian, *there) - cut(laplacian, *here)
        return where(raw * (cut(near, *there) - cut(near, *here)) > 0, 0, raw)

    whole, inner, front, back = slice(None), slice(1, -1), slice(None, -1), slice(1, None)
    low, high = slice(None, -2), slice(2, None)
    near = cut(wide, inner, inner)
    laplacian = 4 * near - cut(wide, low, inner) - cut(wide, high, inner)
    laplacian = laplacian - cut(wide, inner, low) - cut(wide, inner, high)
    along_i, along_j = flux((front, inner), (back, inner)), flux((inner, front), (inner, back))
    gain = cut(along_i, back, whole) - cut(along_i, front, whole)
    gain = gain + cut(along_j, whole, back) - cut(along_j, whole, front)
    return cut(near, inner, inner) - coefficient * gain
