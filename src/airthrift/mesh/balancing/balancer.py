"""The search for balanced routes: what may be chosen, and how it is cooled."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from airthrift.arrays import Floats, Indices, Integers
from airthrift.mesh.balancing.annealing import Choices, Forest, sweep
from airthrift.mesh.network import Arcs, Network
from airthrift.mesh.routing import Routes, assemble_routes
from airthrift.mesh.routing.shortest import WEAK_QUALITY

GOOD_QUALITY = 0.7
"""No node's route moves onto a link below this quality, unless its shortest route is as poor."""

_OFFERS_A_SWEEP = 4
_USUAL_DEPTH = 10
_HIGH_SPEED_TOLL = 0.1


class Balancer:
    """Improves a forest of routes step by step, starting from the shortest."""

    def __init__(
        self, network: Network, arcs: Arcs, shortest: Integers, delivery: float | None, seed: int
    ) -> None:
        tree = assemble_routes(replace(network, routes=()), arcs, shortest)
        given = assemble_routes(network, arcs, np.full(len(network), -1))
        self._allowed = _good_arcs(network, arcs, shortest, tree)
        self._arcs = arcs = arcs[self._allowed]
        quality = arcs.quality.clip(WEAK_QUALITY, 1.0 - 1e-12)
        # Spare cells already make a lossy link dear; without them, its ETX does.
        self._tolls = np.where(arcs.high, _HIGH_SPEED_TOLL, 1.0 if delivery else 1.0 / quality)
        self._choices = Choices(
            np.searchsorted(arcs.tx, np.arange(len(network) + 1)),
            arcs.rx,
            *_cell_model(quality, delivery),
            np.where(arcs.high, 1.0 / arcs.capacity, -1.0),
            self._tolls.copy(),
            np.zeros(len(arcs)),
        )
        self._crowding = np.zeros(len(network))
        parent_arc = np.where(shortest < 0, -1, np.searchsorted(self._allowed, shortest))
        self._forest = _loaded_forest(network, tree, self._choices, parent_arc)
        given_cells = given.carried(given.own_packets(network.traffic)) / given.hops.mean_quality
        self._forest.busy[:] += given.radio_load(given_cells, len(network))
        offers = round(_OFFERS_A_SWEEP * min(1.0, _USUAL_DEPTH / tree.depth.mean()))
        nodes = _neighbours_together(self._choices)
        self._nodes = np.repeat(nodes[shortest[nodes] >= 0], max(1, offers))
        self._random = np.random.default_rng(seed)

    @property
    def parent_arc(self) -> Integers:
        """The arc that each node sends on, or -1."""
        return np.where(self._forest.parent_arc < 0, -1, self._allowed[self._forest.parent_arc])

    @property
    def busiest(self) -> float:
        """The slots that the busiest radio needs, by the annealer's estimate of the cells."""
        slots = self._forest.busy.max()
        senders = np.flatnonzero(self._forest.parent_arc >= 0)
        scale = self._choices.slots_per_cell[self._forest.parent_arc[senders]]
        return float(max(slots, (self._forest.packets[senders] * scale).max()))

    def level_radios(self, on_progress: Callable[[float], None]) -> None:
        """Lower the load of the busiest radio as far as it will go."""
        least, best = np.inf, self._forest
        for done in np.linspace(0.0, 1.0, 60):
            price = 0.2 * 0.25**done
            self._sweep(price, self.busiest * (0.75 + 0.17 * done), 1.75 * price)
            if self.busiest < least:
                least, best = self.busiest, deepcopy(self._forest)
            on_progress(done)
        self._forest = best
        self._shorten(sweeps=15)

    def avoid_crowding(self, crowding: Floats, level: float) -> None:
        """Steer traffic off crowded channels, letting radios fill up to about ``level`` slots.

        ``crowding`` is the share of the frame that the fullest channels at each node need.
        """
        self._crowding = 0.95 * self._crowding + 1.5 * (crowding - 0.7).clip(min=0.0)
        toll = 1.0 + self._crowding[self._arcs.tx] + self._crowding[self._arcs.rx]
        self._choices.toll[:] = np.where(self._arcs.high, self._tolls, self._tolls * toll)
        for temperature in np.linspace(0.07, 0.03, 8):
            self._sweep(0.1, 0.94 * level, temperature)
        self._shorten(sweeps=2)

    def near(self, packets_before: Floats, level: float, price: float) -> Integers:
        """Parents that bring radios towards ``level`` slots, at ``price`` for each changed cell.

        ``packets_before`` is what each arc carried in the plan that is being replaced. The
        balancer's own forest stays as it is.
        """
        start = deepcopy(self._forest)
        self._choices.kept[:] = _estimated_cells(self._choices, packets_before[self._allowed])
        for temperature in np.linspace(0.35, 0.0, 12):
            self._sweep(price, level, price * temperature)
        parent_arc, self._forest = self.parent_arc, start
        return parent_arc

    def _shorten(self, sweeps: int) -> None:
        """Undo the detours that do not help the busiest radio."""
        tiny, level = 1e-6, self.busiest
        for temperature in np.linspace(0.4, 0.0, sweeps):
            self._sweep(tiny, level, tiny * temperature)

    def _sweep(self, price: float, level: float, temperature: float) -> None:
        draws = self._random.random(len(self._nodes))
        scratch = np.zeros(len(self._crowding), np.bool_)
        sweep(self._choices, self._forest, self._nodes, draws, price, level, temperature, scratch)


def _neighbours_together(choices: Choices) -> Indices:
    """An order of visits that keeps the nodes in hand in the processor's cache."""
    count = len(choices.first_arc) - 1
    graph = sparse.csr_array((choices.per_packet, choices.rx, choices.first_arc), (count, count))
    return np.asarray(reverse_cuthill_mckee(graph), np.int32)


def _good_arcs(network: Network, arcs: Arcs, shortest: Integers, tree: Routes) -> Integers:
    """Arcs that leave a node's own link, and the worst link on its route, good or no worse."""
    own = np.ones(len(network))
    own[tree.hops.tx] = tree.hops.quality.clip(max=GOOD_QUALITY)
    worst = np.ones(len(network))
    worst[tree.hops.tx] = own[tree.hops.tx[tree.weakest]]
    is_parent = network.is_sink | (network.is_relay & (shortest >= 0))
    is_good = (arcs.quality >= np.maximum(own[arcs.tx], WEAK_QUALITY)) & (
        worst[arcs.rx] >= worst[arcs.tx]
    )
    is_good &= (shortest[arcs.tx] >= 0) & is_parent[arcs.rx]
    is_good[shortest[shortest >= 0]] = True
    return np.flatnonzero(is_good)


def _cell_model(quality: Floats, delivery: float | None) -> tuple[Floats, Floats]:
    """Fit ``Choices.pooled`` to a lone packet on a hop with a quarter of the allowed failure."""
    if delivery is None:
        return np.ones(len(quality)), np.zeros(len(quality))
    tries = np.log((1.0 - delivery) / 4) / np.log(1.0 - quality)
    return 1.0 / quality, np.where(tries > 1.0, tries + 0.5 - 1.0 / quality, 0.0).clip(min=0.0)


def _estimated_cells(
    choices: Choices, packets: Floats, arc: Integers | slice = slice(None)
) -> Floats:
    cells: Floats = choices.per_packet[arc] * packets + choices.pooled[arc] * np.sqrt(packets)
    return cells


def _loaded_forest(
    network: Network, tree: Routes, choices: Choices, parent_arc: Integers
) -> Forest:
    own = np.ceil(network.traffic)
    own[[route[0] for route in network.routes]] = 0.0
    tx, rx, arc = tree.hops.tx, tree.hops.rx, parent_arc[tree.hops.tx]
    parent, packets = np.full(len(network), -1, np.int32), np.zeros(len(network))
    parent[tx], packets[tx] = rx, tree.carried(own[tx])
    busy = tree.radio_load(_estimated_cells(choices, packets[tx], arc), len(network))
    # A relay must also finish early enough for its last packet to cross the later hops.
    busy[tx] += tree.depth - 1 + tree.hops.high
    return Forest(parent_arc, parent, packets, busy)
