"""The previous plan, as it bears on the changed network."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from airthrift.arrays import Bools, Floats, Integers
from airthrift.mesh.balancing.balancer import GOOD_QUALITY
from airthrift.mesh.network import Arcs, Network
from airthrift.mesh.network.links import find_keys, link_keys
from airthrift.mesh.problem import Problem
from airthrift.mesh.replanning.mending import OldCells
from airthrift.mesh.routing import Routes
from airthrift.mesh.slotframe import Plan
from airthrift.mesh.slotframe.draft import Draft
from airthrift.mesh.slotframe.figures import hop_packets
from airthrift.mesh.slotframe.plan import FIRST_DATA_SLOT

_NOTABLY_WORSE = 0.9


@dataclass(frozen=True, eq=False)
class Previous:
    """Nodes are matched by id. ``arcs`` are those of the changed ``network``."""

    plan: Plan
    network: Network
    arcs: Arcs

    @cached_property
    def _number(self) -> Integers:
        return np.array([self.network.index.get(name, -1) for name in self.plan.ids])

    @cached_property
    def _arc(self) -> Integers:
        """The present arc of each old hop, or -1."""
        hops, number = self.plan.hops, self._number
        return find_keys(self.arcs.keys, link_keys(number[hops.tx], number[hops.rx], hops.high))

    @cached_property
    def packets(self) -> Floats:
        """What each arc carried."""
        carried = np.bincount(self._arc + 1, hop_packets(self.plan), len(self.arcs) + 1)
        return carried[1:].astype(np.float64)

    @property
    def is_sound(self) -> Bools:
        """Whether each arc was in use, and has not turned poor since."""
        least = np.minimum(_NOTABLY_WORSE * self.plan.hops.quality, GOOD_QUALITY)
        sound = self._arc[self.arcs.quality[self._arc] >= least]
        return np.isin(np.arange(len(self.arcs)), sound)

    def cells_on(self, problem: Problem) -> OldCells:
        """The old cells that lie on the problem's routes and channels."""
        cells, old_keys = self.plan.cells, np.append(self.arcs.keys, -1)[self._arc]
        hop = np.append(_matching_hops(problem.routes.hops.keys, old_keys), -1)[cells.hop]
        fits = (hop >= 0) & (cells.channel >= 0) & (cells.channel < problem.channels)
        return OldCells(hop, cells.slot - np.int32(FIRST_DATA_SLOT), cells.channel).only(fits)

    def rounds_on(self, routes: Routes) -> Integers:
        """The round in which each hop's sender first sent, or its next hop's if that is later."""
        cells, starts = self.plan.cells, np.array(self.plan.round_starts)
        if len(starts) == 1:
            return np.zeros(len(routes), np.int64)
        senders, first_cell = np.unique(cells.tx, return_index=True)
        by_node = np.zeros(len(self.network) + 1, np.int64)
        by_node[self._number[senders]] = np.searchsorted(
            starts[1:], cells.slot[first_cell] - FIRST_DATA_SLOT, "right"
        )
        rounds = [*by_node[routes.hops.tx].tolist(), 0]
        for hop, after in enumerate(routes.next_hop.tolist()):
            rounds[hop] = max(rounds[hop], rounds[after])
        return np.array(rounds[:-1], np.int64)

    def changed_cells(self, draft: Draft) -> int:
        """Cells that a draft adds and removes."""
        old, new = self.cells_on(draft.problem), OldCells.placed(draft.demand, draft.placement)
        kept = np.isin(_cell_keys(new), _cell_keys(old)).sum()
        return int(len(self.plan.cells) + len(new.hop) - 2 * kept)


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
