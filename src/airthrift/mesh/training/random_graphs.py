"""Random weighted conflict graphs, to train on and to test with."""

from collections.abc import Callable

import numpy as np

from airthrift.arrays import Bools, Floats, Integers

Family = Callable[[int, float, np.random.Generator], Bools]
"""Takes a number of vertices and a mean degree; of its result, the upper triangle counts."""


def erdos_renyi(size: int, degree: float, random: np.random.Generator) -> Bools:
    """Every pair conflicts with the same chance."""
    return random.random((size, size)) < degree / size


def barabasi_albert(size: int, degree: float, random: np.random.Generator) -> Bools:
    """Each new vertex joins ``degree / 2`` older ones, chosen in proportion to their degree."""
    joins = min(max(1, round(degree / 2)), size - 1)
    edges, degrees = np.zeros((size, size), np.bool_), np.ones(size)
    waits = random.exponential(size=(size, size))
    for vertex in range(joins, size):
        chosen = (waits[vertex, :vertex] / degrees[:vertex]).argpartition(joins - 1)[:joins]
        edges[chosen, vertex] = True
        degrees[chosen] += vertex > joins
        degrees[vertex] = joins
    return edges


def geometric(size: int, degree: float, random: np.random.Generator) -> Bools:
    """Points in a square conflict with those nearby, as radio links do."""
    points = random.random(size) + 1j * random.random(size)
    near: Bools = np.abs(points[:, None] - points) ** 2 < degree / (np.pi * size)
    return near


def draw_edges(
    family: Family, size: int, degree: float, random: np.random.Generator
) -> tuple[Integers, Integers]:
    """The two ends of each edge of one graph."""
    first, second = np.nonzero(np.triu(family(size, degree, random), 1))
    return first, second


def draw_weights(size: int, random: np.random.Generator) -> Floats:
    """Mostly uniform weights; sometimes heavy-tailed, or small whole numbers as queues are."""
    kind = random.random()
    if kind < 0.8:
        return 1 - random.random(size)
    if kind < 0.9:
        return random.lognormal(0, 1, size)
    return random.geometric(random.uniform(0.2, 0.8), size).astype(np.float64)
