"""Routes as a forest of hops."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.compiled import kernel
from airthrift.errors import InputError
from airthrift.mesh.network import Arcs, Network


@dataclass(frozen=True, eq=False)
class Routes:
    """A hop is an arc together with the rest of the way; it is the paper's *routing link*.

    With one parent a node, each sender has one hop. Routes that cross an arc and then part
    are separate hops over that arc. Hops are ordered outward from the sinks.
    """

    hops: Arcs
    next_hop: Indices
    """The hop that follows, always of a lower number; -1 where the receiver is a sink."""
    share: Floats
    """The part of its sender's own traffic that starts on each hop."""
    unreachable: Integers
    """Nodes with no way to a sink."""

    def __len__(self) -> int:
        return len(self.next_hop)

    @cached_property
    def depth(self) -> Integers:
        """The number of hops to the sink, this one included."""
        return self.sum_to_sink(np.ones(len(self))).astype(np.int64)

    @cached_property
    def is_last_low(self) -> Bools:
        """Whether each hop is the last low-speed one of its route."""
        is_low = ~self.hops.high
        is_last: Bools = self.sum_to_sink(is_low.astype(np.float64)) == 1
        return is_low & is_last

    @cached_property
    def weakest(self) -> Integers:
        """For each hop, the one of lowest quality among it and those that follow it."""
        weakest, quality = np.arange(len(self)), self.hops.quality
        ahead = np.where(self.next_hop < 0, weakest, self.next_hop)
        for _ in range(int(self.depth.max(initial=0)).bit_length()):  # pointer doubling
            weakest = np.where(quality[weakest[ahead]] < quality[weakest], weakest[ahead], weakest)
            ahead = ahead[ahead]
        return weakest

    def radio_load(self, values: Floats | Integers, nodes: int) -> Floats:
        """For each node, the sum of ``values`` over the low-speed hops that start or end there."""
        ends, low = (
            np.append(self.hops.tx, self.hops.rx),
            np.tile(np.where(self.hops.high, 0.0, values), 2),
        )
        return np.bincount(ends, low, nodes).astype(np.float64)

    def sum_to_sink(self, values: Floats) -> Floats:
        """For each hop, the sum of ``values`` over it and the hops that follow it."""
        return accumulate(self.next_hop, values.astype(np.float64), False)

    def carried(self, entering: Floats | Integers) -> Floats:
        """For each hop, the sum of ``entering`` over it and all the hops that feed it."""
        return accumulate(self.next_hop, entering.astype(np.float64), True)

    def own_packets(self, traffic: Floats) -> Integers:
        """Whole packets a frame that start on each hop: traffic rounded up, dealt by share."""
        order = np.argsort(self.hops.tx, kind="stable")
        senders, share = self.hops.tx[order], self.share[order]
        total = np.cumsum(share)
        dealt = total - (total - share)[np.searchsorted(senders, senders)]
        whole = np.ceil(traffic[senders])
        packets = np.empty(len(self), np.int64)
        packets[order] = np.ceil(whole * dealt - 1e-5) - np.ceil(whole * (dealt - share) - 1e-5)
        return packets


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


@kernel
def accumulate(next_hop: Indices, values: Floats, inward: bool) -> Floats:
    """Sum ``values`` in place along the routes: towards the sinks, or away from them."""
    for step in range(len(next_hop)):
        hop = len(next_hop) - 1 - step if inward else step
        if next_hop[hop] >= 0 and inward:
            values[next_hop[hop]] += values[hop]
        elif next_hop[hop] >= 0:
            values[hop] += values[next_hop[hop]]
    return values


def hop_sinks(next_hop: Indices, rx: Indices) -> Integers:
    """The sink at the end of each hop's route."""
    return accumulate(next_hop, np.where(next_hop < 0, rx, 0.0), False).astype(np.int64)


def roots_and_depths(parent: Integers) -> tuple[Integers, Integers]:
    """Each node's root in a forest, and how far below it the node is (pointer doubling)."""
    depth = (parent >= 0).astype(np.int64)
    ancestor = np.where(parent < 0, np.arange(len(parent)), parent)
    for _ in range(len(parent).bit_length()):
        depth, ancestor = depth + depth[ancestor], ancestor[ancestor]
    return ancestor, depth


def _outward_order(parent: Integers) -> Integers:
    """The nodes that have a parent, by their depth in the forest."""
    _, depth = roots_and_depths(parent)
    order = np.argsort(depth, kind="stable")
    return order[depth[order] > 0]
