"""Graphs for the solver tests, and two oracles that share nothing with the solvers."""

from functools import cache

import numpy as np
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial import KDTree


def from_edges(size, edges):
    one, other = np.array(edges, np.int32).reshape(-1, 2).T
    upper = sparse.csr_array((np.ones(len(one), np.bool_), (one, other)), shape=(size, size))
    return upper + upper.T


def random_graph(size, degree, seed=0):
    chance = np.random.default_rng(seed).random((size, size))
    return from_edges(size, np.argwhere(np.triu(chance * size < degree, 1)))


def disc_graph(size, degree, seed=0):
    points = np.random.default_rng(seed).random((size, 2))
    return from_edges(
        size, KDTree(points).query_pairs((degree / size / np.pi) ** 0.5, output_type="ndarray")
    )


WEIGHTS = {
    "real": lambda random, size: random.random(size),
    "equal": lambda random, size: np.full(size, 0.1),
    "queues": lambda random, size: random.integers(0, 5, size).astype(float),
    "signed": lambda random, size: random.normal(0.5, 1, size),
    "nearly tied": lambda random, size: 1e12 + random.integers(0, 3, size),
    "all scales": lambda random, size: 10 ** random.uniform(-6, 6, size),
}


def draw_weights(kind, size, seed=0):
    return WEIGHTS[kind](np.random.default_rng([seed, 1]), size)


@st.composite
def weighted_graphs(draw, max_size=22):
    size, seed = draw(st.integers(1, max_size)), draw(st.integers(0, 10**6))
    graph = draw(st.sampled_from([random_graph, disc_graph]))(size, draw(st.integers(0, 12)), seed)
    return graph, draw_weights(draw(st.sampled_from(list(WEIGHTS))), size, seed)


def is_independent(graph, selected):
    return graph[selected][:, selected].count_nonzero() == 0


def brute_force(graph, weights):
    """Try the first undecided vertex in and out."""
    adjacent = [sum(1 << int(other) for other in np.flatnonzero(row)) for row in graph.toarray()]

    @cache
    def best(undecided):
        if not undecided:
            return 0.0
        vertex = undecided.bit_length() - 1
        rest = undecided ^ 1 << vertex
        return max(best(rest), weights[vertex] + best(rest & ~adjacent[vertex]))

    return best((1 << len(weights)) - 1)


def highs_optimum(graph, weights):
    edges = np.column_stack(sparse.triu(graph).nonzero())
    rows = sparse.csr_array(
        (np.ones(edges.size), edges.ravel(), np.arange(0, edges.size + 1, 2)),
        shape=(len(edges), len(weights)),
    )
    result = milp(
        -weights,
        constraints=LinearConstraint(rows, ub=1),
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    return weights[result.x > 0.5].sum()
