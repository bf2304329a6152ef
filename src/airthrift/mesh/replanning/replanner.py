"""The search for the fewest changes that give a frame nearly as short as a fresh plan's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from airthrift.arrays import Integers
from airthrift.checks import require_within
from airthrift.mesh.balancing import Balancer
from airthrift.mesh.network import Network
from airthrift.mesh.planning import Drafter, best_draft
from airthrift.mesh.replanning.mending import OldCells, mend
from airthrift.mesh.replanning.previous import Previous
from airthrift.mesh.routing import shortest_parents
from airthrift.mesh.routing.forests import hop_sinks
from airthrift.mesh.slotframe import Plan, PlanOptions
from airthrift.mesh.slotframe.builder import place_cells
from airthrift.mesh.slotframe.draft import Draft
from airthrift.mesh.slotframe.hopping import frame_length
from airthrift.mesh.slotframe.plan import FIRST_DATA_SLOT
from airthrift.mesh.slotframe.rounds import Rounds
from airthrift.progress import Progress, silent

STRETCH = 0.1

_TRIALS, _FEWEST_TRIALS, _TRIAL_WORK = 60, 4, 600_000
_SECOND_CHANCES = 10
_WORTH_OF_THE_LENGTH = 0.02
"""The share of cells that may change so that the frame's length, which all nodes hold, need not."""
_KEPT_ARC_COST = {"balanced": 0.01, "shortest": 0.999}


def options_of(plan: Plan) -> PlanOptions:
    """The options that a plan was made with."""
    return PlanOptions(
        channels=plan.channels,
        hopping=plan.hopping,
        routes=plan.routing,
        metric=plan.metric,
        interference=plan.interference,
        lossless=plan.delivery is None,
        delivery=plan.delivery or PlanOptions.delivery,
        max_attempts=plan.max_attempts,
        slot_ms=plan.slot_ms,
        max_cells_per_node=plan.max_cells_per_node,
        max_queue=plan.max_queue,
    )


def replan(
    network: Network,
    previous: Plan,
    options: PlanOptions | None = None,
    *,
    stretch: float = STRETCH,
    progress: Progress = silent,
) -> Plan:
    """Plan ``network`` with few changes from ``previous``, and by default with its options.

    The frame is at most ``stretch`` longer than a fresh plan's, which is the last resort.
    """
    require_within("the stretch", stretch, 0, 100)
    drafter = Drafter.of(network, options or options_of(previous))
    fresh = best_draft(drafter, progress=progress)
    search = _Search(drafter, Previous(previous, network, drafter.arcs), fresh, stretch)
    best = search.best(progress)
    progress("verifying", 0.0)
    plan = best.to_plan(drafter.options, drafter.hopping)
    # A new length has to reach every node, so a few idle slots are the lesser evil.
    is_same_frame = plan.length < previous.length == frame_length(previous.length, plan.hopping)
    if is_same_frame and previous.length <= search.longest_frame:
        return replace(plan, length=previous.length)
    return plan


@dataclass(frozen=True, eq=False)
class _Search:
    drafter: Drafter
    previous: Previous
    fresh: Draft
    stretch: float

    @property
    def most_data_slots(self) -> int:
        return int(self.fresh.data_slots * (1 + self.stretch) + 1e-9)

    @property
    def longest_frame(self) -> int:
        options = self.drafter.options
        carried = (options.interval_s or np.inf) * 1000 / options.slot_ms
        return int(min(self._length(self.fresh) * (1 + self.stretch), carried) + 1e-9)

    def best(self, progress: Progress) -> Draft:
        """The accepted draft that disturbs least. Near misses get a second chance."""
        drafts = [(self._mended(rounds), rounds) for rounds in self._candidates(progress)]
        accepted = [draft for draft, _ in drafts if self._accepts(draft)]
        if not accepted:
            nearest = sorted(drafts, key=lambda each: each[0].data_slots)[:_SECOND_CHANCES]
            rebuilt = (self._with_late_trees_rebuilt(*each) for each in nearest)
            accepted = list(filter(self._accepts, rebuilt))
        return min([*accepted, self.fresh], key=self._disturbance)

    def _candidates(self, progress: Progress) -> Iterator[Rounds]:
        for parent_arc in self._parent_choices(progress):
            problem, demand = self.drafter.sized(parent_arc, self.previous.plan.headroom)
            round_of = self.previous.rounds_on(problem.routes)
            rounds = Rounds.of(problem, demand, self.drafter.options, round_of)
            if rounds.fit(self.drafter.options.max_queue):
                yield rounds

    def _parent_choices(self, progress: Progress) -> Iterator[Integers]:
        """The old routes, patched; then those that annealing finds at various levels of load."""
        network, arcs, options = self.drafter.network, self.drafter.arcs, self.drafter.options
        scale = np.where(self.previous.is_sound, _KEPT_ARC_COST[options.routes], 1.0)
        start = shortest_parents(network, arcs, options.metric, scale)
        yield start
        if options.routes == "shortest":
            return
        trials = min(
            max(_TRIAL_WORK // (1 + len(self.fresh.placement.slot)), _FEWEST_TRIALS), _TRIALS
        )
        random, seen = np.random.default_rng(options.seed), {start.tobytes()}
        balancer = Balancer(network, arcs, start, options.target, options.seed)
        for trial in range(trials):
            progress("keeping cells in place", trial / trials)
            level = self.most_data_slots * random.uniform(0.8, 1.05)
            parent_arc = balancer.near(self.previous.packets, level, 10 ** random.uniform(-1, 0.5))
            if parent_arc.tobytes() not in seen:
                seen.add(parent_arc.tobytes())
                yield parent_arc

    def _mended(self, rounds: Rounds, cells: OldCells | None = None) -> Draft:
        """Each round, placed around the ``cells`` (by default the old ones) in its own slots."""
        cells = cells or self.previous.cells_on(rounds.problem)
        starts = self.previous.plan.round_starts[: len(rounds.demands)]
        windows = pairwise([*starts, self.most_data_slots])
        placements = [
            mend(rounds.problem, demand, cells.between(*window))
            for demand, window in zip(rounds.demands, windows, strict=True)
        ]
        return rounds.joined(placements, starts)

    def _with_late_trees_rebuilt(self, draft: Draft, rounds: Rounds) -> Draft:
        """Start the trees that overrun the frame from a fresh order of cells, not the old one."""
        problem, routes = draft.problem, draft.problem.routes
        anew = rounds.joined([place_cells(problem, demand) for demand in rounds.demands])
        old, new = self.previous.cells_on(problem), OldCells.placed(anew.demand, anew.placement)
        sink = hop_sinks(routes.next_hop, routes.hops.rx)
        is_late = np.isin(sink, sink[new.hop[draft.placement.slot >= self.most_data_slots]])
        return self._mended(rounds, old.only(~is_late[old.hop]).joined(new.only(is_late[new.hop])))

    def _accepts(self, draft: Draft) -> bool:
        """Whether a draft is short enough, within the limits, and as safe as the fresh one."""
        options = self.drafter.options
        return (
            draft.data_slots <= self.most_data_slots
            and self._length(draft) <= self.longest_frame
            and not draft.excess_cells(options)
            and draft.nodes_at_risk(options) <= self.fresh.nodes_at_risk(options)
        )

    def _disturbance(self, draft: Draft) -> float:
        old = self.previous.plan
        is_longer = self._length(draft) > old.length
        return self.previous.changed_cells(draft) + is_longer * _WORTH_OF_THE_LENGTH * len(
            old.cells
        )

    def _length(self, draft: Draft) -> int:
        return frame_length(FIRST_DATA_SLOT + draft.data_slots, self.drafter.hopping)
