"""Growing cliques, and the cheapest upper bound: a set holds one vertex of each clique at most."""

from typing import NamedTuple

import numpy as np

from airthrift.arrays import Floats, Integers
from airthrift.compiled import bare_kernel, part
from airthrift.mesh.solvers.graph import Graph, Unsigned, neighbours, unsigned

MEMBERS, CANDIDATES, NEXT_SEED = range(3)


class Grower(NamedTuple):
    """A clique, and the vertices that could join it."""

    graph: Graph
    members: Unsigned
    candidates: Unsigned
    seen_from: Unsigned
    """A neighbour of each vertex, or else its own number."""
    counts: Integers


def grower_for(graph: Graph) -> Grower:
    """Allocate a grower. Its ``seen_from`` must be reset whenever the graph changes."""
    size = len(graph.indptr) - 1
    seen_from = np.arange(size, dtype=np.uint32)
    return Grower(graph, unsigned(size), unsigned(size), seen_from, np.zeros(3, np.int64))


@part
def plant(grower: Grower, seed: int, weights: Floats) -> None:
    """Start a clique at one vertex, with its neighbours of positive weight as candidates."""
    count = 0
    for other in neighbours(grower.graph, seed):
        grower.candidates[count] = other
        count += weights[other] > 0
    grower.members[0] = seed
    grower.counts[MEMBERS], grower.counts[CANDIDATES] = 1, count


@part
def grow(grower: Grower, scores: Floats, floor: float) -> int:
    """Add the candidate of highest score while that is above the floor. Return the steps."""
    candidates, count, steps = grower.candidates, grower.counts[CANDIDATES], 20
    while count:
        place, top = -1, floor
        for position in range(count):
            if scores[candidates[position]] > top:
                place, top = position, scores[candidates[position]]
        if place < 0:
            break
        vertex = grower.members[grower.counts[MEMBERS]] = candidates[place]
        grower.counts[MEMBERS] += 1
        candidates[place] = candidates[count - 1]
        others, count = candidates[: count - 1], 0
        if len(others):
            for other in neighbours(grower.graph, vertex):
                grower.seen_from[other] = vertex
            steps += 20 + 2 * len(others) + len(neighbours(grower.graph, vertex))
        for other in others:
            candidates[count] = other
            count += grower.seen_from[other] == vertex
    grower.counts[CANDIDATES] = count
    return steps


@bare_kernel
def partition(grower: Grower, leaders: Floats, free: Floats, steps: int) -> int:
    """Split the vertices into cliques, and return the steps left: positive once all are used.

    Both arrays start as the weights, none negative. ``leaders`` keeps only the heaviest vertex of
    each clique, so its sum is an upper bound at all times.
    """
    while grower.counts[NEXT_SEED] < len(free) and steps > 0:
        seed = grower.counts[NEXT_SEED]
        grower.counts[NEXT_SEED] += 1
        if free[seed] > 0:
            plant(grower, seed, free)
            steps -= 2 * grow(grower, free, 0.0)
            leader, heaviest = seed, 0.0
            for vertex in grower.members[: grower.counts[MEMBERS]]:
                if free[vertex] > heaviest:
                    leader, heaviest = vertex, free[vertex]
                free[vertex] = leaders[vertex] = 0.0
            leaders[leader] = heaviest
    return steps
