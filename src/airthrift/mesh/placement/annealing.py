"""Simulated annealing of a choice of exits.

Every packet goes to its nearest *exit*: a sink, or a node with a second radio. A choice is judged
by the length of the ways, which is the k-median problem, and by how unevenly they load the exits.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from airthrift.arrays import Floats, Indices, Integers
from airthrift.compiled import bare_kernel

_SHARE_OF_SHORT_MOVES = 0.7
_START_TEMPERATURE = 0.06


class Ways(NamedTuple):
    """How far each sender is from each candidate, and from the exit that it has now."""

    distance: NDArray[np.float32]  # shape (candidates, senders)
    nearby: Indices  # for each candidate, the closest other ones
    packets: Floats
    old_distance: NDArray[np.float32]
    old_exit: Indices
    old_exits: int


class Nearest(NamedTuple):
    """Each sender's nearest exit (row 0) and the next (row 1). New exits are numbered first."""

    distance: NDArray[np.float32]
    exit: Indices


@bare_kernel
def anneal(
    ways: Ways,
    choice: Integers,
    best: Integers,
    draws: Floats,
    evenness: float,
    nearest: Nearest,
    load: Floats,
) -> None:
    """Make a move for each row of four uniform ``draws``; the best choice ends up in ``best``."""
    find_nearest(ways, choice, nearest)
    cost = least = swap_cost(ways, nearest, load, 0, choice[0], evenness)
    for move in range(len(draws)):
        which, new = int(draws[move, 0] * len(choice)), int(draws[move, 1] * len(ways.nearby))
        if draws[move, 2] < _SHARE_OF_SHORT_MOVES:
            new = ways.nearby[choice[which], int(draws[move, 1] * ways.nearby.shape[1])]
        is_taken = False
        for other in choice:
            is_taken |= other == new
        if is_taken:
            continue
        temperature = _START_TEMPERATURE * (1.0 - move / len(draws)) ** 2 / len(load)
        moved = swap_cost(ways, nearest, load, which, new, evenness)
        if moved < cost - temperature * math.log(1.0 - draws[move, 3]):
            choice[which], cost = new, moved
            find_nearest(ways, choice, nearest)
            if cost < least:
                least = cost
                for place in range(len(choice)):
                    best[place] = choice[place]


@bare_kernel
def find_nearest(ways: Ways, choice: Integers, nearest: Nearest) -> None:
    """Fill ``nearest`` for a choice."""
    distance, exits = nearest.distance, nearest.exit
    for sender in range(len(ways.packets)):
        distance[0, sender] = distance[1, sender] = ways.old_distance[sender]
        exits[0, sender] = exits[1, sender] = len(choice) + ways.old_exit[sender]
    for which in range(len(choice)):
        for sender in range(len(ways.packets)):
            length = ways.distance[choice[which], sender]
            if length < distance[0, sender]:
                distance[1, sender], exits[1, sender] = distance[0, sender], exits[0, sender]
                distance[0, sender], exits[0, sender] = length, which
            elif length < distance[1, sender]:
                distance[1, sender], exits[1, sender] = length, which


@bare_kernel
def swap_cost(
    ways: Ways, nearest: Nearest, load: Floats, which: int, new: int, evenness: float
) -> float:
    """The logarithm of way length times peak load, if the exit ``which`` moved to ``new``."""
    for number in range(len(load)):
        load[number] = 0.0
    total = 1.0
    for sender in range(len(ways.packets)):
        row = 1 if nearest.exit[0, sender] == which else 0
        length, way_out = nearest.distance[row, sender], nearest.exit[row, sender]
        if ways.distance[new, sender] < length:
            length, way_out = ways.distance[new, sender], which
        total += ways.packets[sender] * max(length, 0.0)
        load[way_out] += ways.packets[sender]
    # The fourth-power norm follows the peak, and still rewards relieving the second busiest exit.
    peak = 1.0
    for packets in load:
        peak += packets**4
    return math.log(total) + evenness * math.log(peak) / 4
