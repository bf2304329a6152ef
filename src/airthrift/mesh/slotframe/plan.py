"""A plan: a slotframe with everything that deploying or checking it needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.mesh.interference import Rule
from airthrift.mesh.network import Links
from airthrift.mesh.network.links import link_keys
from airthrift.mesh.routing import Metric
from airthrift.mesh.slotframe.bounds import Bottleneck
from airthrift.mesh.slotframe.options import Routing

SHARED_SLOT = 0
"""Every node has a shared cell here, at channel offset 0, for beacons, joining and keep-alives."""

FIRST_DATA_SLOT = SHARED_SLOT + 1
BEACON_BUFFERS = 1
"""Packet buffers of a mote that data cannot count on."""


class _OnLinks:
    tx: Indices
    rx: Indices
    high: Bools

    def __len__(self) -> int:
        return len(self.tx)

    @property
    def keys(self) -> Integers:
        """One integer for each link, as :func:`link_keys` gives."""
        return link_keys(self.tx, self.rx, self.high)


@dataclass(frozen=True, eq=False)
class Hops(_OnLinks):
    """The routes, as in :class:`airthrift.mesh.routing.Routes`. Nodes index ``Plan.ids``."""

    tx: Indices
    rx: Indices
    high: Bools
    next_hop: Indices
    own: Integers
    """Packets a frame that start on the hop."""
    quality: Floats
    delivery: Floats
    """The planned chance that a packet which starts on the hop arrives within its frame."""


@dataclass(frozen=True, eq=False)
class Cells(_OnLinks):
    """The data cells, ordered by slot. Each carries one packet."""

    slot: Indices
    channel: Indices
    """The channel offset; in slot number n it is channel ``hopping[(n + offset) % len]``."""
    tx: Indices
    rx: Indices
    high: Bools
    hop: Indices
    """The hop that the cell serves; -1 in an edited file whose cell is on no route."""


@dataclass(frozen=True)
class Risk:
    """A node whose packets are not assured of the plan's delivery target."""

    node: str
    delivery: float
    cause: str


@dataclass(frozen=True, eq=False)
class Plan:
    """One frame, which repeats. Packets are generated at its start."""

    ids: tuple[str, ...]
    sinks: tuple[str, ...]
    unreachable: tuple[str, ...]
    risks: tuple[Risk, ...]
    hops: Hops
    cells: Cells
    length: int
    channels: int
    hopping: tuple[int, ...]
    slot_ms: float
    interference: Rule
    delivery: float | None
    """The target for each node, or ``None`` in a plan that assumes no loss."""
    max_attempts: int
    """Transmissions of one packet on one hop before it is dropped."""
    headroom: float
    """How the spare cells were paced; see :func:`~.demand.cell_demand`."""
    bottlenecks: tuple[Bottleneck, ...]
    technology: str
    range_m: float | None
    interference_range_m: float | None
    sinks_overridden: bool
    routing: Routing
    metric: Metric
    max_cells_per_node: int | None
    max_queue: int | None
    round_starts: tuple[int, ...]
    """The data slot, from 0, at which each round starts; ``max_queue`` may need several."""
    heard: Links
    """Each direction in which one low-speed radio hears another; ``pdr`` 0 where it only disturbs.

    An export needs them to keep several trees on one clock, and to simulate collisions.
    """

    @cached_property
    def data_slots(self) -> int:
        """The number of slots that carry data."""
        return len(np.unique(self.cells.slot))

    @cached_property
    def is_sink(self) -> Bools:
        """Whether each of ``ids`` is a sink."""
        sinks = set(self.sinks)
        return np.array([name in sinks for name in self.ids])

    @property
    def lower_bound(self) -> int:
        """No frame with these routes and this many cells on each hop has fewer data slots."""
        return self.bottlenecks[0].slots if self.bottlenecks else 0

    @property
    def at_risk(self) -> tuple[str, ...]:
        """The ids of the nodes in ``risks``."""
        return tuple(risk.node for risk in self.risks)

    @property
    def analysis_only(self) -> bool:
        """Whether the network is of a kind that cannot load a cell schedule."""
        return self.technology != "tsch"

    @property
    def frame_s(self) -> float:
        """The frame's duration, which is the shortest reporting interval that it carries."""
        return round(self.length * self.slot_ms / 1000, 9)

    @property
    def packets_per_s(self) -> float:
        """The packets that the sinks receive when every node reports once a frame."""
        return float(self.hops.own.sum() / self.frame_s)

    def names(self, nodes: Iterable[int]) -> list[str]:
        """The ids of node numbers."""
        return [self.ids[node] for node in nodes]
