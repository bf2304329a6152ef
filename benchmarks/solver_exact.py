"""Time to a proved optimum, against HiGHS and CP-SAT: ``python -m benchmarks.solver_exact``."""

import math
import statistics
import tracemalloc

from benchmarks import solver_peers as peers
from benchmarks.harness import FIELD_DATA, print_table
from benchmarks.mwis_graphs import load_graphs
from benchmarks.solver_workloads import (
    Workload,
    dense_workload,
    nearest_workload,
    real_workloads,
    sparse_workload,
    timed_solve,
)

PEER_LIMIT_S = 6.0


def median_solve(workload):
    runs = [timed_solve(workload, limit_s=60) for _ in range(5)]
    assert all(solution.optimal for _, solution in runs)
    return statistics.median(seconds for seconds, _ in runs), runs[0][1].weight


def peer_seconds(workload, optimum):
    """HiGHS on edges and on cliques, then CP-SAT on cliques; infinite where there is no proof."""
    cliques = peers.cliques(workload)
    for peer, groups in [
        (peers.highs, peers.edges(workload)),
        (peers.highs, cliques),
        (peers.cp_sat, cliques),
    ]:
        result = peer(workload, groups, PEER_LIMIT_S)
        assert not result.is_proved or math.isclose(result.weight, optimum, rel_tol=1e-6)
        yield result.seconds if result.is_proved else math.inf


def row(workloads):
    ours, theirs, ratios = [], [], []
    for workload in workloads:
        seconds, optimum = median_solve(workload)
        ours.append(seconds)
        theirs.append(list(peer_seconds(workload, optimum)))
        ratios.append(min(*theirs[-1], PEER_LIMIT_S) / seconds)
    medians = [statistics.median(column) for column in (ours, *zip(*theirs, strict=True))]
    cells = [f"{s * 1e3:,.2f}" if s < math.inf else f"over {PEER_LIMIT_S:g} s" for s in medians]
    at_least = "over " if math.inf in map(min, theirs) else ""
    lead = f"{at_least}{statistics.median(ratios):.0f}x"
    return workloads[0].name, len(workloads), *cells, lead, f"{min(ratios):.0f}x"


def groups():
    for make, nodes, seeds in [
        (sparse_workload, 30, 5),
        (sparse_workload, 1_000, 5),
        (sparse_workload, 10_000, 3),
        (sparse_workload, 100_000, 1),
        (dense_workload, 1_000, 5),
        (nearest_workload, 1_000, 1),
    ]:
        yield [make(nodes, seed) for seed in range(seeds)]
    yield from ([workload] for workload in real_workloads())
    graphs = [graph for graph in load_graphs(FIELD_DATA) if "n100_p0.1_" in graph.name][:3]
    yield [Workload("public, 100 links", graph.conflicts, graph.weights) for graph in graphs]


def million_row():
    workload = sparse_workload(1_000_000)
    seconds, _ = median_solve(workload)
    tracemalloc.start()
    timed_solve(workload)
    _, peak_bytes = tracemalloc.get_traced_memory()
    return workload.name, f"{seconds:.2f}", f"{peak_bytes / 1e6:.0f}"


if __name__ == "__main__":
    peers_ms = ["HiGHS, edges (ms)", "HiGHS, cliques (ms)", "CP-SAT, cliques (ms)"]
    titles = ["graph", "draws", "exact (ms)", *peers_ms, "median lead", "least lead"]
    print_table(titles, map(row, groups()))
    print_table(["graph", "exact (s)", "allocated (MB)"], [million_row()])
