"""Lower bounds on the data slots of any frame that gives these hops these cells."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from airthrift.arrays import Indices, Integers
from airthrift.compiled import kernel
from airthrift.mesh.problem import Problem
from airthrift.mesh.slotframe.demand import Demand

_LISTED = 10


@dataclass(frozen=True)
class Bottleneck:
    """A part of the network that alone needs ``slots`` data slots."""

    kind: Literal["sink", "subtree", "clique", "path", "capacity"]
    nodes: tuple[str, ...]
    slots: int

    def __str__(self) -> str:
        names = ", ".join(self.nodes[:6]) + (", ..." if len(self.nodes) > 6 else "")
        return {
            "sink": f"the radio of sink {names}",
            "subtree": f"the radio of node {names}, which carries its subtree",
            "clique": f"the channels shared by the links from {names}",
            "path": f"the length of the route from {names}",
            "capacity": f"the capacity of the high-speed link from {names}",
        }[self.kind]


def bottlenecks(problem: Problem, demand: Demand) -> tuple[Bottleneck, ...]:
    """The worst bottlenecks first; the first one's ``slots`` is the lower bound."""
    found = [*_radios(problem, demand), *_paths(problem, demand), *_capacities(problem, demand)]
    # Cliques far below the other bounds are not worth searching for or listing.
    found += _cliques(problem, demand, max((each.slots for each in found), default=0) // 2)
    return tuple(sorted(found, key=lambda each: -each.slots)[:_LISTED])


def clique_cells(problem: Problem, cells: Integers) -> Integers:
    """For each hop, the cells of the heaviest clique of conflicts found around it."""
    graph = problem.conflicts
    return _grow_cliques(graph.indptr, graph.indices, cells, np.argsort(-cells, kind="stable"))[0]


def _largest(slots: Integers) -> list[int]:
    return [int(each) for each in np.argsort(-slots, kind="stable")[:_LISTED] if slots[each] > 0]


def _radios(problem: Problem, demand: Demand) -> list[Bottleneck]:
    """A radio does one thing a slot, and its last packet still has to cross the later hops."""
    network, routes = problem.network, problem.routes
    used = (demand.cells > 0) & ~routes.hops.high
    after = np.full(len(network), len(routes))
    for end in (routes.hops.tx, routes.hops.rx):
        np.minimum.at(after, end[used], routes.depth[used] - 1)
    cells = routes.radio_load(demand.cells, len(network)).astype(np.int64)
    slots = np.where(cells > 0, cells + after, 0)
    return [
        Bottleneck(
            "sink" if network.is_sink[node] else "subtree", (network.ids[node],), int(slots[node])
        )
        for node in _largest(slots)
    ]


def _paths(problem: Problem, demand: Demand) -> list[Bottleneck]:
    routes = problem.routes
    slots = np.where(demand.own > 0, routes.depth, 0)
    return [
        Bottleneck("path", problem.network.names([routes.hops.tx[hop]]), int(slots[hop]))
        for hop in _largest(slots)[:1]
    ]


def _capacities(problem: Problem, demand: Demand) -> list[Bottleneck]:
    hops = problem.routes.hops
    _, first, arc = np.unique(hops.keys, return_index=True, return_inverse=True)
    cells = np.bincount(arc, demand.cells * hops.high, len(first))
    slots = np.ceil(cells / np.floor(hops.capacity[first])).astype(np.int64)
    return [
        Bottleneck("capacity", problem.network.names([hops.tx[first[each]]]), int(slots[each]))
        for each in _largest(slots)
    ]


def _cliques(problem: Problem, demand: Demand, least_slots: int) -> list[Bottleneck]:
    """Links that all conflict need a channel each, so only ``channels`` of them fit in a slot."""
    graph, routes, cells = problem.conflicts, problem.routes, demand.cells
    seeds = np.argsort(-cells, kind="stable")
    seeds = seeds[(graph @ cells + cells)[seeds] > least_slots * problem.channels]
    weight, seed_of = _grow_cliques(
        graph.indptr, graph.indices, cells, seeds[~routes.hops.high[seeds]]
    )
    found = []
    for seed in dict.fromkeys(seed_of[_largest(weight)].tolist()):
        members = _grow_clique(
            graph.indptr, graph.indices, cells, seed, np.zeros(len(cells), np.int64)
        )
        members = members[np.argsort(-routes.depth[members], kind="stable")]
        # The members at some depth or more must also leave time for their later hops.
        slots = -(-np.cumsum(cells[members]) // problem.channels) + routes.depth[members] - 1
        senders = routes.hops.tx[members[: slots.argmax() + 1]][::-1]
        found.append(Bottleneck("clique", problem.network.names(senders), int(slots.max())))
    return found


@kernel
def _grow_cliques(
    indptr: Indices, indices: Indices, cells: Integers, seeds: Integers
) -> tuple[Integers, Integers]:
    """The weight and seed of the heaviest clique that each hop was found in."""
    weight, seed_of = np.zeros(len(cells), np.int64), np.full(len(cells), -1)
    mark = np.zeros(len(cells), np.int64)
    for seed in seeds:
        # A large clique has nearly the same neighbourhood from each member: do not grow it again.
        if weight[seed] > 0 and (
            indptr[seed + 1] - indptr[seed] > 200 or cells[seed] * 20 < weight[seed]
        ):
            continue
        members = _grow_clique(indptr, indices, cells, seed, mark)
        total = 0
        for member in members:
            total += cells[member]
        for member in members:
            if total > weight[member]:
                weight[member], seed_of[member] = total, seed
    return weight, seed_of


@kernel
def _grow_clique(
    indptr: Indices, indices: Indices, cells: Integers, seed: int, mark: Integers
) -> Indices:
    """Add the heaviest common neighbour until none is left. ``mark`` is scratch space."""
    candidates = indices[indptr[seed] : indptr[seed + 1]].copy()
    members = np.empty(len(candidates) + 1, np.int32)
    members[0], size, count = seed, 1, len(candidates)
    while count:
        heaviest = candidates[0]
        for other in candidates[:count]:
            if cells[other] > cells[heaviest]:
                heaviest = other
        if cells[heaviest] == 0:
            break
        members[size], size = heaviest, size + 1
        for other in indices[indptr[heaviest] : indptr[heaviest + 1]]:
            mark[other] = heaviest + 1
        kept = 0
        for other in candidates[:count]:
            if mark[other] == heaviest + 1:
                candidates[kept], kept = other, kept + 1
        count = kept
    return members[:size]
