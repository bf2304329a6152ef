"""The seam between a scheduler and whatever drives it: the frame builder or the simulator."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.errors import InputError
from airthrift.mesh.interference import Rule, conflict_graph
from airthrift.mesh.network import Network
from airthrift.mesh.routing import Routes


@dataclass(frozen=True, eq=False)
class Problem:
    """What stays the same from slot to slot. Its links are the hops of the routes."""

    network: Network
    routes: Routes
    rule: Rule = "acknowledged"
    channels: int = 1

    @cached_property
    def conflicts(self) -> sparse.csr_array:
        """Links that cannot send together on one channel. High-speed links conflict with none."""
        hops = self.routes.hops
        return conflict_graph(self.network, hops.tx, hops.rx, hops.high, self.rule)

    @property
    def rivals(self) -> Indices:
        """How many links each link conflicts with."""
        return np.asarray(np.diff(self.conflicts.indptr), np.int32)

    @property
    def conflict_pairs(self) -> tuple[Integers, Indices]:
        """The two links of each entry of ``conflicts``, so each pair in both orders."""
        return np.repeat(np.arange(len(self.routes)), self.rivals), self.conflicts.indices


@dataclass(frozen=True, eq=False)
class SlotState:
    """What a scheduler sees of one slot and channel. Each array has one entry a link."""

    slot: int
    queue: Integers
    """Packets waiting to cross the link."""
    capacity: Floats
    """Packets that the link can carry in this slot."""
    weight: Floats
    """What sending now is worth to the driver; 0 where the link cannot be chosen."""


Policy = Callable[[SlotState], ArrayLike]
"""Returns the numbers of the links that send."""


class Scheduler(Protocol):
    """Chooses links that do not conflict. It is asked once for each channel of each slot."""

    def start(self, problem: Problem, seed: int) -> Policy:
        """Prepare for one run; whatever the run remembers lives in the policy."""


def ask(policy: Policy, state: SlotState) -> Bools:
    """A policy's choice as a mask, less any link that could not be chosen."""
    links = np.asarray(policy(state))
    count = len(state.weight)
    if links.size and (links.dtype.kind not in "iu" or links.min() < 0 or links.max() >= count):
        raise InputError(f"a scheduler must return link numbers from 0 to {count - 1}")
    chosen = np.zeros(count, np.bool_)
    chosen[links.astype(np.int64)] = True
    return chosen & (state.weight > 0)
