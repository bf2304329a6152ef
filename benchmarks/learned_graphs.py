"""The conflict-graph models against the optimum: ``python -m benchmarks.learned_graphs``."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from airthrift import mesh
from airthrift.mesh.learned.models import shipped_model
from airthrift.mesh.learned.scoring import score_conflicts
from airthrift.mesh.training import random_graphs
from benchmarks.harness import FIELD_DATA, print_table
from benchmarks.mwis_graphs import SolvedGraph, load_graphs

SIZES = (100, 150, 200, 250, 300)
REPEATS = 4
SEED = 77


def symmetric(first, second, size):
    edges = sparse.csr_array((first != second, (first, second)), shape=(size, size))
    edges.eliminate_zeros()
    return edges + edges.T


def solved(graph, random, method, time_limit_s):
    weights = random.random(graph.shape[0])
    best = mesh.solve(graph, weights, method=method, time_limit_s=time_limit_s)
    name = "proved" if best.optimal else "best found"
    return SolvedGraph(name, graph, weights, best.weight, best.weight)


def family_of(family, degrees, random):
    return [
        solved(symmetric(*random_graphs.draw_edges(family, n, d, random), n), random, "exact", 1.0)
        for n in SIZES
        for d in degrees * REPEATS
    ]


def large_graphs(random, size=10_000):
    ends = (random.integers(size, size=(2, size * degree // 2)) for degree in (2, 5, 10, 15, 20))
    return [solved(symmetric(*pair, size), random, "search", 4.0) for pair in ends]


def score(graphs, net):
    """The mean ratio to the optimum, and the mean rounds of the decoder."""
    results = []
    for graph in graphs:
        priorities, conflicts = graph.weights, graph.conflicts
        if net is not None:
            priorities = score_conflicts(conflicts.indptr, conflicts.indices, graph.weights, net)
        chosen = mesh.solve(conflicts, priorities, method="local-greedy")
        results.append((graph.weights[chosen.selected].sum() / graph.optimum, chosen.rounds))
    return np.mean(results, axis=0)


def row(name, net, sets):
    ratios, rounds = np.array([score(graphs, net) for graphs in sets.values()]).T
    cost = (net.shape.rounds, net.shape.bytes_per_node) if net else (0, 0)
    return name, *cost, f"{rounds[0]:.1f}", *(f"{ratio:.4f}" for ratio in ratios)


def main():
    random = np.random.default_rng(SEED)
    sets = {
        "500 public": load_graphs(FIELD_DATA),
        "Barabási-Albert": family_of(random_graphs.barabasi_albert, (4, 10, 20, 30, 40), random),
        "geometric": family_of(random_graphs.geometric, (2, 5, 10, 15, 20), random),
        "10,000 vertices": large_graphs(random),
    }
    deep, shallow = shipped_model("gnn"), shipped_model("gnn-3")
    nets = {
        "local greedy": None,
        "`gnn-3`": shallow.net,
        "`gnn`": deep.net,
        "`gnn-3` before training": shallow.design.build(),
        "`gnn` before training": deep.design.build(),
    }
    titles = ["method", "rounds", "bytes a node", "decoder rounds", *sets]
    print_table(titles, (row(name, net, sets) for name, net in nets.items()))
    published = [replace(graph, optimum=graph.published) for graph in sets["500 public"]]
    ratios = [f"{score(published, model.net)[0]:.4f}" for model in (deep, shallow)]
    print("\nAgainst the optima as published, `gnn` and `gnn-3`:", *ratios)
    for name, graphs in list(sets.items())[1:]:
        proved = sum(graph.name == "proved" for graph in graphs)
        print(f"\n{name}: {proved} of {len(graphs)} optima proved; the rest are the best found.")


if __name__ == "__main__":
    main()
