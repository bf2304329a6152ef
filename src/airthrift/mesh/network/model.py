"""The network: nodes and links."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from airthrift.arrays import Bools, Floats, Integers
from airthrift.errors import InputError
from airthrift.mesh.network import geometry
from airthrift.mesh.network.links import MAX_LINKS, Links, Trace
from airthrift.mesh.network.radios import Radio

MAX_NODES = 2_000_000
MAX_TRAFFIC = 10_000


@dataclass(frozen=True, eq=False)
class Network:
    """Nodes are numbered by their place in ``ids``; each array has one entry a node."""

    ids: tuple[str, ...]
    links: Links
    is_sink: Bools
    """Data centres: a packet is delivered at any of them."""
    is_multi_link: Bools
    is_relay: Bools
    """False for an end device, which sends its own packets and forwards none."""
    traffic: Floats
    """Packets that a node originates in a frame. A sink's entry is not used."""
    positions_m: Floats
    """Shape (nodes, 3), NaN where unknown."""
    name: str = "network"
    technology: str = "tsch"
    sinks_overridden: bool = False
    """Whether the user named the sinks, in place of any that the file marks."""
    range_m: float | None = None
    """The range that the links were made from, if the user gave one."""
    interference_range_m: float | None = None
    routes: tuple[tuple[int, ...], ...] = ()
    """Given routes, each from its origin to a sink. A node may have several."""
    radio: Radio | None = None
    trace: Trace | None = None
    listed_links: tuple[int, int] | None = None
    """All links and the high-speed ones, as counted by a file that does not list directions."""
    notices: tuple[str, ...] = ()
    """What was assumed while reading, for the user to see."""

    @classmethod
    def of(
        cls,
        ids: Sequence[str],
        links: Links,
        *,
        is_sink: ArrayLike = False,
        is_multi_link: ArrayLike = False,
        is_relay: ArrayLike = True,
        traffic: ArrayLike = 1.0,
        positions_m: ArrayLike | None = None,
        name: str = "network",
    ) -> Self:
        """Build and check a network. Positions may have two or three coordinates.

        Both ends of a high-speed link are multi-link nodes.
        """
        count = len(ids)
        multi_link = np.full(count, is_multi_link, np.bool_)
        multi_link[links.src[links.high]] = multi_link[links.dst[links.high]] = True
        given = (
            np.full((count, 3), np.nan) if positions_m is None else np.asarray(positions_m, float)
        )
        network = cls(
            tuple(ids),
            links,
            np.full(count, is_sink, np.bool_),
            multi_link,
            np.full(count, is_relay, np.bool_),
            np.full(count, traffic, np.float64),
            np.pad(given, [(0, 0), (0, 3 - given.shape[1])]),
            name,
        )
        network._check()
        return network

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> dict[str, int]:
        """The number of each node id."""
        return {node: number for number, node in enumerate(self.ids)}

    @property
    def has_positions(self) -> bool:
        """Whether any node has a position."""
        return not np.isnan(self.positions_m[:, 0]).all()

    def names(self, nodes: Iterable[int]) -> tuple[str, ...]:
        """The ids of node numbers."""
        return tuple(self.ids[node] for node in nodes)

    def numbers(self, ids: Iterable[str]) -> Integers:
        """The numbers of node ids."""
        try:
            return np.array([self.index[node] for node in ids], np.int64)
        except KeyError as error:
            similar = difflib.get_close_matches(str(error.args[0]), self.ids[:20_000])
            hint = f"did you mean {', '.join(map(repr, similar))}? " if similar else ""
            raise InputError(
                f"{self.name}: there is no node {error.args[0]!r}; {hint}"
                f"candidates for a sink are {', '.join(self.sink_candidates())}"
            ) from None

    def sink_candidates(self, count: int = 5) -> tuple[str, ...]:
        """The nodes that receive the most, which are the likeliest sinks."""
        received = np.bincount(self.links.dst, self.links.pdr, len(self)) * self.is_relay
        return self.names(np.argsort(-received, kind="stable")[:count])

    def with_notices(self, *notices: str) -> Self:
        """The same network, with more notices."""
        return replace(self, notices=(*self.notices, *notices))

    def with_sinks(self, ids: Iterable[str]) -> Self:
        """The network with exactly these sinks, and an uplink for each unlinked second radio."""
        is_sink = np.zeros(len(self), np.bool_)
        is_sink[self.numbers(ids)] = True
        network, high = replace(self, is_sink=is_sink), self.links[self.links.high]
        unlinked = np.setdiff1d(np.flatnonzero(self.is_multi_link), np.append(high.src, high.dst))
        return network.with_uplinks(unlinked) if len(unlinked) and is_sink.any() else network

    def with_range(self, range_m: float) -> Self:
        """Replace the low-speed links by loss-free ones between all nodes within range."""
        in_range = Links.of(*geometry.pairs_within(self.positions_m, range_m).T).both_ways()
        links = in_range + self.links[self.links.high]
        return replace(self, links=links, range_m=range_m, trace=None, listed_links=None)

    def with_uplinks(self, nodes: ArrayLike, capacity: float = np.inf) -> Self:
        """Give each of these nodes a second radio, with a direct link to its nearest sink."""
        self.require_sinks()
        nodes = np.asarray(nodes, np.int64)
        nodes = nodes[~self.is_sink[nodes]]
        sinks = geometry.nearest(self.positions_m, nodes, np.flatnonzero(self.is_sink))
        snr_db: ArrayLike = np.nan
        if self.radio:
            snr_db = self.radio.snr_db(geometry.distances_m(self.positions_m, nodes, sinks), True)
        uplinks = Links.of(nodes, sinks, 1.0, True, capacity, snr_db).both_ways()
        multi_link = self.is_multi_link.copy()
        multi_link[uplinks.src] = True
        trace = self.trace
        if trace:
            widened = np.pad(trace.pdr, [(0, 0), (0, 0), (0, len(uplinks))], constant_values=1)
            trace = replace(trace, pdr=widened)
        return replace(self, links=self.links + uplinks, is_multi_link=multi_link, trace=trace)

    def require_sinks(self) -> None:
        """Raise unless there is a sink."""
        if not self.is_sink.any():
            raise InputError(
                f"{self.name}: no sink is marked; name one with --sink ID. "
                f"The best connected candidates are {', '.join(self.sink_candidates())}"
            )

    def _check(self) -> None:
        links = self.links
        if not 0 < len(self) <= MAX_NODES or len(links) > MAX_LINKS:
            raise InputError(
                f"{self.name}: {len(self):,} nodes and {len(links):,} links; a network has "
                f"1 to {MAX_NODES:,} nodes and at most {MAX_LINKS:,} links"
            )
        if len(self.index) < len(self):
            repeated = Counter(self.ids).most_common(1)[0][0]
            raise InputError(f"{self.name}: the node {repeated!r} is listed twice")
        for bad, cause in [
            (links.src == links.dst, "joins a node to itself"),
            (~((links.pdr >= 0) & (links.pdr <= 1)), "has a pdr outside 0 to 1"),
            (~(links.capacity >= 1), "has a capacity below one packet a slot"),
        ]:
            if bad.any():
                src, dst = self.names([links.src[bad][0], links.dst[bad][0]])
                raise InputError(f"{self.name}: the link from {src!r} to {dst!r} {cause}")
        bad = ~((self.traffic >= 0) & (self.traffic <= MAX_TRAFFIC))
        if bad.any():
            raise InputError(
                f"{self.name}: the traffic of {self.ids[bad.argmax()]!r} is outside "
                f"0 to {MAX_TRAFFIC} packets a frame"
            )
