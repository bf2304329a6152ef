"""The search for the fewest changes that give a frame nearly as short as a fresh plan's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from airthrift.compiled import Bools, Floats, Integers
from airthrift.errors import InputError
from airthrift.mesh.balancing import Balancer
from airthrift.mesh.balancing.balancer import GOOD_QUALITY
from airthrift.mesh.network import Network
from airthrift.mesh.network.links import find_keys, link_keys
from airthrift.mesh.planning import Drafter, best_draft, nodes_at_risk
from airthrift.mesh.problem import Problem
from airthrift.mesh.replanning.mending import OldCells, mend
from airthrift.mesh.routing import shortest_parents
from airthrift.mesh.slotframe import Plan, PlanOptions
from airthrift.mesh.slotframe.builder import Placement, place_cells
from airthrift.mesh.slotframe.demand import Demand
from airthrift.mesh.slotframe.draft import Draft
from airthrift.mesh.slotframe.figures import hop_packets
from airthrift.mesh.slotframe.hopping import frame_length
from airthrift.mesh.slotframe.plan import SHARED_SLOT
from airthrift.mesh.slotframe.rounds import fits_queues
from airthrift.progress import Progress, silent

STRETCH = 0.1

_FIRST_DATA_SLOT = SHARED_SLOT + 1
_TRIALS, _FEWEST_TRIALS, _TRIAL_WORK = 60, 4, 600_000
_SECOND_CHANCES = 10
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
    if not 0 <= stretch <= 100:
        raise InputError(f"the stretch must be from 0 to 100, not {stretch}")
    drafter = Drafter.of(network, options or options_of(previous))
    fresh = best_draft(drafter, progress=progress)
    search = _Search.of(drafter, previous, fresh, stretch)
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
    previous: Plan
    fresh: Draft
    most_data_slots: int
    longest_frame: int
    old_arc: Integers
    """The present arc of each of the previous plan's hops, or -1."""
    is_poor: Bools
    """Whether that arc has become so much worse that its sender should look for another."""

    @classmethod
    def of(cls, drafter: Drafter, previous: Plan, fresh: Draft, stretch: float) -> "_Search":
        arcs, hops, options = drafter.arcs, previous.hops, drafter.options
        number = np.array([drafter.network.index.get(name, -1) for name in previous.ids])
        old_arc = find_keys(arcs.keys, link_keys(number[hops.tx], number[hops.rx], hops.high))
        is_poor = arcs.quality[old_arc] < np.minimum(0.9 * hops.quality, GOOD_QUALITY)
        length = frame_length(_FIRST_DATA_SLOT + fresh.data_slots, drafter.hopping)
        carried = (options.interval_s or np.inf) * 1000 / options.slot_ms
        return cls(
            drafter,
            previous,
            fresh,
            int(fresh.data_slots * (1 + stretch) + 1e-9),
            int(min(length * (1 + stretch), carried) + 1e-9),
            old_arc,
            is_poor,
        )

    def best(self, progress: Progress) -> Draft:
        """The accepted draft with the fewest changes. Near misses get a second chance."""
        drafts = list(self.drafts(progress))
        accepted = list(filter(self.accepts, drafts))
        if not accepted:
            shortest = sorted(drafts, key=lambda draft: draft.data_slots)[:_SECOND_CHANCES]
            accepted = list(filter(self.accepts, map(self._with_late_trees_rebuilt, shortest)))
        return min([*accepted, self.fresh], key=self.changed_cells)

    def drafts(self, progress: Progress) -> Iterator[Draft]:
        """The old routes, mended; then those that annealing finds at various levels of load."""
        network, arcs, options = self.drafter.network, self.drafter.arcs, self.drafter.options
        scale = np.ones(len(arcs))
        scale[self.old_arc[(self.old_arc >= 0) & ~self.is_poor]] = _KEPT_ARC_COST[options.routes]
        start = shortest_parents(network, arcs, options.metric, scale)
        yield (first := self._mended(start))
        if options.routes == "shortest" or (self.accepts(first) and not self.changed_cells(first)):
            return
        trials = int(np.clip(_TRIAL_WORK // len(self.previous.cells), _FEWEST_TRIALS, _TRIALS))
        random, seen = np.random.default_rng(options.seed), {start.tobytes()}
        balancer = Balancer(network, arcs, start, options.target, options.seed)
        for trial in range(trials):
            progress("keeping cells in place", trial / trials)
            level = self.most_data_slots * random.uniform(0.8, 1.05)
            parent_arc = balancer.near(self._packets_before, level, 10 ** random.uniform(-1, 0.5))
            if parent_arc.tobytes() not in seen:
                seen.add(parent_arc.tobytes())
                yield self._mended(parent_arc)

    def accepts(self, draft: Draft) -> bool:
        """Whether a draft is short enough, within the limits, and as safe as the fresh one."""
        options, slots = self.drafter.options, draft.data_slots
        return (
            slots <= self.most_data_slots
            and frame_length(_FIRST_DATA_SLOT + slots, self.drafter.hopping) <= self.longest_frame
            and not draft.excess_cells(options)
            and fits_queues(draft.problem.routes, draft.demand.packets, options.max_queue)
            and nodes_at_risk(draft, options) <= nodes_at_risk(self.fresh, options)
        )

    def changed_cells(self, draft: Draft) -> int:
        """Cells added and removed."""
        old, new = self._old_cells(draft.problem), _placed_cells(draft.demand, draft.placement)
        kept = np.isin(_cell_keys(new), _cell_keys(old)).sum()
        return int(len(self.previous.cells) + len(new.hop) - 2 * kept)

    @cached_property
    def _packets_before(self) -> Floats:
        packets, arcs = hop_packets(self.previous), len(self.drafter.arcs)
        return np.bincount(self.old_arc + 1, packets, arcs + 1)[1:].astype(np.float64)

    def _mended(self, parent_arc: Integers) -> Draft:
        problem, demand = self.drafter.sized(parent_arc, self.previous.headroom)
        return Draft(problem, demand, mend(problem, demand, self._old_cells(problem)))

    def _with_late_trees_rebuilt(self, draft: Draft) -> Draft:
        """Start the trees that overrun the frame from a fresh order of cells, not the old one."""
        problem, demand, routes = draft.problem, draft.demand, draft.problem.routes
        old, new = self._old_cells(problem), _placed_cells(demand, place_cells(problem, demand))
        sink = routes.sum_to_sink(np.where(routes.next_hop < 0, routes.hops.rx, 0.0))
        is_late = np.isin(sink, sink[new.hop[draft.placement.slot >= self.most_data_slots]])
        mixed = old.only(~is_late[old.hop]).joined(new.only(is_late[new.hop]))
        return Draft(problem, demand, mend(problem, demand, mixed))

    def _old_cells(self, problem: Problem) -> OldCells:
        """The previous cells that lie on the problem's routes, and within the frame allowed."""
        cells, keys = self.previous.cells, np.append(self.drafter.arcs.keys, -1)[self.old_arc]
        hop = np.append(_matching_hops(problem.routes.hops.keys, keys), -1)[cells.hop]
        slot = cells.slot - np.int32(_FIRST_DATA_SLOT)
        fits = (hop >= 0) & (slot >= 0) & (slot < self.most_data_slots)
        fits &= (cells.channel >= 0) & (cells.channel < problem.channels)
        return OldCells(hop, slot, cells.channel).only(fits)


def _placed_cells(demand: Demand, placement: Placement) -> OldCells:
    return OldCells(np.repeat(np.arange(len(demand.cells)), demand.cells), *placement)


def _cell_keys(cells: OldCells) -> Integers:
    keys: Integers = cells.hop << 38 | cells.slot.astype(np.int64) << 6 | cells.channel
    return keys


def _matching_hops(new_keys: Integers, old_keys: Integers) -> Integers:
    """The new hop on each old hop's arc, or -1. Given routes may cross one arc as several hops."""
    new_order, old_order = (np.argsort(keys, kind="stable") for keys in (new_keys, old_keys))
    old_sorted, new_sorted = old_keys[old_order], np.append(new_keys[new_order], -2)
    rank = np.arange(len(old_keys)) - np.searchsorted(old_sorted, old_sorted)
    place = (np.searchsorted(new_sorted[:-1], old_sorted) + rank).clip(max=len(new_keys))
    matches = np.empty(len(old_keys), np.int64)
    matches[old_order] = np.where(
        new_sorted[place] == old_sorted, np.append(new_order, -1)[place], -1
    )
    return matches
