"""The heterogeneous graph of Wang et al., Section IV-B, alone or in a batch."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from numpy.typing import NDArray

from airthrift.mesh.learned.padding import pad, padded_length

Values = NDArray[Any] | jax.Array


class Features(NamedTuple):
    """One row an item in each group."""

    plain: Values
    typed: Values
    routed: Values


class Nodes(NamedTuple):
    """The devices."""

    features: Features
    degree: Values


class Edges(NamedTuple):
    """Pairs of nodes that can communicate, whether a route uses them or not."""

    features: Features
    high: Values
    one: Values
    other: Values


class RoutingLinks(NamedTuple):
    """The hops of the routes."""

    features: Features
    tx: Values
    rx: Values
    edge: Values
    jumps: Values
    """Column k is the link 2 ** k hops nearer the sink, or the spare link beyond the sink."""
    rivals: Values
    network: Values
    """Which of several networks the link belongs to."""


class Conflicts(NamedTuple):
    """Pairs of routing links that interfere."""

    one: Values
    other: Values


class HetGraph(NamedTuple):
    """One network, or several side by side. Once padded, the last item of each kind is a spare."""

    nodes: Nodes
    edges: Edges
    links: RoutingLinks
    conflicts: Conflicts

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of nodes, edges, routing links and conflicts."""
        return tuple(len(part[-1]) for part in self)


def side_by_side(graphs: Sequence[HetGraph], sizes: Sequence[int] = ()) -> HetGraph:
    """One padded graph of all these, by default with sizes that many graphs share."""
    starts = np.cumsum([(0, 0, 0, 0), *(graph.sizes for graph in graphs)], axis=0)
    sizes = sizes or [padded_length(int(total)) for total in starts[-1]]
    shifted = [_shift(graph, *start[:3]) for graph, start in zip(graphs, starts, strict=False)]

    def join(size: int, *arrays: NDArray[Any]) -> NDArray[Any]:
        # To JAX, the index -1 is the last item, which is the spare one.
        return pad(np.concatenate(arrays), size, -1 if arrays[0].dtype.kind == "i" else 0)

    parts = [
        jax.tree.map(lambda *arrays, size=size: join(size, *arrays), *of_a_kind)
        for size, of_a_kind in zip(sizes, zip(*shifted, strict=True), strict=True)
    ]
    joined: HetGraph = jax.device_put(HetGraph(*parts))
    return joined


def _shift(graph: HetGraph, node: int, edge: int, link: int) -> HetGraph:
    nodes, edges, links, conflicts = graph
    jumps = np.where(links.jumps < 0, -1, links.jumps + link)
    return HetGraph(
        nodes,
        edges._replace(one=edges.one + node, other=edges.other + node),
        links._replace(
            tx=links.tx + node,
            rx=links.rx + node,
            edge=links.edge + edge,
            jumps=jumps,
            network=links.network + link,
        ),
        Conflicts(conflicts.one + link, conflicts.other + link),
    )
