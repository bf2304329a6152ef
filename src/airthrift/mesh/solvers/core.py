"""The core of a graph: its components that neither the rules nor the small solver settle.

They are copied in breadth-first order, so each is a range of vertices and neighbours are close
in memory.
"""

from typing import NamedTuple

import numpy as np

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.compiled import bare_kernel, part
from airthrift.mesh.solvers.graph import Graph, Unsigned, neighbours, unsigned
from airthrift.mesh.solvers.reduction import Reducer, lift, secure, set_weight
from airthrift.mesh.solvers.small import GAVE_UP, MAX_SMALL, SmallSolver, small_solver, solve_small
from airthrift.mesh.solvers.words import prefetch

SEED, END, COPIED, FOUND, COMPONENTS = range(5)

CACHED_VERTICES = 100_000
"""About the largest graph that stays in a processor's cache in any order."""
_SMALL_STEPS = 50_000
"""Past this, the relaxation is the quicker way even for a small component."""


class Core(NamedTuple):
    """Room for a whole graph, of which the first ``counts[FOUND]`` vertices are in use."""

    graph: Graph
    weights: Floats
    original: Unsigned
    """The number of each vertex in the reduced graph."""
    renumbered: Indices
    starts: Integers
    """Where each component begins."""
    small: SmallSolver
    counts: Integers


def core_for(graph: Graph) -> Core:
    """Allocate room for the core of a graph."""
    size = len(graph.indptr) - 1
    return Core(
        Graph(unsigned(size + 1), unsigned(len(graph.indices) + 1)),
        weights=np.empty(size),
        original=unsigned(size + 1),
        renumbered=np.empty(size, np.int32),
        starts=np.empty(size + 1, np.int64),
        small=small_solver(),
        counts=np.zeros(5, np.int64),
    )


def in_use(core: Core) -> tuple[Graph, Floats]:
    """The core's graph and weights, without the spare room."""
    indptr = core.graph.indptr[: core.counts[FOUND] + 1]
    return Graph(indptr, core.graph.indices[: indptr[-1]]), core.weights[: len(indptr) - 1]


@bare_kernel
def clear(core: Core, first: int, last: int) -> None:
    """Get ready to extract the core of a range of vertices."""
    core.renumbered[first:last] = -1
    core.counts[:] = 0
    core.counts[SEED], core.counts[END] = first, last
    core.graph.indptr[0] = core.starts[0] = 0


@bare_kernel
def extract(core: Core, reducer: Reducer, steps: int) -> int:
    """Copy or settle the live components, and return the steps left: positive once all are done."""
    counts = core.counts
    while steps > 0:
        if counts[COPIED] < counts[FOUND]:
            _fetch_ahead(core, reducer)
            steps -= _copy_vertex(core, reducer)
            if counts[COPIED] == counts[FOUND]:
                steps -= _close_component(core, reducer)
            continue
        seed = counts[SEED]
        while seed < counts[END] and (reducer.weights[seed] <= 0 or core.renumbered[seed] >= 0):
            seed += 1
        counts[SEED] = seed
        if seed == counts[END]:
            break
        core.renumbered[seed], core.original[counts[FOUND]] = counts[FOUND], seed
        counts[FOUND] += 1
    return steps


@part
def _fetch_ahead(core: Core, reducer: Reducer) -> None:
    """Start the three dependent reads of coming vertices, each a cache miss in a large graph."""
    graph, coming = reducer.graph, core.original[core.counts[COPIED] : core.counts[FOUND]]
    if len(coming) > 8 and len(reducer.weights) > CACHED_VERTICES:
        prefetch(graph.indptr, coming[8])
        prefetch(graph.indices, graph.indptr[coming[5]])
        for other in neighbours(graph, coming[2]):
            prefetch(reducer.weights, other)
            prefetch(core.renumbered, other)


@part
def _copy_vertex(core: Core, reducer: Reducer) -> int:
    vertex, found = core.counts[COPIED], core.counts[FOUND]
    around = neighbours(reducer.graph, core.original[vertex])
    start = end = np.int64(core.graph.indptr[vertex])
    for other in around:
        core.graph.indices[end] = other
        end += reducer.weights[other] > 0
    for edge in range(start, end):
        other = core.graph.indices[edge]
        is_new = core.renumbered[other] < 0
        number = found if is_new else core.renumbered[other]
        core.graph.indices[edge] = core.renumbered[other] = number
        core.original[found] = other
        found += is_new
    core.graph.indptr[vertex + 1] = end
    core.weights[vertex] = reducer.weights[core.original[vertex]]
    core.counts[COPIED], core.counts[FOUND] = vertex + 1, found
    return 20 + 2 * len(around)


@part
def _close_component(core: Core, reducer: Reducer) -> int:
    """Settle the component just copied if it is small and easy, or else keep it."""
    counts = core.counts
    first, last = core.starts[counts[COMPONENTS]], counts[FOUND]
    best, steps = GAVE_UP, 0
    if last - first <= MAX_SMALL:
        for vertex in range(first, last):
            adjacent = 0
            for other in neighbours(core.graph, vertex):
                adjacent |= 1 << (other - first)
            core.small.adjacent[vertex - first] = adjacent
            core.small.weights[vertex - first] = core.weights[vertex]
        best, steps = solve_small(core.small, last - first, _SMALL_STEPS)
    if best == GAVE_UP:
        counts[COMPONENTS] += 1
        core.starts[counts[COMPONENTS]] = last
        return steps
    for vertex in range(first, last):
        if best >> (vertex - first) & 1:
            secure(reducer, core.original[vertex])
        else:
            set_weight(reducer, core.original[vertex], 0.0)
    counts[COPIED] = counts[FOUND] = first
    return steps


@bare_kernel
def expand(core: Core, reducer: Reducer, in_core: Bools, selected: Bools) -> None:
    """Turn an independent set of the core into one of the whole graph."""
    selected[:] = False
    for vertex in range(core.counts[FOUND]):
        selected[core.original[vertex]] = in_core[vertex]
    lift(reducer, selected)
