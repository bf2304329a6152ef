"""The conflict graphs on which the slot solvers are measured."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from time import perf_counter

import numpy as np
from scipy import sparse

from airthrift.mesh import (
    Deployment,
    Network,
    conflict_graph,
    generate,
    read_network,
    shortest_routes,
    solve,
)
from airthrift.mesh.network import Arcs, usable_arcs
from airthrift.mesh.network.geometry import distances_m
from airthrift.mesh.schedulers.solving import Method, Solution
from benchmarks.harness import FIELD_DATA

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


def real_networks() -> Iterator[tuple[str, Network]]:
    """Measured networks. Where no sink is marked, the best connected node is one."""
    for name, file, range_m in [
        ("Grenoble", "grenoble.k7.gz", None),
        ("Leipzig", "leipzig-meshviewer.json", None),
        ("Ninux Roma", "ninux-roma.netjson.json", None),
        ("OTNS office", "otns-office_200.yaml", None),
        ("Intel lab", "intel-lab-mote_locs.txt", 10.0),
    ]:
        network = read_network(FIELD_DATA / "mesh" / file, range_m=range_m)
        has_sink = network.is_sink.any()
        yield name, network if has_sink else network.with_sinks(network.sink_candidates(1))


def real_workloads() -> Iterator[Workload]:
    """All usable links of each measured network; the routed ones where only positions are known."""
    for name, network in real_networks():
        is_layout = name in ("OTNS office", "Intel lab")
        arcs = shortest_routes(network).hops if is_layout else usable_arcs(network)
        conflicts = conflict_graph(network, arcs.tx, arcs.rx, arcs.high, "receiver")
        yield _weigh(f"{name}, {len(arcs):,} links", conflicts, 0)


def timed_solve(
    workload: Workload, method: Method = "exact", limit_s: float | None = None
) -> tuple[float, Solution]:
    """The whole call of ``solve``, its input checks included, once its code is loaded."""
    solve(sparse.csr_array((1, 1)), [1.0], method=method)
    started = perf_counter()
    solution = solve(workload.conflicts, workload.weights, method=method, time_limit_s=limit_s)
    return perf_counter() - started, solution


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
