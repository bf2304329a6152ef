"""The move of the local search: an ejection chain, in the manner of Lin and Kernighan.

A vertex is added and its selected neighbours are dropped; the best vertex that this frees is added
in turn, and so on. The chain is only worked out, and its best beginning is made if it is wanted.
Single swaps cannot do this job: one vertex easily ejects two, but two never come back for one.
"""

from typing import NamedTuple

import numpy as np

from airthrift.arrays import Bools, Floats, Integers
from airthrift.compiled import part
from airthrift.mesh.solvers.graph import Graph, Unsigned, neighbours, unsigned

CHAIN, ADDED, DROPPED, FREED = range(4)
_MAX_LENGTH = 16


class Walker(NamedTuple):
    """An independent set that chains change."""

    graph: Graph
    weights: Floats
    selected: Bools
    gains: Floats
    """What adding a vertex alone would gain; minus infinity if it is selected or has no weight."""
    relief: Floats
    """What the chain has dropped next to a vertex."""
    barred_in: Integers
    """The last chain that added this vertex or a neighbour."""
    added: Unsigned
    dropped: Unsigned
    freed: Unsigned
    counts: Integers


def walker_for(graph: Graph, weights: Floats) -> Walker:
    """Allocate a walker."""
    size = len(weights)
    return Walker(
        graph,
        weights,
        selected=np.empty(size, np.bool_),
        gains=np.empty(size),
        relief=np.zeros(size),
        barred_in=np.zeros(size, np.int64),
        added=unsigned(_MAX_LENGTH),
        dropped=unsigned(size + 1),
        freed=unsigned(size + 1),
        counts=np.zeros(4, np.int64),
    )


@part
def try_chain(walker: Walker, vertex: int, max_deficit: float, min_gain: float) -> int:
    """Make the best chain from a vertex if it gains more than ``min_gain``. Return the steps.

    The chain is not followed where it would lose more than ``max_deficit`` on the way.
    """
    counts = walker.counts
    counts[CHAIN] += 1
    counts[ADDED] = counts[DROPPED] = counts[FREED] = 0
    gain, best_gain, best_added, best_dropped, steps = 0.0, -np.inf, 0, 0, 0
    while vertex >= 0:
        gain += walker.gains[vertex] + walker.relief[vertex]
        dropped_before = counts[DROPPED]
        steps += _add(walker, vertex)
        # A lone swap that loses leads nowhere: the next sweep would only take it back.
        if gain > best_gain and (counts[ADDED] > 1 or gain > 0):
            best_gain, best_added, best_dropped = gain, counts[ADDED], counts[DROPPED]
        if counts[ADDED] == _MAX_LENGTH or max_deficit == 0:
            break
        for dropped in walker.dropped[dropped_before : counts[DROPPED]]:
            steps += _free_neighbours(walker, dropped)
        vertex = _best_freed(walker, 0.0 if best_gain > 0 else -max_deficit - gain)
        steps += counts[FREED]
    for freed in walker.freed[: counts[FREED]]:
        walker.relief[freed] = 0.0
    if best_gain > min_gain:
        for dropped in walker.dropped[:best_dropped]:
            steps += _flip(walker, dropped)
        for added in walker.added[:best_added]:
            steps += _flip(walker, added)
    return steps


@part
def _add(walker: Walker, vertex: int) -> int:
    chain, count = walker.counts[CHAIN], walker.counts[DROPPED]
    around = neighbours(walker.graph, vertex)
    for other in around:
        walker.dropped[count] = other
        count += walker.selected[other] & (walker.barred_in[other] != chain)
        walker.barred_in[other] = chain
    walker.barred_in[vertex], walker.added[walker.counts[ADDED]] = chain, vertex
    walker.counts[ADDED] += 1
    walker.counts[DROPPED] = count
    return 20 + len(around)


@part
def _free_neighbours(walker: Walker, dropped: int) -> int:
    chain, count = walker.counts[CHAIN], walker.counts[FREED]
    around, weight = neighbours(walker.graph, dropped), walker.weights[dropped]
    for other in around:
        is_allowed = walker.barred_in[other] != chain
        walker.freed[count] = other
        count += is_allowed & (walker.relief[other] == 0)
        walker.relief[other] += weight * is_allowed
    walker.counts[FREED] = count
    return 20 + len(around)


@part
def _best_freed(walker: Walker, floor: float) -> int:
    """The freed vertex that gains most, or -1 if none gains more than the floor."""
    best, chain = -1, walker.counts[CHAIN]
    for vertex in walker.freed[: walker.counts[FREED]]:
        is_allowed = walker.barred_in[vertex] != chain
        gain = walker.gains[vertex] + walker.relief[vertex] if is_allowed else -np.inf
        if gain > floor:
            best, floor = vertex, gain
    return best


@part
def _flip(walker: Walker, vertex: int) -> int:
    """Drop a selected vertex, or add one that has no selected neighbour."""
    around, weight = neighbours(walker.graph, vertex), walker.weights[vertex]
    was_selected = walker.selected[vertex]
    walker.selected[vertex] = not was_selected
    walker.gains[vertex] = weight if was_selected else -np.inf
    change = weight if was_selected else -weight
    for other in around:
        walker.gains[other] += change
    return 20 + len(around)
