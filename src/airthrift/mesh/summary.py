"""What a network file holds, at a glance."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from airthrift.mesh.network import Network, usable_arcs
from airthrift.mesh.routing.shortest import unroutable_cause

_LISTED_COMPONENTS = 10


@dataclass(frozen=True)
class Summary:
    """The result of ``airthrift mesh inspect``."""

    nodes: int
    links: int
    """Links as the file lists them; in a table or trace, those on which anything was received."""
    high_speed_links: int
    multi_link_nodes: int
    technology: str
    sinks: tuple[str, ...]
    sink_candidates: tuple[str, ...]
    components: tuple[int, ...]
    """The sizes of the largest parts that links hold together."""
    isolated_nodes: int
    median_pdr: float | None
    has_positions: bool
    channels: tuple[int, ...]
    windows: int
    """The periods into which a trace is divided; 0 without a trace."""
    deaf_windows: dict[str, int]
    """For each node that at times receives nothing at all, in how many windows."""
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        """The summary as plain data."""
        return asdict(self)


def summarise(network: Network) -> Summary:
    """Count what ``network`` holds, and say what would keep it from being planned."""
    links, arcs, trace = network.links[network.links.pdr > 0], usable_arcs(network), network.trace
    graph = sparse.csr_array((np.ones(len(links)), (links.src, links.dst)), (len(network),) * 2)
    sizes = np.sort(np.bincount(connected_components(graph, directed=False)[1]))[::-1]
    cause = unroutable_cause(network, arcs)
    listed, high_speed = network.listed_links or (len(links), int(links.high.sum()))
    return Summary(
        nodes=len(network),
        links=listed,
        high_speed_links=high_speed,
        multi_link_nodes=int((network.is_multi_link & ~network.is_sink).sum()),
        technology=network.technology,
        sinks=network.names(np.flatnonzero(network.is_sink)),
        sink_candidates=network.sink_candidates() if len(links) else (),
        components=tuple(sizes[sizes > 1][:_LISTED_COMPONENTS].tolist()),
        isolated_nodes=int((sizes == 1).sum()),
        median_pdr=round(float(np.median(links.pdr)), 4) if len(links) else None,
        has_positions=network.has_positions,
        channels=trace.channels if trace else (),
        windows=len(trace.pdr) if trace else 0,
        deaf_windows=_deaf_windows(network),
        notices=network.notices + ((cause,) if cause else ()),
    )


def _deaf_windows(network: Network) -> dict[str, int]:
    if network.trace is None:
        return {}
    received = [
        np.bincount(network.links.dst, pdr.sum(axis=0), len(network)) for pdr in network.trace.pdr
    ]
    deaf = (np.array(received) == 0).sum(axis=0)
    return {
        network.ids[n]: int(deaf[n]) for n in np.flatnonzero((deaf > 0) & (deaf < len(received)))
    }
