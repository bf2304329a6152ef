"""A frame for motes with few packet buffers: several rounds, each of which empties every relay.

Ordering cells alone cannot bound a queue under loss, since a relay's children may succeed at once
while it needs all its spare cells. In a round, no relay is sent more packets than it can hold.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from airthrift.arrays import Integers
from airthrift.errors import CheckError
from airthrift.mesh.problem import Problem
from airthrift.mesh.routing import Routes
from airthrift.mesh.slotframe.builder import Placement
from airthrift.mesh.slotframe.demand import Demand, cell_demand, require_size
from airthrift.mesh.slotframe.draft import Draft
from airthrift.mesh.slotframe.options import PlanOptions
from airthrift.mesh.slotframe.plan import BEACON_BUFFERS


@dataclass(frozen=True, eq=False)
class Rounds:
    """The cells that each round needs."""

    problem: Problem
    whole: Demand
    round_of: Integers
    """The round of each hop's own packets. It must be the first in which the hop sends at all,
    or they would slip into an earlier round's spare cells and overfill the next relay."""
    demands: tuple[Demand, ...]

    @classmethod
    def of(
        cls, problem: Problem, whole: Demand, options: PlanOptions, round_of: Integers
    ) -> "Rounds":
        """Size each round by itself."""
        if not round_of.any():
            return cls(problem, whole, round_of, (whole,))
        sizing = (problem.routes, problem.network.traffic, options.target, options.max_attempts)
        count = int(round_of.max()) + 1
        require_size(count * len(round_of))
        demands = [
            cell_demand(*sizing, whole.own * (round_of == number), whole.headroom)
            for number in range(count)
        ]
        require_size(sum(len(demand.releases) for demand in demands))
        return cls(problem, whole, round_of, tuple(_topped_up(demands, whole)))

    @property
    def buffers(self) -> Integers:
        """What each node needs to hold all that it sends on its low-speed radio in one round."""
        hops, nodes = self.problem.routes.hops, len(self.problem.network)
        held = [np.bincount(hops.tx, each.packets * ~hops.high, nodes) for each in self.demands]
        most: Integers = np.max(held, axis=0).astype(np.int64)
        return most + BEACON_BUFFERS

    def fit(self, max_queue: int | None) -> bool:
        """Whether no node needs more buffers than this."""
        return max_queue is None or int(self.buffers.max()) <= max_queue

    def joined(self, placements: Sequence[Placement], not_before: Sequence[int] = ()) -> Draft:
        """One frame. A round starts once the last is over, and ``not_before`` its entry there."""
        starts, end = [], 0
        for number, placement in enumerate(placements):
            starts.append(max(end, *not_before[number : number + 1], 0))
            end = starts[-1] + placement.data_slots
        hops = np.arange(len(self.round_of))
        hop = np.concatenate([np.repeat(hops, demand.cells) for demand in self.demands])
        order = np.argsort(hop, kind="stable")
        slot = np.concatenate([each.slot + at for each, at in zip(placements, starts, strict=True)])
        channel = np.concatenate([each.channel for each in placements])
        demand = replace(
            self.whole,
            cells=np.bincount(hop, minlength=len(hops)),
            releases=np.concatenate([each.releases for each in self.demands])[order],
            delivery=np.array([each.delivery for each in self.demands])[self.round_of, hops],
        )
        return Draft(self.problem, demand, Placement(slot[order], channel[order]), tuple(starts))


def in_rounds(draft: Draft, options: PlanOptions, place: Callable[[Demand], Placement]) -> Draft:
    """The draft's routes with a frame in which no node needs over ``options.max_queue`` buffers."""
    problem, whole, limit = draft.problem, draft.demand, options.max_queue
    if limit is None or Rounds.of(problem, whole, options, 0 * whole.own).fit(limit):
        return draft
    round_of = _round_numbers(problem.routes, whole, limit - BEACON_BUFFERS)
    rounds = Rounds.of(problem, whole, options, round_of)
    if not rounds.fit(limit):
        raise CheckError(
            f"--max-queue {limit} cannot be met: {problem.network.ids[rounds.buffers.argmax()]!r} "
            f"must hold {rounds.buffers.max() - BEACON_BUFFERS} packets at once, "
            "and a buffer is kept for beacons"
        )
    return rounds.joined(list(map(place, rounds.demands)))


def _round_numbers(routes: Routes, demand: Demand, room: int) -> Integers:
    """Cut each branch into even parts in depth-first order, where a relay precedes its subtree."""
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
