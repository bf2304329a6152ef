"""Branch and bound for a component so small that a set of its vertices is one machine word."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from airthrift.arrays import Floats, Integers
from airthrift.compiled import bare_kernel, part
from airthrift.mesh.solvers.words import ZERO

MAX_SMALL = 63
GAVE_UP = -1


class SmallSolver(NamedTuple):
    """A small graph, and a search stack with one row for each vertex chosen so far."""

    adjacent: Integers
    weights: Floats
    uncovered: Floats
    branches: Integers
    bounds: Floats
    """Bounds the weight with a branch's vertex, once the later branches are ruled out."""
    untried: Integers
    candidates: Integers
    chosen: Integers
    gained: Floats


def small_solver() -> SmallSolver:
    """Allocate a solver."""
    rows = MAX_SMALL + 1
    return SmallSolver(
        adjacent=np.empty(rows, np.int64),
        weights=np.empty(rows),
        uncovered=np.empty(rows),
        branches=np.empty((rows, rows), np.int64),
        bounds=np.empty((rows, rows)),
        untried=np.empty(rows, np.int64),
        candidates=np.empty(rows, np.int64),
        chosen=np.empty(rows, np.int64),
        gained=np.empty(rows),
    )


@bare_kernel
def solve_small(solver: SmallSolver, size: int, max_steps: int) -> tuple[int, int]:
    """Return the heaviest independent set as bits, or ``GAVE_UP``, and the steps spent."""
    best, best_weight, depth = 0, 0.0, ZERO
    solver.candidates[0], solver.chosen[0], solver.gained[0] = ~(-1 << size), 0, 0.0
    steps = _order_branches(solver, depth)
    while depth >= 0:
        branch = solver.untried[depth] - 1
        if branch < 0 or solver.bounds[depth, branch] <= best_weight:
            depth -= 1
            continue
        if steps > max_steps:
            return GAVE_UP, steps
        vertex = solver.branches[depth, branch]
        solver.untried[depth] = branch
        solver.candidates[depth] &= ~(1 << vertex)
        depth += 1
        solver.candidates[depth] = solver.candidates[depth - 1] & ~solver.adjacent[vertex]
        solver.chosen[depth] = solver.chosen[depth - 1] | 1 << vertex
        solver.gained[depth] = solver.gained[depth - 1] + solver.weights[vertex]
        if solver.gained[depth] > best_weight:
            best, best_weight = solver.chosen[depth], solver.gained[depth]
        steps += _order_branches(solver, depth)
    return best, steps


@part
def _order_branches(solver: SmallSolver, depth: int) -> int:
    """Cover the candidates' weights with cliques, and list each as its weight is covered."""
    left = bits = solver.candidates[depth]
    while bits:
        solver.uncovered[trailing_zeros(bits)] = solver.weights[trailing_zeros(bits)]
        bits &= bits - 1
    bound, count, steps = solver.gained[depth], 0, 10
    while left:
        clique, common, price = 0, left, np.inf
        while common:
            vertex = trailing_zeros(common)
            clique |= 1 << vertex
            common &= solver.adjacent[vertex]
            price = min(price, solver.uncovered[vertex])
        bound += price
        while clique:
            vertex = trailing_zeros(clique)
            clique &= clique - 1
            solver.uncovered[vertex] -= price
            is_covered = solver.uncovered[vertex] <= 0
            solver.branches[depth, count], solver.bounds[depth, count] = vertex, bound
            count += is_covered
            left &= ~(is_covered << vertex)
            steps += 4
    solver.untried[depth] = count
    return steps
