"""The Thomas solver. Its arrays have k first, and are single columns or whole planes of them."""

from functools import partial

import jax
import jax.numpy as jnp

from .grid import Array, Constants, Grid, Kernel

RATE = 0.15


def eliminate(below: Array, a: Array, c: Array, stages: Array, known: Array) -> Array:
    """A level's two coefficients, from those of the level below."""
    under, stage, over = stages
    right = known - a * (under - stage) - c * (over - stage)
    inverse = 1 / (RATE - a - c - a * below[0])
    return c * inverse, (right - a * below[1]) * inverse


def solve_in_loops(loop: Kernel, w: Array, stage: Array, known: Array) -> Array:
    top = len(w) - 1

    def climb(k: Array, kept: Array) -> Array:
        down, up = jnp.maximum(k - 1, 0), jnp.minimum(k + 1, top)
        a, c = jnp.where(k > 0, -w[k], 0), jnp.where(k < top, w[up], 0)
        stages = stage[down], stage[k], stage[up]
        upper, right = eliminate(kept[2], a, c, stages, known[k])
        return kept[0].at[k].set(upper), kept[1].at[k].set(right), (upper, right)

    def descend(step: Array, state: Array) -> Array:
        k = top - step
        x = rights[k] - uppers[k] * state[1]
        return state[0].at[k].set(x), x

    whole, level = jnp.zeros_like(w), jnp.zeros_like(w[0])
    uppers, rights, _ = loop(0, top + 1, climb, (whole, whole, (level, level)))
    return loop(0, top + 1, descend, (whole, level))[0]


def solve_in_scans(unroll: int, w: Array, stage: Array, known: Array) -> Array:
    top = len(w) - 1

    def climb(state: Array, level: Array) -> Array:
        below, a, under, here = state
        k, w_over, over, own = level
        c = jnp.where(k < top, w_over, 0)
        kept = eliminate(below, a, c, (under, here, over), own)
        return (kept, -c, here, over), kept

    def descend(above: Array, kept: Array) -> Array:
        x = kept[1] - kept[0] * above
        return x, x

    zero = jnp.zeros_like(w[0])
    levels = jnp.arange(top + 1), jnp.roll(w, -1), jnp.roll(stage, -1), known
    _, kept = jax.lax.scan(climb, ((zero, zero), zero, zero, stage[0]), levels, unroll=unroll)
    return jax.lax.scan(descend, zero, kept, reverse=True, unroll=unroll)[1]


def traced_loop(first: int, end: int, body: Kernel, state: Array) -> Array:
    for index in range(first, end):
        state = body(index, state)
    return state


def stencil_kernel(constants: Constants) -> Kernel:
    grid = Grid(constants)
    interior, k, components = grid.interior(), grid.dimensions[2], constants["COMPONENTS"]
    loop: Kernel = traced_loop if constants.get("LOOP") == "python" else jax.lax.fori_loop
    solve: Kernel = partial(solve_in_loops, loop)
    if constants["FUNCTION"] == "column_scan":
        solve = partial(solve_in_scans, constants["UNROLL"])
    if constants["FUNCTION"] != "plane_loop":
        solve = jax.vmap(jax.vmap(solve, 1, 1), 1, 1)

    def advect(*fields: Array) -> list[Array]:
        """Each component's result, then wcon, then each component's three inputs."""
        wcon, results = fields[components], []
        for n, result in enumerate(fields[:components]):
            first = components + 1 + 3 * n
            stage, position, tendency = (field[interior] for field in fields[first : first + 3])
            w = (wcon[interior] + wcon[grid.interior(n, 1 if n < 2 else 0)]) / 8
            known = RATE * position + tendency + result[interior]
            x = solve(*(jnp.moveaxis(array, k, 0) for array in (w, stage, known)))
            results.append(result.at[interior].set(RATE * (jnp.moveaxis(x, 0, k) - position)))
        return results

    return advect
