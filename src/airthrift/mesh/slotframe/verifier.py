"""An independent check of a plan against a network.

It works from the cells and the measured links alone, and uses no conflict graph, so that a fault
in the planner's cannot hide itself.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.special import bdtr

from airthrift.arrays import Bools, Indices, Integers
from airthrift.compiled import kernel
from airthrift.errors import CheckError
from airthrift.mesh.network import Arcs, Links, Network, usable_arcs
from airthrift.mesh.network.geometry import pairs_within
from airthrift.mesh.network.links import find_keys, link_keys
from airthrift.mesh.routing.forests import accumulate
from airthrift.mesh.slotframe.figures import hop_packets, node_figures
from airthrift.mesh.slotframe.plan import BEACON_BUFFERS, SHARED_SLOT, Cells, Hops, Plan

_LISTED = 5


def verify(network: Network, plan: Plan) -> list[str]:
    """Everything that is wrong with ``plan`` on ``network``; empty if it is safe to deploy."""
    faults = frame_faults(plan)
    number = np.array([network.index.get(name, -1) for name in plan.ids], np.int32)
    if (number < 0).any():
        return faults + _each(number < 0, lambda n: f"the network has no node {plan.ids[n]!r}")
    arcs = usable_arcs(network, plan.hopping)
    arc = find_keys(
        arcs.keys, link_keys(number[plan.hops.tx], number[plan.hops.rx], plan.hops.high)
    )
    faults += _each(
        arc < 0, lambda hop: f"the network has no usable link {_link(plan, plan.hops, hop)}"
    )
    faults += _collisions(network, plan, number)
    faults += _unserved(network, plan, number, arcs)
    if (arc >= 0).all():
        faults += _overloads(plan, arcs[arc])
    return faults


def require_valid(faults: list[str], what: str) -> None:
    """Raise if there are faults."""
    if faults:
        raise CheckError("\n  ".join([f"{what} is not valid:", *faults]))


def frame_faults(plan: Plan) -> list[str]:
    """The faults that show without the network: in the frame, the radios and the order of cells."""
    cells, hops = plan.cells, plan.hops
    faults = list(_hopping_faults(plan))
    for bad, cause in [
        ((cells.slot < 0) | (cells.slot >= plan.length), "lies outside the frame"),
        ((cells.channel < 0) | (cells.channel >= plan.channels), "has no valid channel offset"),
        ((cells.slot == SHARED_SLOT) & ~cells.high, "takes the slot of the shared cell"),
        (cells.hop < 0, "is on no route"),
    ]:
        faults += _each(bad, lambda cell, cause=cause: f"{_cell(plan, cell)} {cause}")

    low = np.flatnonzero(~cells.high)
    slot, node = np.tile(cells.slot[low], 2), np.append(cells.tx[low], cells.rx[low])
    uses = np.sort(slot.astype(np.int64) << 32 | node)
    faults += _each(
        uses[1:] == uses[:-1],
        lambda use: (
            f"slot {uses[use] >> 32}: the radio of {plan.ids[uses[use] % 2**32]!r} "
            "is in two cells at once"
        ),
    )

    continues = np.where(
        hops.next_hop < 0, plan.is_sink[hops.rx], hops.tx[hops.next_hop] == hops.rx
    )
    faults += _each(
        ~continues, lambda hop: f"the route over {_link(plan, hops, hop)} reaches no sink"
    )
    return faults + _node_faults(plan)


def _node_faults(plan: Plan) -> list[str]:
    figures = node_figures(plan)
    sends_low = np.isin(np.arange(len(plan.ids)), plan.hops.tx[~plan.hops.high])
    buffers = (figures.peak_queue + BEACON_BUFFERS) * sends_low
    faults = []
    for bad, cause in [
        (figures.stranded > 0, "a packet from {!r} reaches no sink within the frame"),
        (figures.radio_cells > (plan.max_cells_per_node or np.inf), "{!r} has too many cells"),
        (buffers > (plan.max_queue or np.inf), "{!r} has too long a queue"),
    ]:
        faults += _each(bad, lambda node, cause=cause: cause.format(plan.ids[node]))
    return faults


def recorded_collisions(plan: Plan) -> list[str]:
    """The collisions among the nodes that hear each other by the plan's own record."""
    recorded = Network.of(plan.ids, Links.of(plan.heard.src, plan.heard.dst), name="the plan")
    numbers = np.arange(len(plan.ids), dtype=np.int32)
    return _collisions(recorded, replace(plan, interference_range_m=None), numbers)


def _hopping_faults(plan: Plan) -> Iterator[str]:
    if len(set(plan.hopping)) < len(plan.hopping):
        yield "the hopping sequence repeats a channel"
    if len(plan.hopping) < plan.channels:
        yield "there are more channel offsets than channels to hop over"
    if math.gcd(plan.length, len(plan.hopping)) > 1:
        yield "the frame's length is not coprime with the hopping sequence's"


def _collisions(network: Network, plan: Plan, number: Indices) -> list[str]:
    links, cells = network.links, plan.cells
    heard = (links.pdr > 0) & ~links.high
    first, second = links.src[heard], links.dst[heard]
    if range_m := max(network.interference_range_m or 0, plan.interference_range_m or 0):
        near = pairs_within(network.positions_m, range_m)
        first, second = np.append(first, near[:, 0]), np.append(second, near[:, 1])
    listener, speaker = np.append(first, second), np.append(second, first)
    low = np.flatnonzero(~cells.high)
    other = _disturbers(
        np.append(0, np.cumsum(np.bincount(listener, minlength=len(network)))),
        speaker[np.argsort(listener, kind="stable")].astype(np.int32),
        cells.slot[low],
        cells.channel[low],
        number[cells.tx[low]],
        number[cells.rx[low]],
        plan.interference == "acknowledged",
    )
    return _each(
        (other >= 0) & ((other > np.arange(len(low))) | (other[other] != np.arange(len(low)))),
        lambda cell: (
            f"{_cell(plan, low[cell])} collides with {_link(plan, cells, low[other[cell]])}"
        ),
    )


@kernel
def _disturbers(
    first_heard: Integers,
    heard: Indices,
    slot: Indices,
    channel: Indices,
    tx: Indices,
    rx: Indices,
    acknowledged: bool,
) -> Integers:
    """For each cell, another on its slot and channel with a speaker that it hears, or -1."""
    speaks_in, found = np.full(len(first_heard), -1), np.full(len(slot), -1)
    start = 0
    while start < len(slot):
        stop = start
        while stop < len(slot) and slot[stop] == slot[start]:
            speaks_in[tx[stop]] = stop
            if acknowledged:
                speaks_in[rx[stop]] = stop
            stop += 1
        for cell in range(start, stop):
            for listener in (rx[cell], tx[cell] if acknowledged else rx[cell]):
                for place in range(first_heard[listener], first_heard[listener + 1]):
                    other = speaks_in[heard[place]]
                    if other >= start and other != cell and channel[other] == channel[cell]:
                        found[cell] = other
        start = stop
    return found


def _unserved(network: Network, plan: Plan, number: Indices, arcs: Arcs) -> list[str]:
    """Each node must be a sink, have all its packets planned, or be listed as cut off."""
    hops, sinks = plan.hops, network.numbers(plan.sinks)
    is_sink = np.isin(np.arange(len(network)), sinks)
    forwards = (network.is_relay | is_sink)[arcs.rx]
    outward = sparse.csr_array(
        (np.ones(forwards.sum()), (arcs.rx[forwards], arcs.tx[forwards])), (len(network),) * 2
    )
    is_reachable = np.isfinite(dijkstra(outward, indices=sinks, min_only=True))
    listed = set(plan.unreachable)
    is_listed = np.array([name in listed for name in network.ids])
    planned = np.bincount(number[hops.tx], hops.own, len(network))
    is_forwarding = np.isin(np.arange(len(network)), number[hops.rx[hops.next_hop >= 0]])
    faults = []
    for bad, cause in [
        (is_listed & is_reachable, "is listed as unreachable, but has a way to a sink"),
        (~is_listed & ~is_sink & (planned < network.traffic), "has packets that are not planned"),
        (is_forwarding & ~network.is_relay, "forwards packets, but is no relay"),
    ]:
        faults += _each(bad, lambda node, cause=cause: f"{network.ids[node]!r} {cause}")
    return faults


def _overloads(plan: Plan, arcs: Arcs) -> list[str]:
    """High-speed links past their capacity, and routes with too few cells for their loss."""
    cells, hops = plan.cells, plan.hops
    high = np.flatnonzero(cells.high & (cells.hop >= 0))
    _, first, uses = np.unique(
        np.column_stack([cells.slot[high], arcs.keys[cells.hop[high]]]),
        axis=0,
        return_index=True,
        return_counts=True,
    )
    faults = _each(
        uses > arcs.capacity[cells.hop[high[first]]],
        lambda use: f"{_cell(plan, high[first[use]])} exceeds the link's capacity",
    )
    if plan.delivery is None:
        return faults
    packets, given = hop_packets(plan), np.bincount(cells.hop[cells.hop >= 0], minlength=len(hops))
    short = bdtr((packets - 1).clip(0, given), given, arcs.quality) * (packets > 0)
    failure = accumulate(hops.next_hop, short + (1.0 - arcs.quality) ** plan.max_attempts, False)
    excused = set(plan.at_risk)
    is_promised = (hops.own > 0) & np.array([name not in excused for name in plan.ids])[hops.tx]
    return faults + _each(
        is_promised & (failure > 1.0 - plan.delivery + 1e-7),
        lambda hop: (
            f"the route of {plan.ids[hops.tx[hop]]!r} has too few cells for its loss, "
            "and the node is not listed at risk"
        ),
    )


def _each(bad: Bools, describe: Callable[..., str]) -> list[str]:
    places = np.flatnonzero(bad)
    more = [f"... and {len(places) - _LISTED} more like it"] if len(places) > _LISTED else []
    return [describe(place) for place in places[:_LISTED]] + more


def _link(plan: Plan, links: Hops | Cells, which: Any) -> str:
    return f"{plan.ids[links.tx[which]]!r} -> {plan.ids[links.rx[which]]!r}"


def _cell(plan: Plan, cell: Any) -> str:
    cells = plan.cells
    return f"slot {cells.slot[cell]}, channel {cells.channel[cell]}: {_link(plan, cells, cell)}"
