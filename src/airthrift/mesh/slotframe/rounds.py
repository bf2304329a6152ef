"""A frame for motes with few packet buffers: several rounds, each of which empties every relay.

Ordering cells alone cannot bound a queue under loss, since a relay's children may succeed at once
while it needs all its spare cells. In a round, no relay is sent more packets than it can hold.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from airthrift.compiled import Integers
from airthrift.errors import CheckError
from airthrift.mesh.routing import Routes
from airthrift.mesh.slotframe.builder import Placement
from airthrift.mesh.slotframe.demand import Demand, cell_demand, require_size
from airthrift.mesh.slotframe.draft import Draft
from airthrift.mesh.slotframe.options import PlanOptions
from airthrift.mesh.slotframe.plan import BEACON_BUFFERS


def fits_queues(routes: Routes, packets: Integers, max_queue: int | None) -> bool:
    """Whether each low-speed radio could hold all the ``packets`` of its hops at once."""
    held = np.bincount(routes.hops.tx, packets * ~routes.hops.high)
    return max_queue is None or held.max(initial=0) + BEACON_BUFFERS <= max_queue


def in_rounds(draft: Draft, options: PlanOptions, place: Callable[[Demand], Placement]) -> Draft:
    """The draft's routes with a frame in which no node needs over ``options.max_queue`` buffers."""
    network, routes, whole = draft.problem.network, draft.problem.routes, draft.demand
    if options.max_queue is None or fits_queues(routes, whole.packets, options.max_queue):
        return draft
    room = options.max_queue - BEACON_BUFFERS
    round_of = _round_numbers(routes, whole, room)
    sizing = (routes, network.traffic, options.target, options.max_attempts)
    demands = [
        cell_demand(*sizing, whole.own * (round_of == number), whole.headroom)
        for number in range(round_of.max() + 1)
    ]
    for demand in demands:
        held = np.bincount(routes.hops.tx, demand.packets * ~routes.hops.high)
        if held.max() > room:
            raise CheckError(
                f"--max-queue {options.max_queue} cannot be met: {network.ids[held.argmax()]!r} "
                f"must hold {held.max():.0f} packets at once, and a buffer is kept for beacons"
            )
    require_size(sum(len(demand.releases) for demand in demands))
    demands = list(_topped_up(demands, whole))
    return Draft(draft.problem, *_joined(demands, list(map(place, demands)), whole, round_of))


def _round_numbers(routes: Routes, demand: Demand, room: int) -> Integers:
    """The round of each hop's own packets.

    Each branch is cut into even parts in depth-first order. A relay's own packets thus go in the
    first round in which it sends at all, and cannot slip into an earlier round's spare cells.
    """
    branches = list(_branches(routes))
    rounds = max(-(-demand.packets[branch[0]] // room) for branch in branches)
    own, round_of = demand.own.tolist(), np.zeros(len(routes), np.int64)
    for branch in branches:
        part, number, filled = -(-demand.packets[branch[0]] // rounds), 0, 0
        for hop in branch:
            if filled and own[hop] and (filled >= part or filled + own[hop] > room):
                number, filled = number + 1, 0
            round_of[hop], filled = number, filled + own[hop]
    return round_of


def _branches(routes: Routes) -> Iterator[list[int]]:
    """For each last low-speed hop of a route, it and the hops that feed it, depth first."""
    feeders: list[list[int]] = [[] for _ in range(len(routes) + 1)]
    for hop, after in enumerate(routes.next_hop.tolist()):
        feeders[after].append(hop)
    for top in np.flatnonzero(routes.is_last_low).tolist():
        branch, waiting = [], [top]
        while waiting:
            branch.append(waiting.pop())
            waiting += feeders[branch[-1]]
        yield branch


def _topped_up(demands: list[Demand], whole: Demand) -> Iterator[Demand]:
    """The rounds, with at least as many cells on each hop as a single round would give it."""
    lacking = (whole.cells - sum(demand.cells for demand in demands)).clip(min=0)
    for demand in demands:
        extra = lacking * (demand.cells > 0)
        lacking = lacking - extra
        releases = np.insert(demand.releases, np.repeat(demand.first_cell[1:] - 1, extra), False)
        yield replace(demand, cells=demand.cells + extra, releases=releases)


def _joined(
    demands: list[Demand], placements: list[Placement], whole: Demand, round_of: Integers
) -> tuple[Demand, Placement]:
    hops = np.arange(len(round_of))
    hop = np.concatenate([np.repeat(hops, demand.cells) for demand in demands])
    order = np.argsort(hop, kind="stable")
    starts = np.cumsum([0, *(each.data_slots for each in placements[:-1])], dtype=np.int32)
    slot = np.concatenate([each.slot + at for each, at in zip(placements, starts, strict=True)])
    joined = replace(
        whole,
        cells=np.bincount(hop, minlength=len(hops)),
        releases=np.concatenate([demand.releases for demand in demands])[order],
        delivery=np.array([demand.delivery for demand in demands])[round_of, hops],
    )
    channel = np.concatenate([each.channel for each in placements])
    return joined, Placement(slot[order], channel[order])
