"""Sums and depths in a forest that is given by each item's parent."""

import numpy as np

from airthrift.arrays import Floats, Indices, Integers
from airthrift.compiled import kernel


@kernel
def accumulate(next_hop: Indices, values: Floats, inward: bool) -> Floats:
    """Sum ``values`` in place along the routes: towards the sinks, or away from them."""
    for step in range(len(next_hop)):
        hop = len(next_hop) - 1 - step if inward else step
        if next_hop[hop] >= 0 and inward:
            values[next_hop[hop]] += values[hop]
        elif next_hop[hop] >= 0:
            values[hop] += values[next_hop[hop]]
    return values


def hop_sinks(next_hop: Indices, rx: Indices) -> Integers:
    """The sink at the end of each hop's route."""
    return accumulate(next_hop, np.where(next_hop < 0, rx, 0.0), False).astype(np.int64)


def roots_and_depths(parent: Integers) -> tuple[Integers, Integers]:
    """Each node's root in a forest, and how far below it the node is (pointer doubling)."""
    depth = (parent >= 0).astype(np.int64)
    ancestor = np.where(parent < 0, np.arange(len(parent)), parent)
    for _ in range(len(parent).bit_length()):
        depth, ancestor = depth + depth[ancestor], ancestor[ancestor]
    return ancestor, depth
