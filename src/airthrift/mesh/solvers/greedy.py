"""Heaviest vertex first, computed centrally or in the rounds that radios would need.

Both give the same set in time linear in the graph. Among equal weights the lower index wins.
"""

from typing import NamedTuple

import numpy as np

from airthrift.compiled import Bools, Floats, Indices, Integers, inline, kernel


class GreedyWorkspace(NamedTuple):
    """A graph and the scratch arrays of ``greedy`` and ``local_greedy``."""

    indptr: Integers
    indices: Indices
    undecided: Bools
    pending: Indices
    progress: Integers


def greedy_workspace(indptr: Integers, indices: Indices) -> GreedyWorkspace:
    """Prepare a graph for ``greedy`` and ``local_greedy``."""
    size = len(indptr) - 1
    return GreedyWorkspace(
        indptr,
        indices,
        np.empty(size, np.bool_),
        np.empty(size, np.int32),
        np.empty(size, np.int64),
    )


@inline
def _beats(weights: Floats, one: int, other: int) -> bool:
    return bool(weights[one] > weights[other] or (weights[one] == weights[other] and one < other))


@kernel
def greedy(space: GreedyWorkspace, weights: Floats, selected: Bools) -> None:
    """Select the heaviest vertex that still fits, again and again.

    No sort is needed: a walk to ever heavier undecided neighbours ends at a vertex that wins.
    """
    indptr, indices, undecided, path, next_edge = space
    for vertex in range(len(weights)):
        selected[vertex] = False
        undecided[vertex] = weights[vertex] > 0
        next_edge[vertex] = indptr[vertex]
    for start in range(len(weights)):
        path[0], length = start, 1
        while length:
            vertex = path[length - 1]
            if not undecided[vertex]:
                length -= 1
                continue
            for edge in range(next_edge[vertex], indptr[vertex + 1]):
                other = indices[edge]
                if undecided[other] and _beats(weights, other, vertex):
                    next_edge[vertex], path[length] = edge + 1, other
                    length += 1
                    break
            else:
                selected[vertex], undecided[vertex] = True, False
                for edge in range(indptr[vertex], indptr[vertex + 1]):
                    undecided[indices[edge]] = False


@kernel
def local_greedy(space: GreedyWorkspace, weights: Floats, selected: Bools) -> int:
    """Run the distributed greedy algorithm, and return how many rounds it took.

    In a round, each vertex that beats all its undecided neighbours joins, and they withdraw.
    """
    indptr, indices, undecided, winners, rivals = space
    found = 0
    for vertex in range(len(weights)):
        selected[vertex] = False
        undecided[vertex] = weights[vertex] > 0
        if undecided[vertex]:
            rivals[vertex] = 0
            for edge in range(indptr[vertex], indptr[vertex + 1]):
                rivals[vertex] += _beats(weights, indices[edge], vertex)
            if rivals[vertex] == 0:
                winners[found] = vertex
                found += 1
    rounds = done = 0
    while done < found:
        rounds += 1
        first, done = done, found
        for winner in winners[first:done]:
            selected[winner], undecided[winner] = True, False
            for loser in indices[indptr[winner] : indptr[winner + 1]]:
                if undecided[loser]:
                    found = _withdraw(space, weights, loser, found)
    return rounds


@inline
def _withdraw(space: GreedyWorkspace, weights: Floats, loser: int, found: int) -> int:
    """Append to the winners each vertex whose last rival was ``loser``."""
    indptr, indices, undecided, winners, rivals = space
    undecided[loser] = False
    for edge in range(indptr[loser], indptr[loser + 1]):
        other = indices[edge]
        if undecided[other] and _beats(weights, loser, other):
            rivals[other] -= 1
            if rivals[other] == 0:
                winners[found] = other
                found += 1
    return found
