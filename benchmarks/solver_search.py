"""Search against CHILS, and on the 500 public graphs: ``python -m benchmarks.solver_search``."""

import numpy as np

from airthrift.mesh import solve
from benchmarks import solver_peers as peers
from benchmarks.harness import FIELD_DATA, print_table
from benchmarks.mwis_graphs import load_graphs
from benchmarks.solver_workloads import (
    dense_workload,
    nearest_workload,
    sparse_workload,
    timed_solve,
)


def chils_rows():
    for make, nodes in [
        (sparse_workload, 10_000),
        (sparse_workload, 100_000),
        (sparse_workload, 1_000_000),
        (dense_workload, 1_000),
        (dense_workload, 10_000),
        (dense_workload, 100_000),
        (nearest_workload, 10_000),
    ]:
        workload = make(nodes)
        best = solve(workload.conflicts, workload.weights, method="search", time_limit_s=2)
        for limit_s in (0.1, 1.0):
            peer = peers.chils(workload, limit_s)
            seconds, ours = timed_solve(workload, "search", peer.seconds / 2)
            known = max(best.weight, ours.weight, peer.weight)
            yield (
                workload.name,
                f"{peer.seconds * 1e3:,.0f}",
                f"{peer.weight / known:.5f}",
                f"{seconds * 1e3:,.0f}",
                f"{ours.weight / known:.5f}" + (", proved" if ours.optimal else ""),
            )


def public_rows():
    graphs = load_graphs(FIELD_DATA)
    optima, published = np.array([(graph.optimum, graph.published) for graph in graphs]).T
    for method, limit_s in [("greedy", None), ("search", 0.005), ("search", 0.05)]:
        solutions = [
            solve(g.conflicts, g.weights, method=method, time_limit_s=limit_s) for g in graphs
        ]
        weights = np.array([solution.weight for solution in solutions])
        yield (
            method if limit_s is None else f"{method}, {limit_s * 1e3:g} ms",
            f"{np.mean(weights / optima):.6f}",
            f"{np.mean(weights / published):.6f}",
            np.count_nonzero(weights > optima * (1 - 1e-7)),
            sum(solution.optimal for solution in solutions),
        )


if __name__ == "__main__":
    print_table(["graph", "CHILS (ms)", "share", "search (ms)", "share"], chils_rows())
    titles = ["method", "mean ratio", "to the published values", "optimum found", "proved"]
    print_table(titles, public_rows())
