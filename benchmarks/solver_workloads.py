"""The conflict graphs on which the slot solvers are measured."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from airthrift.mesh import Deployment, Network, conflict_graph, generate, shortest_routes
from airthrift.mesh.network import Arcs, usable_arcs
from airthrift.mesh.network.geometry import distances_m

RANGE_M = 25.0


@dataclass(frozen=True)
class Workload:
    """A conflict graph with uniform random weights."""

    name: str
    conflicts: sparse.csr_array
    weights: np.ndarray


def sparse_workload(nodes: int, seed: int = 0) -> Workload:
    """30 nodes a hectare, one in six multi-link, one parent each on a shortest route."""
    network = deploy(nodes, 30, 1 / 6, seed)
    return _weigh(f"sparse {nodes:,}", _routed_conflicts(network, parents=1), seed)


def dense_workload(nodes: int, seed: int = 0) -> Workload:
    """100 nodes a hectare, 2% multi-link, two parents on shortest routes where there are two."""
    network = deploy(nodes, 100, 0.02, seed)
    return _weigh(f"dense {nodes:,}", _routed_conflicts(network, parents=2), seed)


def nearest_workload(nodes: int, seed: int = 0) -> Workload:
    """As dense, with the two nearest neighbours as parents. Far less of this graph reduces."""
    network = deploy(nodes, 100, 0.02, seed)
    arcs = usable_arcs(network)
    length_m = distances_m(network.positions_m, arcs.tx, arcs.rx)
    return _weigh(f"nearest {nodes:,}", _parent_conflicts(network, arcs, length_m, parents=2), seed)


def deploy(nodes: int, per_hectare: float, multi_link_share: float, seed: int) -> Network:
    """Nodes uniform in a square; the one data centre counts as a multi-link node."""
    multi_link = round(nodes * multi_link_share)
    side_m = 100 * math.sqrt(nodes / per_hectare)
    return generate(
        Deployment(nodes - multi_link, multi_link - 1, side_m=side_m, range_m=RANGE_M), seed
    )


def _routed_conflicts(network: Network, parents: int) -> sparse.csr_array:
    routes, arcs = shortest_routes(network, "hops"), usable_arcs(network)
    depth = np.zeros(len(network), np.int64)
    depth[routes.hops.tx] = routes.depth
    arcs = arcs[depth[arcs.rx] < depth[arcs.tx]]
    return _parent_conflicts(network, arcs, arcs.rx, parents)


def _parent_conflicts(
    network: Network, arcs: Arcs, cost: np.ndarray, parents: int
) -> sparse.csr_array:
    """Conflicts among the cheapest arcs of each single-link node."""
    arcs = arcs[np.lexsort((cost, arcs.tx))]
    rank = np.arange(len(arcs)) - np.searchsorted(arcs.tx, arcs.tx)
    arcs = arcs[(rank < parents) & ~(network.is_multi_link | network.is_sink)[arcs.tx]]
    return conflict_graph(network, arcs.tx, arcs.rx, arcs.high, "receiver")


def _weigh(name: str, conflicts: sparse.csr_array, seed: int) -> Workload:
    return Workload(name, conflicts, np.random.default_rng(seed).random(conflicts.shape[0]))
