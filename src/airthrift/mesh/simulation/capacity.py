"""Load 1: the highest arrival rate that the routes can sustain under any schedule.

Cliques bound the time that the traffic needs. Links that fit into that time in any case are
removed, and the rest is solved as a linear programme, one crowded region at a time.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from airthrift.arrays import Bools, Floats, Indices, Integers
from airthrift.compiled import kernel
from airthrift.mesh.problem import Problem
from airthrift.mesh.simulation.airtime import MAX_ROUNDS, TOLERANCE, least_airtime
from airthrift.mesh.slotframe.bounds import clique_cells

_REGION_LINKS = 160
_MAX_REGIONS = 8
_CLIQUE_RESOLUTION = 2.0**40


class Capacity(NamedTuple):
    """The most that can be sustained, as a factor on the given rates."""

    rate: float
    is_proved: bool
    """Whether a schedule and a bound agree on it within 0.2%. If not, it is the rate that the
    most crowded regions sustain, each taken alone."""


def sustainable_rate(problem: Problem, rates: Floats, service: Floats) -> Capacity:
    """``rates`` start on each link, which moves ``service`` packets in a slot that it gets."""
    hops = problem.routes.hops
    demand = problem.routes.carried(rates) / service
    arc = np.unique(hops.keys, return_inverse=True)[1]
    high_time = float(np.bincount(arc, demand * hops.high).max())
    demand[hops.high] = 0.0
    if not demand.any():
        # Ample high-speed links alone have no limit: load 1 is then one packet a slot.
        return Capacity(1 / (high_time or float(rates.max())), True)
    scale = float(demand.max())
    time, is_proved = _low_speed_time(problem, demand / scale, high_time / scale)
    return Capacity(1 / (time * scale), is_proved)


def crowded_times(problem: Problem, demand: Floats) -> Floats:
    """For each link, the time that its busiest clique, its sender and its receiver need: 3 rows."""
    hops, unit = problem.routes.hops, (demand.max() or 1.0) / _CLIQUE_RESOLUTION
    cliques = clique_cells(problem, np.round(demand / unit).astype(np.int64)) * unit
    radio = problem.routes.radio_load(demand, len(problem.network))
    return np.where(hops.high, 0.0, [cliques / problem.channels, radio[hops.tx], radio[hops.rx]])


def _low_speed_time(problem: Problem, demand: Floats, at_least: float) -> tuple[float, bool]:
    crowding = crowded_times(problem, demand).max(axis=0)
    bound = time = max(float(crowding.max()), at_least)
    core = _core(problem, demand, time * (1 + TOLERANCE))
    graph = problem.conflicts[core][:, core]
    waiting, is_whole, rounds = crowding[core], True, 0
    for _ in range(_MAX_REGIONS):
        if not waiting.any() or rounds >= MAX_ROUNDS:
            break
        reached = breadth_first_order(graph, waiting.argmax(), return_predecessors=False)
        region = reached[:_REGION_LINKS]
        is_whole &= len(region) == len(reached)
        # The rim of a region that was cut out may be the centre of the next.
        waiting[region if len(region) == len(reached) else region[: _REGION_LINKS // 2]] = 0.0
        conflicts = graph[region][:, region]
        radios = _share_a_radio(problem, core[region])
        airtime = least_airtime(conflicts, radios, problem.channels, demand[core[region]], bound)
        bound, time, rounds = airtime.bound, max(time, airtime.found), rounds + airtime.rounds
    return time, is_whole and not waiting.any() and time <= bound * (1 + TOLERANCE)


def _core(problem: Problem, demand: Floats, time: float) -> Integers:
    indptr, hops = problem.conflicts.indptr, problem.routes.hops
    one, other = problem.conflict_pairs
    shares = np.zeros(len(other), np.bool_)
    for end in (hops.tx[one], hops.rx[one]):
        shares |= (end == hops.tx[other]) | (end == hops.rx[other])
    blocking = np.where(shares, 1.0, 1 / problem.channels)
    return np.flatnonzero(_peel(indptr, other, blocking, demand, time) & (demand > 0))


def _share_a_radio(problem: Problem, links: Integers) -> sparse.csr_array:
    ends = np.column_stack([problem.routes.hops.tx[links], problem.routes.hops.rx[links]])
    shares = (ends[:, None, :, None] == ends[None, :, None, :]).any(axis=(2, 3))
    return sparse.csr_array(shares & ~np.eye(len(links), dtype=np.bool_))


@kernel
def _peel(
    indptr: Indices, indices: Indices, blocking: Floats, demand: Floats, time: float
) -> Bools:
    """Remove again and again each link that fits into ``time`` however its neighbours are placed.

    ``blocking`` is, for each edge, the share of the neighbour's sending that shuts the link out.
    """
    needed, in_core = demand.copy(), np.ones(len(demand), np.bool_)
    removed, count = np.empty(len(demand), np.int32), 0
    for link in range(len(demand)):
        for edge in range(indptr[link], indptr[link + 1]):
            needed[link] += blocking[edge] * demand[indices[edge]]
        if needed[link] <= time:
            in_core[link], removed[count] = False, link
            count += 1
    while count:
        count -= 1
        link = removed[count]
        for edge in range(indptr[link], indptr[link + 1]):
            other = indices[edge]
            needed[other] -= blocking[edge] * demand[link]
            if in_core[other] and needed[other] <= time:
                in_core[other], removed[count] = False, other
                count += 1
    return in_core
