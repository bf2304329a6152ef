"""The search for upgrades: the estimate proposes choices, and the planner judges them."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np

from airthrift.mesh.network import Network
from airthrift.mesh.placement.estimate import Choice, Estimate
from airthrift.mesh.planning import Drafter, best_draft
from airthrift.mesh.slotframe import PlanOptions
from airthrift.mesh.slotframe.draft import Draft

# Effort is bounded by work, never by time, so that advice repeats. A unit is about a microsecond.
_FULL_WORK = 6_000_000
_WORK_OF_A_PROPOSAL = 40_000
_MOST_PROPOSALS, _MOST_IDLE_ROUNDS = 40, 3
_EVENNESS = {"balanced": (0.3, 1.0, 3.0), "shortest": (1.0, 3.0, 0.3, 10.0)}


@dataclass(frozen=True, order=True)
class Rating:
    """A choice as the planner rates it. Ratings compare by frame, and then by energy."""

    excess_cells: int
    data_slots: int
    transmissions: int
    choice: Choice
    most_pressed: int
    """The node whose link has the most cells to compete with, and so the next to relieve."""


class Search:
    """Finds good choices of any size for one network, and remembers those that it has rated."""

    def __init__(self, network: Network, options: PlanOptions, most_upgrades: int) -> None:
        self.drafter = Drafter.of(network, options)
        self.estimate = Estimate.of(self.drafter, 2 * most_upgrades)
        self._evenness = _EVENNESS[options.routes]
        self._random = np.random.default_rng(options.seed)
        self._ratings: dict[Choice, Rating] = {}
        self._work = 0

    def draft(self, choice: Choice) -> Draft:
        """What ``mesh plan`` makes of the network with these upgrades."""
        upgraded = self.drafter.network.with_uplinks(self.estimate.nodes(choice))
        return best_draft(Drafter.of(upgraded, self.drafter.options))

    def rated(self, choice: Choice) -> Rating:
        """Plan a choice, unless it has been planned before."""
        if choice not in self._ratings:
            draft, options = self.draft(choice), self.drafter.options
            transmissions = int(draft.demand.packets @ ~draft.problem.routes.hops.high)
            self._ratings[choice] = Rating(
                draft.excess_cells(options),
                draft.data_slots,
                transmissions,
                choice,
                _most_pressed(draft),
            )
            self._work += _planning_work(draft, options)
        return self._ratings[choice]

    def best(self, count: int, fewer: Rating, effort: float) -> Rating:
        """The best choice of ``count`` nodes, given one with fewer. Full ``effort`` is 1."""
        began, work = self._work, effort * _FULL_WORK
        start = self.estimate.extended(fewer.choice, count, fewer.most_pressed)
        found = {self.rated(start)}
        for _, evenness in zip(range(_MOST_PROPOSALS), cycle(self._evenness), strict=False):
            found.add(self.rated(self.estimate.annealed(start, evenness, self._random)))
            self._work += _WORK_OF_A_PROPOSAL
            if self._work - began > work / 2:
                break
        return self._polished(found, began + work)

    def _polished(self, found: set[Rating], until_work: float) -> Rating:
        """Move one upgrade of the best choice not yet varied, for as long as that pays."""
        best, idle_rounds = min(found), 0
        while found and idle_rounds < _MOST_IDLE_ROUNDS and self._work < until_work:
            found.remove(varied := min(found))
            idle_rounds += 1
            for swap in self.estimate.swaps(varied.choice, self._evenness[0]):
                if swap not in self._ratings and self._work < until_work:
                    found.add(rating := self.rated(swap))
                    if rating < best:
                        best, idle_rounds = rating, 0
                        break
        return best


def _most_pressed(draft: Draft) -> int:
    problem, hops, radio_cells = draft.problem, draft.problem.routes.hops, draft.radio_cells
    nearby_slots = problem.conflicts @ draft.demand.cells / problem.channels
    pressure = np.maximum(nearby_slots, radio_cells[hops.rx]) + radio_cells[hops.tx] / 2
    return int(hops.tx[np.argmax(pressure * ~hops.high)])


def _planning_work(draft: Draft, options: PlanOptions) -> int:
    """Balancing costs more than routing, and most where channels hold the frame back."""
    size = 2_000 + len(draft.problem.network.links) + 4 * len(draft.demand.releases)
    if options.routes == "shortest":
        return size
    return size * (12 if draft.data_slots > draft.radio_cells.max() else 4)
