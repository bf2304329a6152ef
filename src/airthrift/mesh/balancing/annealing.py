"""Simulated annealing of each node's choice of parent.

The energy is the squared excess of each radio's cells over a level, plus a price for every cell.
A move takes a node with its whole subtree, and costs time in proportion to the routes' depth.
"""

import math
from typing import NamedTuple

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.compiled import bare_kernel, part


class Choices(NamedTuple):
    """The arcs that may be chosen, grouped by sender."""

    first_arc: Integers
    rx: Indices
    per_packet: Floats
    pooled: Floats
    """An arc that carries n packets needs about ``per_packet * n + pooled * sqrt(n)`` cells."""
    slots_per_cell: Floats
    """One over the capacity of a high-speed arc; negative on a low-speed one."""
    toll: Floats
    """What a cell on the arc costs, relative to others."""
    kept: Floats
    """Cells that the arc has already. The toll is paid for each cell more, and each fewer."""


class Forest(NamedTuple):
    """The present choice and its loads, by node."""

    parent_arc: Integers
    parent: Indices
    packets: Floats
    busy: Floats
    """The slots that the node's low-speed radio needs."""


@bare_kernel
def sweep(
    choices: Choices,
    forest: Forest,
    nodes: Indices,
    draws: Floats,
    price: float,
    level: float,
    temperature: float,
    on_route: Bools,
) -> None:
    """Offer each of ``nodes`` one other parent. ``on_route`` is scratch space, all false."""
    for step in range(len(nodes)):
        node = nodes[step]
        # One uniform draw gives both the arc (whole part) and the acceptance test (fraction).
        draw = draws[step] * (choices.first_arc[node + 1] - choices.first_arc[node])
        arc = choices.first_arc[node] + int(draw)
        if arc == forest.parent_arc[node]:
            continue
        meeting = _meeting_point(forest.parent, node, choices.rx[arc], on_route)
        if meeting == node:
            continue
        tolerated = -temperature * math.log(1.0 - (draw - int(draw)))
        for commit in range(2):
            if _move(choices, forest, node, arc, meeting, price, level, commit) > tolerated:
                break


@part
def _meeting_point(parent: Indices, node: int, new_parent: int, on_route: Bools) -> int:
    """Where the old and the new route join: -1 if they never do, ``node`` if they would loop."""
    other = node
    while other >= 0:
        on_route[other], other = True, parent[other]
    meeting = new_parent
    while meeting >= 0 and not on_route[meeting]:
        meeting = parent[meeting]
    other = node
    while other >= 0:
        on_route[other], other = False, parent[other]
    return meeting


@part
def _move(
    choices: Choices,
    forest: Forest,
    node: int,
    new_arc: int,
    meeting: int,
    price: float,
    level: float,
    commit: int,
) -> float:
    """The change in energy when ``node`` takes ``new_arc``; the move is made if ``commit``."""
    energy, at_node, at_meeting, moved = 0.0, 0.0, 0.0, forest.packets[node]
    for joining in range(2):
        arc = new_arc if joining else forest.parent_arc[node]
        before, change = (0.0, moved) if joining else (moved, -moved)
        sender, received = node, 0.0
        while True:
            old, sent = 0.0, 0.0
            if arc >= 0:
                old = _cells(choices, arc, before)
                sent = _cells(choices, arc, before + change) - old
                surplus = old - choices.kept[arc]
                energy += price * choices.toll[arc] * (abs(surplus + sent) - abs(surplus))
                scale = choices.slots_per_cell[arc]
                if scale >= 0:
                    energy, sent = energy + _excess(old * scale, sent * scale, level), 0.0
            if sender == node:
                at_node += sent
            else:
                energy += _load(forest.busy, sender, received + sent, level, commit)
                if commit:
                    forest.packets[sender] += change
            if arc < 0:
                break
            sender, received = choices.rx[arc], sent
            if sender == meeting:
                at_meeting += received
                break
            arc, before = forest.parent_arc[sender], forest.packets[sender]
    if meeting >= 0:
        energy += _load(forest.busy, meeting, at_meeting, level, commit)
    if commit:
        forest.parent_arc[node], forest.parent[node] = new_arc, choices.rx[new_arc]
    return energy + _load(forest.busy, node, at_node, level, commit)


@part
def _cells(choices: Choices, arc: int, packets: float) -> float:
    return float(choices.per_packet[arc] * packets + choices.pooled[arc] * math.sqrt(packets))


@part
def _load(busy: Floats, node: int, change: float, level: float, commit: int) -> float:
    energy = _excess(busy[node], change, level)
    if commit:
        busy[node] += change
    return energy


@part
def _excess(load: float, change: float, level: float) -> float:
    return max(load + change - level, 0.0) ** 2 - max(load - level, 0.0) ** 2
