"""How many cells each hop needs, when they may be placed, and when a packet counts as across.

The packets on a hop share its spare cells. They are fed to it at a steady pace, and each counts as
across once the chance that independent losses still hold it back is small enough. Each hop gets a
part of the allowed failure, such that the parts along any route sum to no more than the whole.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.compiled import inline, kernel
from airthrift.errors import InputError
from airthrift.mesh.routing import Routes

MAX_CELLS = 10_000_000
HEADROOM = 2.0

_BEST_EFFORT_ATTEMPTS = 8
"""Cells a packet on a hop that cannot meet the target: 802.15.4's highest retry limit."""

_MOST_FOR_DROPS = 0.9
"""The part of the allowed failure that may go to packets which exhaust the retry limit."""


@dataclass(frozen=True, eq=False)
class Demand:
    """Each array has one entry a hop, except ``releases``."""

    own: Integers
    packets: Integers
    cells: Integers
    pace: Floats
    """Cells from one fed packet to the next; see :func:`packets_needed`."""
    releases: Bools
    """For each cell, hop after hop: whether one more packet counts as across when it ends."""
    delivery: Floats
    """The planned chance that a packet which starts on the hop reaches a sink in its frame."""
    headroom: float

    @cached_property
    def first_cell(self) -> Integers:
        """Where each hop's cells start in ``releases``, and where the last hop's end."""
        return np.append(0, np.cumsum(self.cells))


def cell_demand(
    routes: Routes,
    traffic: Floats,
    delivery: float | None,
    attempts: int,
    own: Integers | None = None,
    headroom: float = HEADROOM,
) -> Demand:
    """Cells for ``delivery`` from every node, or with ``None`` one cell a packet and hop.

    ``own`` replaces the packets that ``traffic`` starts on each hop. A hop is fed more slowly
    than it drains, by ``headroom`` standard deviations of its losses: more costs cells, and
    shortens the wait on each hop.
    """
    own = routes.own_packets(traffic) if own is None else own
    packets = routes.carried(own).astype(np.int64)
    require_size(int(packets.sum()))
    if delivery is None:
        ones = np.ones(len(own))
        return Demand(own, packets, packets, ones, np.ones(packets.sum(), np.bool_), ones, headroom)
    quality = routes.hops.quality
    dropped = routes.sum_to_sink((1.0 - quality) ** attempts)
    is_attainable = dropped < _MOST_FOR_DROPS * (1.0 - delivery)
    margin = headroom * np.sqrt((1.0 - quality) / packets.clip(min=1))
    pace = ((1.0 + margin) / quality.clip(min=1e-9)).clip(max=_BEST_EFFORT_ATTEMPTS)
    cells, due, missed = _size_hops(
        routes.next_hop,
        quality,
        own,
        packets,
        pace,
        np.where(is_attainable, dropped, -1.0),
        1.0 - delivery,
    )
    require_size(int(cells.sum()))
    releases = np.zeros(cells.sum(), np.bool_)
    releases[np.repeat(np.cumsum(cells) - cells, packets) + due - 1] = True
    return Demand(
        own, packets, cells, pace, releases, (1.0 - dropped - missed).clip(min=0.0), headroom
    )


@inline
def packets_needed(cell: int, own: int, packets: int, pace: float) -> int:
    """The packets that must be at the sender before the hop's cell of this number, from 0."""
    return min(packets, max(own, int(cell / pace) + 1))


def require_size(cells: int) -> None:
    """Refuse a frame past the limit, before any memory is spent on it."""
    if cells > MAX_CELLS:
        raise InputError(
            f"the frame would need {cells:,} cells, over the limit of {MAX_CELLS:,}; "
            "add sinks or lower the traffic"
        )


@kernel
def _size_hops(
    next_hop: Indices,
    quality: Floats,
    own: Integers,
    packets: Integers,
    pace: Floats,
    dropped: Floats,
    allowed: float,
) -> tuple[Integers, Integers, Floats]:
    """Cells a hop, the cell by which each packet is due, and the chance of a miss on each route.

    ``dropped`` is negative on hops from which the target cannot be met.
    """
    count = len(next_hop)
    # A hop's claim on the allowed failure is what a tighter part would cost it in cells.
    claim, upstream_claim, reserved = np.zeros(count), np.zeros(count), dropped.copy()
    for hop in range(count - 1, -1, -1):
        if dropped[hop] >= 0:
            claim[hop] = math.sqrt(packets[hop] * (1.0 - quality[hop])) / quality[hop] + 1e-9
            after = next_hop[hop]
            if after >= 0:
                upstream_claim[after] = max(upstream_claim[after], claim[hop] + upstream_claim[hop])
                reserved[after] = max(reserved[after], reserved[hop])

    cells, missed = np.zeros(count, np.int64), np.zeros(count)
    due = np.empty(packets.sum(), np.int64)
    start = 0
    for hop in range(count):
        downstream = missed[next_hop[hop]] if next_hop[hop] >= 0 else 0.0
        part, most_a_packet = allowed / 4, _BEST_EFFORT_ATTEMPTS
        if dropped[hop] >= 0:
            left = allowed - reserved[hop] - downstream
            part = 0.999 * left * claim[hop] / (claim[hop] + upstream_claim[hop])
            most_a_packet = MAX_CELLS
        stop = start + packets[hop]
        missed[hop] = downstream + _fill_due(
            quality[hop], own[hop], pace[hop], part, most_a_packet, due[start:stop]
        )
        cells[hop] = due[stop - 1] if stop > start else 0
        start = stop
    return cells, due, missed


@kernel
def _fill_due(
    quality: float, own: int, pace: float, part: float, most_a_packet: int, due: Integers
) -> float:
    """The fewest cells for each next packet; returns the highest chance that one is late."""
    chance = np.zeros(len(due) + 1)  # of each number of packets being across
    chance[0], fewest, cells, worst = 1.0, 0, 0, 0.0
    for packet in range(len(due)):
        late = 1.0
        while late > part and cells < most_a_packet * (packet + 1):
            fed = packets_needed(cells, own, len(due), pace)
            for across in range(min(fed - 1, cells), fewest - 1, -1):
                moved = quality * chance[across]
                chance[across + 1] += moved
                chance[across] -= moved
            cells += 1
            while chance[fewest] < 1e-18:
                fewest += 1
            late = chance[fewest : packet + 1].sum()
        due[packet], worst = cells, max(worst, late)
    return worst
