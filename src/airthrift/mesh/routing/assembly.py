"""Routes from each node's choice of parent, and from those that the network gives."""

from collections import Counter
from itertools import pairwise

import numpy as np

from airthrift.arrays import Floats, Integers
from airthrift.errors import InputError
from airthrift.mesh.network import Arcs, Network
from airthrift.mesh.routing.forests import accumulate, roots_and_depths
from airthrift.mesh.routing.routes import Routes


def assemble_routes(network: Network, arcs: Arcs, parent_arc: Integers) -> Routes:
    """Routes along ``parent_arc`` (an arc a node, or -1), except from nodes with given routes."""
    senders = _outward_order(np.where(parent_arc < 0, -1, np.append(arcs.rx, -1)[parent_arc]))
    hop_of = np.full(len(network), -1)
    hop_of[senders] = np.arange(len(senders))
    arc = parent_arc[senders]
    next_hop, share = hop_of[arcs.rx[arc]], np.ones(len(arc))
    if network.routes:
        arc, next_hop, share = _add_given_routes(network, arcs, arc, next_hop)
    is_served = network.is_sink.copy()
    is_served[arcs.tx[arc[share > 0]]] = True
    return Routes(arcs[arc], next_hop.astype(np.int32), share, np.flatnonzero(~is_served))


def _add_given_routes(
    network: Network, arcs: Arcs, tree_arc: Integers, tree_next: Integers
) -> tuple[Integers, Integers, Floats]:
    usable = np.argsort(arcs.high, kind="stable")  # a high-speed arc overrides its low-speed twin
    arc_of = dict(
        zip(
            zip(arcs.tx[usable].tolist(), arcs.rx[usable].tolist(), strict=True),
            usable.tolist(),
            strict=True,
        )
    )
    hops = {
        key: hop for hop, key in enumerate(zip(tree_arc.tolist(), tree_next.tolist(), strict=True))
    }
    routes = [route for route in network.routes if not network.is_sink[route[0]]]
    route_count = Counter(route[0] for route in routes)
    share = {hop: 1.0 for (arc, _), hop in hops.items() if arcs.tx[arc] not in route_count}
    for route in routes:
        hop = -1
        for step in reversed(list(pairwise(_up_to_sink(network, route)))):
            if step not in arc_of:
                src, dst = network.names(step)
                raise InputError(
                    f"{network.name}: a given route goes from {src!r} to {dst!r}, "
                    "where there is no usable link"
                )
            hop = hops.setdefault((arc_of[step], hop), len(hops))
        share[hop] = share.get(hop, 0.0) + 1.0 / route_count[route[0]]
    arc, next_hop = np.array(list(hops), np.int64).reshape(-1, 2).T
    shares = np.array([share.get(hop, 0.0) for hop in range(len(hops))], np.float64)
    used = accumulate(next_hop.astype(np.int32), shares.copy(), True) > 0
    renumbered = np.append(np.cumsum(used) - 1, -1)
    return arc[used], renumbered[next_hop[used]], shares[used]


def _up_to_sink(network: Network, route: tuple[int, ...]) -> tuple[int, ...]:
    for length, node in enumerate(route, start=1):
        if network.is_sink[node]:
            return route[:length]
        if node in route[: length - 1] or (length > 1 and not network.is_relay[node]):
            cause = f"passes {network.ids[node]!r}, which it passed before or is no relay"
            break
    else:
        cause = "reaches no sink"
    raise InputError(f"{network.name}: a route given for {network.ids[route[0]]!r} {cause}")


def _outward_order(parent: Integers) -> Integers:
    """The nodes that have a parent, by their depth in the forest."""
    _, depth = roots_and_depths(parent)
    order = np.argsort(depth, kind="stable")
    return order[depth[order] > 0]
