"""A quick stand-in for the planner, which proposes and ranks choices of nodes to upgrade."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from airthrift.arrays import Floats, Indices, Integers
from airthrift.mesh.network import Arcs
from airthrift.mesh.placement.annealing import Nearest, Ways, anneal, find_nearest, swap_cost
from airthrift.mesh.planning import Drafter
from airthrift.mesh.routing import assemble_routes, shortest_parents
from airthrift.mesh.routing.shortest import WEAK_QUALITY, arc_costs, outward_graph
from airthrift.mesh.slotframe import PlanOptions

Choice = tuple[int, ...]
"""Places in ``Estimate.candidates``, in ascending order."""

_MOST_DISTANCES, _DISTANCES_AT_ONCE = 20_000_000, 2_000_000
_NEARBY, _MOST_SWAPS = 16, 2_000
_MOVES_AN_UPGRADE, _FEWEST_MOVES, _ANNEALING_STEPS = 2_000, 20_000, 40_000_000
_UPLINK_COST = {"balanced": -1e-3, "shortest": 1.0 - 1e-3}
"""Shortest routes count an uplink as a hop, and balanced ones find it free; it wins all ties."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """The ways from every sender to the nodes that could be upgraded."""

    senders: Indices
    """The nodes that send on a low-speed radio."""
    candidates: Integers
    """All senders or, in a large network, a sample of them."""
    ways: Ways

    @classmethod
    def of(cls, drafter: Drafter, least_candidates: int) -> "Estimate":
        """Measure the ways, on the links and by the metric that the planner will use."""
        network, arcs, options = drafter.network, drafter.arcs, drafter.options
        parent_arc = shortest_parents(network, arcs, options.metric)
        tree = assemble_routes(replace(network, routes=()), arcs, parent_arc)
        is_low = ~tree.hops.high
        senders = tree.hops.tx[is_low]
        packets = np.ceil(network.traffic[senders])
        # A route's exit is at the end of its last low-speed hop.
        exit_node = tree.sum_to_sink(np.where(tree.is_last_low, tree.hops.rx, 0.0))
        exits, old_exit = np.unique(exit_node[is_low], return_inverse=True)
        old_distance = tree.sum_to_sink(_costs(tree.hops, options))[is_low]

        most = max(least_candidates, _MOST_DISTANCES // max(len(senders), 1))
        places = _sample(
            np.bincount(old_exit, packets + 1e-3)[old_exit].astype(float), most, options.seed
        )
        graph = outward_graph(network, arcs, _costs(arcs, options))[0]
        distance = _distances(graph, senders[places], senders, old_distance.max(initial=0) + 2)
        distance += np.float32(_UPLINK_COST[options.routes])
        nearby = np.argsort(distance[:, places], axis=1, kind="stable")[:, 1 : _NEARBY + 1]
        ways = Ways(
            distance,
            np.ascontiguousarray(nearby, np.int32),
            packets,
            old_distance.astype(np.float32),
            old_exit.astype(np.int32),
            len(exits),
        )
        return cls(senders, senders[places].astype(np.int64), ways)

    def nodes(self, choice: Choice) -> Integers:
        """The node numbers of a choice, in the network's order."""
        return np.sort(self.candidates[list(choice)])

    def extended(self, choice: Choice, count: int, first_node: int) -> Choice:
        """A choice, filled up to ``count``: near one node first, then farthest from any exit."""
        ways, places = self.ways, list(choice)
        distance = np.minimum(ways.old_distance, ways.distance[places].min(axis=0, initial=np.inf))
        sender = np.argmax(self.senders == first_node)
        while len(places) < count:
            gap = ways.distance[:, sender].clip(max=1e9)
            gap[places] = np.inf
            places.append(int(gap.argmin()))
            distance = np.minimum(distance, ways.distance[places[-1]])
            sender = np.argmax(distance * ways.packets)
        return tuple(sorted(places))

    def annealed(self, choice: Choice, evenness: float, random: np.random.Generator) -> Choice:
        """A better choice of that size. ``evenness`` weighs the exits' load against the ways."""
        count, best = len(choice), np.array(choice)
        if count < len(self.candidates):
            # A move costs a step a sender; one that is made costs that again for every upgrade.
            affordable = max(_ANNEALING_STEPS / len(self.ways.packets), _FEWEST_MOVES)
            draws = random.random(
                (int(min(_MOVES_AN_UPGRADE * count, affordable / (1 + count / 4))), 4)
            )
            anneal(self.ways, best.copy(), best, draws, evenness, *self._scratch(count))
        return tuple(sorted(best.tolist()))

    def swaps(self, choice: Choice, evenness: float) -> list[Choice]:
        """Choices that differ from this one in one node, the most promising first."""
        nearest, load = self._scratch(len(choice))
        find_nearest(self.ways, np.array(choice), nearest)
        is_small = len(choice) * len(self.candidates) <= _MOST_SWAPS
        rated = [
            (swap_cost(self.ways, nearest, load, which, new, evenness), old, new)
            for which, old in enumerate(choice)
            for new in (range(len(self.candidates)) if is_small else self.ways.nearby[old].tolist())
            if new not in choice
        ]
        return [tuple(sorted({*choice, new} - {old})) for _, old, new in sorted(rated)]

    def _scratch(self, count: int) -> tuple[Nearest, Floats]:
        shape = (2, len(self.ways.packets))
        nearest = Nearest(np.empty(shape, np.float32), np.empty(shape, np.int32))
        return nearest, np.empty(count + self.ways.old_exits)


def _costs(arcs: Arcs, options: PlanOptions) -> Floats:
    # A last-resort link is dear, but must not drown every other difference.
    cost = arc_costs(arcs, options.metric).clip(max=2 / WEAK_QUALITY)
    return np.where(arcs.high & (options.routes == "balanced"), 0.1, cost)


def _sample(weight: Floats, most: int, seed: int) -> Integers:
    """All places or, of too many, a sample that favours the senders behind busy exits."""
    if len(weight) <= most:
        return np.arange(len(weight))
    chance = weight**2 / (weight**2).sum()
    return np.sort(np.random.default_rng(seed).choice(len(weight), most, False, chance))


def _distances(
    graph: sparse.csr_array, sources: Indices, targets: Indices, limit: float
) -> NDArray[np.float32]:
    distance = np.empty((len(sources), len(targets)), np.float32)
    step = max(1, _DISTANCES_AT_ONCE // graph.shape[0])
    for start in range(0, len(sources), step):
        found = dijkstra(graph, indices=sources[start : start + step], limit=limit)
        distance[start : start + step] = found[:, targets]
    return distance
