"""Heaviest vertex first, computed centrally or in the rounds that radios would need.

Both give the same set in time linear in the graph. Among equal weights the lower index wins.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from airthrift.arrays import Bools, Floats, Integers
from airthrift.compiled import bare_kernel, part
from airthrift.mesh.solvers.graph import Graph, Unsigned, graph_of, neighbours, unsigned
from airthrift.mesh.solvers.words import UNLIMITED

START, LENGTH = range(2)
RANKED, FOUND, DONE, ROUND_END, ROUNDS = range(5)


class GreedyWorkspace(NamedTuple):
    """A graph and the scratch arrays of ``greedy`` and ``local_greedy``."""

    graph: Graph
    undecided: Bools
    pending: Unsigned
    progress: Unsigned
    counts: Integers


def greedy_workspace(indptr: ArrayLike, indices: ArrayLike) -> GreedyWorkspace:
    """Prepare a graph for ``greedy`` and ``local_greedy``."""
    graph = graph_of(indptr, indices)
    size = len(graph.indptr) - 1
    return GreedyWorkspace(
        graph, np.empty(size, np.bool_), unsigned(size + 1), unsigned(size), np.zeros(5, np.int64)
    )


@bare_kernel
def greedy(space: GreedyWorkspace, weights: Floats, selected: Bools) -> None:
    """Select the heaviest vertex that still fits, again and again."""
    begin(space, weights, selected)
    walk(space, weights, selected, UNLIMITED)


@bare_kernel
def local_greedy(space: GreedyWorkspace, weights: Floats, selected: Bools) -> int:
    """Run the distributed greedy algorithm, and return how many rounds it took.

    In a round, each vertex that beats all its undecided neighbours joins, and they withdraw.
    """
    begin(space, weights, selected)
    play_rounds(space, weights, selected, UNLIMITED)
    return int(space.counts[ROUNDS])


@bare_kernel
def begin(space: GreedyWorkspace, weights: Floats, selected: Bools) -> None:
    """Get ready for ``walk`` or ``play_rounds``."""
    for vertex in range(len(weights)):
        selected[vertex] = False
        space.undecided[vertex] = weights[vertex] > 0
        space.progress[vertex] = 0
    space.counts[:] = 0


@bare_kernel
def walk(space: GreedyWorkspace, weights: Floats, selected: Bools, steps: int) -> int:
    """Go on with ``greedy``, and return the steps left: positive once it is done.

    No sort is needed: a path to ever heavier undecided neighbours ends at a vertex that wins.
    """
    graph, undecided, path, scanned, counts = space
    start, length = counts[START], counts[LENGTH]
    while (length or start < len(weights)) and steps > 0:
        if length == 0:
            path[0], length, start = start, 1, start + 1
        vertex = path[length - 1]
        if not undecided[vertex]:
            length -= 1
            continue
        around = neighbours(graph, vertex)
        steps -= 20 if scanned[vertex] else 20 + len(around)
        for place in range(scanned[vertex], len(around)):
            if undecided[around[place]] & _beats(weights, around[place], vertex):
                scanned[vertex], path[length] = place + 1, around[place]
                length += 1
                break
        else:
            selected[vertex], undecided[vertex] = True, False
            for other in around:
                undecided[other] = False
    counts[START], counts[LENGTH] = start, length
    return steps


@bare_kernel
def play_rounds(space: GreedyWorkspace, weights: Floats, selected: Bools, steps: int) -> int:
    """Go on with ``local_greedy``, and return the steps left: positive once it is done."""
    graph, undecided, winners, rivals, counts = space
    while counts[RANKED] < len(weights) and steps > 0:
        vertex, count = counts[RANKED], 0
        if undecided[vertex]:
            for other in neighbours(graph, vertex):
                count += _beats(weights, other, vertex)
            steps -= 10 + len(neighbours(graph, vertex))
            rivals[vertex], winners[counts[FOUND]] = count, vertex
            counts[FOUND] += count == 0
        counts[RANKED] += 1
    while counts[DONE] < counts[FOUND] and steps > 0:
        if counts[DONE] == counts[ROUND_END]:
            counts[ROUND_END] = counts[FOUND]
            counts[ROUNDS] += 1
        winner = winners[counts[DONE]]
        counts[DONE] += 1
        selected[winner], undecided[winner] = True, False
        for loser in neighbours(graph, winner):
            if undecided[loser]:
                steps -= _withdraw(space, weights, loser)
    return steps


@part
def _withdraw(space: GreedyWorkspace, weights: Floats, loser: int) -> int:
    """Append to the winners each vertex whose last rival was ``loser``. Return the steps."""
    graph, undecided, winners, rivals, counts = space
    undecided[loser], found = False, counts[FOUND]
    for other in neighbours(graph, loser):
        was_beaten = undecided[other] & _beats(weights, loser, other)
        rivals[other] -= was_beaten
        winners[found] = other
        found += was_beaten & (rivals[other] == 0)
    counts[FOUND] = found
    return 20 + 2 * len(neighbours(graph, loser))


@part
def _beats(weights: Floats, one: int, other: int) -> bool:
    wins_tie = (weights[one] == weights[other]) & (one < other)
    return bool((weights[one] > weights[other]) | wins_tie)
