"""A plan as each mote sees it: its cells, its parent and its time source.

Only the low-speed radio runs TSCH. Packets leave it at an *exit*: a sink, or a node that passes
them to its second radio.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from airthrift.arrays import Integers
from airthrift.errors import InputError
from airthrift.mesh.export.addresses import assign_addresses
from airthrift.mesh.routing.forests import roots_and_depths
from airthrift.mesh.slotframe import Plan
from airthrift.mesh.slotframe.figures import hop_packets
from airthrift.mesh.slotframe.plan import BEACON_BUFFERS

MAX_MOTES = 65_000
MAX_SLOTS = 65_535
"""802.15.4 gives a slotframe's size 16 bits."""

_CROSSING_COST = 1000.0
"""Time crosses between trees without a cell of its own, so it does so as seldom as it can."""
_LONGEST_SAFE_FRAME_S = 25.0  # clocks 40 ppm apart use up the usual 1.1 ms guard time in 27 s


class Cell(NamedTuple):
    """One end of a data cell."""

    slot: int
    channel: int
    sends: bool
    peer: int


@dataclass(frozen=True)
class Mote:
    """One node. Other motes are named by their place in ``Fleet.motes``, and -1 is none."""

    id: str
    address: bytes
    parent: int
    exit: int
    """Where its packets leave the low-speed network."""
    time_source: int
    packets: int
    """Packets a frame that enter the low-speed network here."""
    buffers: int
    """Packet buffers that it needs, even if it gets everything before it sends anything."""
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Fleet:
    """The motes of a plan: sinks first, then the rest in the plan's order, but none cut off."""

    plan: Plan
    motes: tuple[Mote, ...]
    nodes: Integers
    """The plan's number of each mote."""
    clock_depth: int
    """The longest chain of time sources."""
    address_notices: tuple[str, ...]

    @classmethod
    def of(cls, plan: Plan, addresses: Mapping[str, bytes] | None) -> "Fleet":
        """Sort a plan's cells by mote."""
        nodes = served_nodes(plan)
        if len(nodes) > MAX_MOTES or plan.length > MAX_SLOTS:
            raise InputError(
                f"{len(nodes):,} nodes and {plan.length:,} slots are past the limits of "
                f"{MAX_MOTES:,} and {MAX_SLOTS:,} for firmware; --to csv has none"
            )
        place = np.full(len(plan.ids) + 1, -1)
        place[nodes] = np.arange(len(nodes))
        parent = _parents(plan)
        root, _ = roots_and_depths(parent)
        time_source = _time_sources(plan, parent, root, nodes)
        clock_depth = int(roots_and_depths(time_source)[1].max())
        assigned, notices = assign_addresses(plan.names(nodes), addresses)
        links = (place[each[nodes]].tolist() for each in (parent, root, time_source))
        loads = (each[nodes].tolist() for each in _loads(plan))
        columns = (plan.names(nodes), assigned, *links, *loads, _cells(plan, place, len(nodes)))
        motes = tuple(Mote(*row) for row in zip(*columns, strict=True))
        return cls(plan, motes, nodes, clock_depth, notices)

    @property
    def most_cells(self) -> int:
        """The cells of the busiest mote, the shared one included."""
        return 1 + max(len(mote.cells) for mote in self.motes)

    @property
    def most_buffers(self) -> int:
        """The packet buffers of the mote that needs the most."""
        return max(mote.buffers for mote in self.motes)

    @property
    def notices(self) -> tuple[str, ...]:
        """What someone who flashes real motes has to know."""
        notices = list(self.address_notices)
        if (clocks := sum(mote.time_source < 0 for mote in self.motes)) > 1:
            notices.append(
                f"{clocks} parts have no two-way radio link between them, so each has its own "
                "coordinator and clock; they must not disturb each other"
            )
        if self.plan.frame_s > _LONGEST_SAFE_FRAME_S:
            notices.append(
                f"a frame of {self.plan.frame_s:g} s leaves clocks long to drift; "
                "check the guard time against your crystals"
            )
        return tuple(notices)


def served_nodes(plan: Plan) -> Integers:
    """The sinks, and then every other node on a route."""
    is_sink = plan.is_sink
    return np.append(np.flatnonzero(is_sink), np.unique(plan.hops.tx[~is_sink[plan.hops.tx]]))


def _parents(plan: Plan) -> Integers:
    hops = plan.hops
    parent, next_node = np.full(len(plan.ids), -1), np.where(hops.high, -1, hops.rx)
    parent[hops.tx] = next_node
    if (is_split := parent[hops.tx] != next_node).any():
        raise InputError(
            f"the routes through {plan.ids[hops.tx[is_split.argmax()]]!r} part there, but firmware "
            "pins one parent a node; give routes that form a tree, or export --to csv"
        )
    return parent


def _loads(plan: Plan) -> tuple[Integers, Integers]:
    """By node: the packets that it adds to the low-speed network, and the buffers that it needs."""
    hops, count = plan.hops, len(plan.ids)
    low_packets = hop_packets(plan) * ~hops.high
    sent, received = (np.bincount(end, low_packets, count) for end in (hops.tx, hops.rx))
    buffers = (sent + BEACON_BUFFERS).clip(max=plan.max_queue or np.inf)
    return (sent - received).clip(min=0).astype(np.int64), buffers.astype(np.int64)


def _cells(plan: Plan, place: Integers, count: int) -> list[tuple[Cell, ...]]:
    cells = plan.cells
    by_mote: list[list[Cell]] = [[] for _ in range(count)]
    rows = np.column_stack([cells.slot, cells.channel, place[cells.tx], place[cells.rx]])
    for slot, channel, tx, rx in rows[~cells.high].tolist():
        by_mote[tx].append(Cell(slot, channel, True, rx))
        by_mote[rx].append(Cell(slot, channel, False, tx))
    return list(map(tuple, by_mote))


def _time_sources(plan: Plan, parent: Integers, root: Integers, nodes: Integers) -> Integers:
    """Each node's time source.

    Trees that share channels must share a clock, or their cells drift into each other. Time
    follows the routes, either way, and crosses to the next tree over a good link.
    """
    heard, count = plan.heard, len(parent)
    round_trip = heard.pdr * np.append(heard.pdr, 0.0)[heard.reverses()]
    crosses = (root[heard.src] != root[heard.dst]) & (round_trip > 0)
    crosses &= np.isin(heard.src, nodes) & np.isin(heard.dst, nodes)
    children = np.flatnonzero(parent >= 0)
    cost = np.append(np.ones(len(children)), _CROSSING_COST / round_trip[crosses] ** 2)
    ends = np.append(children, heard.src[crosses]), np.append(parent[children], heard.dst[crosses])
    graph = sparse.csr_array((cost, ends), (count, count))
    exits = nodes[parent[nodes] < 0]
    part = connected_components(graph, directed=False)[1]
    coordinators = exits[np.unique(part[exits], return_index=True)[1]]
    _, source, _ = dijkstra(graph, False, coordinators, return_predecessors=True, min_only=True)
    return np.asarray(source, np.int64).clip(min=-1)
