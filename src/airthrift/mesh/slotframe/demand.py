"""How many cells each hop needs, and after which of them a packet counts as across.

The packets on a hop share its spare cells. With independent losses, the j-th packet is across
after c cells unless Binomial(c, quality) < j. Each hop gets a part of the allowed failure
probability, such that the parts along any route sum to no more than the whole.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from airthrift.compiled import Bools, Floats, Indices, Integers, kernel
from airthrift.errors import InputError
from airthrift.mesh.routing import Routes

MAX_CELLS = 10_000_000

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
    releases: Bools
    """For each cell, hop after hop: whether one more packet counts as across when it ends."""
    delivery: Floats
    """The planned chance that a packet which starts on the hop reaches a sink in its frame."""

    @cached_property
    def first_cell(self) -> Integers:
        """Where each hop's cells start in ``releases``, and where the last hop's end."""
        return np.append(0, np.cumsum(self.cells))


def cell_demand(routes: Routes, traffic: Floats, delivery: float | None, attempts: int) -> Demand:
    """Cells for ``delivery`` from every node, or with ``None`` one cell a packet and hop."""
    own = routes.own_packets(traffic)
    packets = routes.carried(own).astype(np.int64)
    require_size(packets.sum())
    if delivery is None:
        return Demand(own, packets, packets, np.ones(packets.sum(), np.bool_), np.ones(len(own)))
    quality = routes.hops.quality
    dropped = routes.sum_to_sink((1.0 - quality) ** attempts)
    is_attainable = dropped < _MOST_FOR_DROPS * (1.0 - delivery)
    cells, due, missed = _size_hops(
        routes.next_hop, quality, packets, np.where(is_attainable, dropped, -1.0), 1.0 - delivery
    )
    require_size(cells.sum())
    releases = np.zeros(cells.sum(), np.bool_)
    releases[np.repeat(np.cumsum(cells) - cells, packets) + due - 1] = True
    return Demand(own, packets, cells, releases, (1.0 - dropped - missed).clip(min=0.0))


def require_size(cells: int) -> None:
    """Refuse a frame past the limit, before any memory is spent on it."""
    if cells > MAX_CELLS:
        raise InputError(
            f"the frame would need {cells:,} cells, over the limit of {MAX_CELLS:,}; "
            "add sinks or lower the traffic"
        )


@kernel
def _size_hops(
    next_hop: Indices, quality: Floats, packets: Integers, dropped: Floats, allowed: float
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
        missed[hop] = downstream + _fill_due(quality[hop], part, most_a_packet, due[start:stop])
        cells[hop] = due[stop - 1] if stop > start else 0
        start = stop
    return cells, due, missed


@kernel
def _fill_due(quality: float, part: float, most_a_packet: int, due: Integers) -> float:
    """The fewest cells for each next packet; returns the highest chance that one is late."""
    quality = min(max(quality, 1e-9), 1.0 - 1e-15)
    loss = 1.0 - quality
    # ``late`` is P(fewer than j successes in ``cells``), ``edge`` is P(exactly j - 1).
    cells, late, edge, worst = 1, loss, loss, 0.0
    for j in range(1, len(due) + 1):
        while late > part and cells < most_a_packet * j:
            late -= quality * edge
            cells += 1
            edge *= loss * cells / (cells - j + 1)
        due[j - 1], worst = cells, max(worst, late)
        following = edge * (cells - j + 1) / j * quality / loss
        late += loss * following
        edge = loss * following + quality * edge
        cells += 1
    return worst
