"""The paper's modified Dijkstra: shortest routes, with ties going to more high-speed links."""

from typing import Literal, get_args

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from airthrift.arrays import Floats, Integers
from airthrift.checks import require_choice
from airthrift.errors import InputError
from airthrift.mesh.network import Arcs, Network, usable_arcs
from airthrift.mesh.network.arcs import MIN_ROUTABLE_QUALITY
from airthrift.mesh.network.links import find_keys, link_keys
from airthrift.mesh.routing.assembly import assemble_routes
from airthrift.mesh.routing.routes import Routes

Metric = Literal["etx", "hops"]

WEAK_QUALITY = 0.2
"""An arc below this quality is used only where there is no other way."""

_LAST_RESORT = 1e4
_TIE_BREAK = 1e-6


def shortest_routes(network: Network, metric: Metric = "etx") -> Routes:
    """One shortest route a node, or the routes that the network gives for it."""
    arcs = usable_arcs(network)
    return assemble_routes(network, arcs, shortest_parents(network, arcs, metric))


def shortest_parents(
    network: Network, arcs: Arcs, metric: Metric = "etx", scale: Floats | float = 1.0
) -> Integers:
    """The arc on which each node's shortest route starts; -1 for sinks and unreachable nodes.

    The cost of each arc is multiplied by ``scale``.
    """
    require_choice("the route metric", metric, get_args(Metric))
    _require_a_way_to_a_sink(network, arcs)
    outward, pairs, allowed = outward_graph(network, arcs, arc_costs(arcs, metric) * scale)
    _, parent, _ = dijkstra(
        outward, indices=np.flatnonzero(network.is_sink), min_only=True, return_predecessors=True
    )
    found = find_keys(pairs, link_keys(np.arange(len(network)), parent, False))
    return np.where(parent < 0, -1, np.append(allowed, -1)[found])


def outward_graph(
    network: Network, arcs: Arcs, cost: Floats
) -> tuple[sparse.csr_array, Integers, Integers]:
    """The cost from each possible parent to each child, and the key and arc of each such pair."""
    allowed = np.flatnonzero(
        ~network.is_sink[arcs.tx] & (network.is_relay | network.is_sink)[arcs.rx]
    )
    # Of a low- and a high-speed arc between the same two nodes, the cheaper one stands for both.
    allowed = allowed[np.argsort(cost[allowed], kind="stable")]
    pairs, first = np.unique(link_keys(arcs.tx, arcs.rx, False)[allowed], return_index=True)
    allowed = allowed[first]
    outward = sparse.csr_array(
        (cost[allowed], (arcs.rx[allowed], arcs.tx[allowed])), shape=(len(network), len(network))
    )
    return outward, pairs, allowed


def arc_costs(arcs: Arcs, metric: Metric) -> Floats:
    """What crossing each arc adds to the length of a route."""
    usual = 1.0 / arcs.quality.clip(min=WEAK_QUALITY) if metric == "etx" else 1.0
    last_resort = _LAST_RESORT / (arcs.quality + arcs.mean_quality)
    cost: Floats = np.where(arcs.quality < WEAK_QUALITY, last_resort, usual)
    cost[arcs.high] -= _TIE_BREAK
    return cost


def unroutable_cause(network: Network, arcs: Arcs) -> str | None:
    """Why no route at all can be expected in a network, or ``None``."""
    lacks_links = network.links.high.all() and not (network.is_multi_link | network.is_sink).all()
    if lacks_links and network.has_positions and network.range_m is None:
        return "there are positions but no links; give the radio range with --range-m"
    if len(arcs):
        return None
    if not len(network.links):
        return "there are no links" + (f" within {network.range_m:g} m" if network.range_m else "")
    highest = network.links.pdr.max() if network.trace is None else network.trace.pdr.max()
    return (
        f"no link is good enough to route on: the highest PDR is {highest:.4g}, and forward times "
        f"reverse delivery must reach {MIN_ROUTABLE_QUALITY}. PDR runs from 0 to 1: "
        "were the values divided by 100 twice?"
    )


def _require_a_way_to_a_sink(network: Network, arcs: Arcs) -> None:
    if cause := unroutable_cause(network, arcs):
        raise InputError(f"{network.name}: {cause}")
    network.require_sinks()
