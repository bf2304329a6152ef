"""Local search for one slot: shrink the graph, then anneal what is left."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from airthrift.arrays import Bools, Floats
from airthrift.compiled import inline, part, thin_kernel
from airthrift.mesh.solvers import reduction
from airthrift.mesh.solvers.annealing import Annealer, anneal, annealer_for
from airthrift.mesh.solvers.core import FOUND, Core, clear, core_for, expand, extract
from airthrift.mesh.solvers.graph import graph_of
from airthrift.mesh.solvers.reduction import Reducer, reducer_for
from airthrift.mesh.solvers.words import UNLIMITED, ZERO


class SearchWorkspace(NamedTuple):
    """What ``search`` keeps from slot to slot."""

    reducer: Reducer
    core: Core
    annealer: Annealer
    previous: Bools
    """The last slot's set. It is still independent, and good where weights have changed little."""


def search_workspace(indptr: ArrayLike, indices: ArrayLike, seed: int = 0) -> SearchWorkspace:
    """Prepare a graph for ``search``."""
    graph = graph_of(indptr, indices)
    reducer, core = reducer_for(graph), core_for(graph)
    reduction.sign(reducer, 0, len(core.weights))
    annealer = annealer_for(core.graph, core.weights, seed)
    return SearchWorkspace(reducer, core, annealer, np.zeros(len(core.weights), np.bool_))


@thin_kernel
def search(space: SearchWorkspace, weights: Floats, selected: Bools, steps: int) -> None:
    """Select a heavy set, spending about ``steps`` on the part that does not reduce."""
    size = begin_slot(space, weights)
    if size:
        anneal(space.annealer, size, steps)
    end_slot(space, selected)


@inline
def begin_slot(space: SearchWorkspace, weights: Floats) -> int:
    """Shrink the graph to its core, and return the size of that."""
    reduction.load(space.reducer, weights, ZERO, len(weights))
    reduction.reduce(space.reducer, UNLIMITED)
    clear(space.core, ZERO, len(weights))
    extract(space.core, space.reducer, UNLIMITED)
    for vertex in range(space.core.counts[FOUND]):
        space.annealer.best[vertex] = space.previous[space.core.original[vertex]]
    return int(space.core.counts[FOUND])


@part
def end_slot(space: SearchWorkspace, selected: Bools) -> None:
    """Turn the best set of the core into the slot's."""
    expand(space.core, space.reducer, space.annealer.best, selected)
    for vertex in range(len(selected)):
        space.previous[vertex] = selected[vertex]
