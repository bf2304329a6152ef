"""The least time in which links can meet their demands: a linear programme over schedules.

There are too many schedules to list. They are generated as needed: the prices of the programme so
far are the weights of an independent-set problem whose answer is the next schedule.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from airthrift.arrays import Bools, Floats
from airthrift.mesh.solvers.exact import exact, exact_workspace
from airthrift.mesh.solvers.greedy import greedy, greedy_workspace

TOLERANCE = 2e-3

MAX_ROUNDS = 80
_SCHEDULES_A_ROUND = 12
_STEPS = 1_000_000
_NEGLIGIBLE = 1e-9
_WORTH_KEEPING = 0.85
"""A schedule in use is worth 1 at the present prices. Those far below only slow the solver."""


class Airtime(NamedTuple):
    """No way of sharing time takes less than ``bound``, and one that was found takes ``found``."""

    bound: float
    found: float
    rounds: int


def least_airtime(
    conflicts: sparse.csr_array,
    radios: sparse.csr_array,
    channels: int,
    demand: Floats,
    known: float,
) -> Airtime:
    """``radios`` joins links that conflict on any channel. Any time up to ``known`` will do."""
    schedules = _Schedules(conflicts, radios, channels)
    columns, found = _fill(schedules, conflicts, demand)
    bound, rounds = known, 0
    while rounds < MAX_ROUNDS and found > bound * (1 + TOLERANCE):
        rounds += 1
        found, prices = _share_time(columns, demand)
        better = [new for new in schedules.near(prices) if prices @ new > 1 + TOLERANCE]
        if not better and found > bound * (1 + TOLERANCE):
            best, is_proved = schedules.heaviest(prices)
            if is_proved:
                bound = max(bound, found / max(float(prices @ best), 1.0))
            better = [best] if prices @ best > 1 + _NEGLIGIBLE else []
        if not better:
            break
        columns = [old for old in columns if prices @ old > _WORTH_KEEPING] + better
    return Airtime(bound, max(found, bound), rounds)


class _Schedules:
    """Sets of links that can share a slot, found in a graph with a vertex a link and channel."""

    def __init__(
        self, conflicts: sparse.csr_array, radios: sparse.csr_array, channels: int
    ) -> None:
        same, itself = np.eye(channels), sparse.eye_array(conflicts.shape[0])
        graph = (sparse.kron(same, conflicts) + sparse.kron(1 - same, radios + itself)).tocsr()
        graph.eliminate_zeros()
        self._graph, self._channels = graph, channels
        self._greedy = greedy_workspace(graph.indptr, graph.indices)
        self._selected = np.zeros(graph.shape[0], np.bool_)
        self._random = np.random.default_rng(0)

    def first_fit(self, priority: Floats) -> Bools:
        greedy(self._greedy, np.tile(priority, self._channels), self._selected)
        return self._links()

    def near(self, prices: Floats) -> list[Bools]:
        noise = self._random.uniform(0.3, 1.0, (_SCHEDULES_A_ROUND, len(prices)))
        return [self.first_fit((prices + _NEGLIGIBLE) * factors) for factors in noise]

    def heaviest(self, prices: Floats) -> tuple[Bools, bool]:
        space = exact_workspace(self._graph.indptr, self._graph.indices)
        is_proved = exact(space, np.tile(prices, self._channels), self._selected, _STEPS)
        # Links without a price ride along for free, which spares later rounds.
        priority = self._selected + self._random.uniform(0.1, 0.9, len(self._selected))
        greedy(self._greedy, priority, self._selected)
        return self._links(), is_proved

    def _links(self) -> Bools:
        return np.asarray(self._selected.reshape(self._channels, -1).any(axis=0))


def _fill(
    schedules: _Schedules, conflicts: sparse.csr_array, demand: Floats
) -> tuple[list[Bools], float]:
    """Serve the most crowded links first, until one of them is done; often this is optimal."""
    left, columns, time = demand.copy(), [], 0.0
    while left.any():
        column = schedules.first_fit((conflicts @ left + left) * np.sqrt(left))
        span = left[column].min()
        left[column] -= span
        columns.append(column)
        time += span
    return columns, time


def _share_time(columns: list[Bools], demand: Floats) -> tuple[float, Floats]:
    from scipy.optimize import linprog  # slow to import, and seldom needed

    serves = sparse.csc_array(np.array(columns, np.float64).T)
    result = linprog(np.ones(len(columns)), A_ub=-serves, b_ub=-demand, options={"presolve": False})
    return result.fun, (-result.ineqlin.marginals).clip(min=0)
