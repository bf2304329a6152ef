import numpy as np
import pytest
from hypothesis import given, settings

from airthrift.mesh.solvers.exact import exact, exact_workspace
from airthrift.mesh.solvers.words import UNLIMITED
from tests.mesh.solvers.graphs import (
    brute_force,
    disc_graph,
    draw_weights,
    from_edges,
    highs_optimum,
    is_independent,
    random_graph,
    weighted_graphs,
)


def solve_slots(graph, *slots, steps=UNLIMITED):
    """The weight of each slot's set, and whether it is proved, all in one workspace."""
    space = exact_workspace(graph.indptr, graph.indices)
    for weights in slots:
        selected, before = np.ones(len(weights), np.bool_), weights.copy()
        is_proved = exact(space, weights, selected, steps)
        assert is_independent(graph, selected)
        assert (weights[selected] > 0).all()
        assert np.array_equal(weights, before)
        yield weights[selected].sum(), is_proved


@settings(max_examples=400)
@given(weighted_graphs())
def test_exact_equals_brute_force(case):
    assert list(solve_slots(*case)) == [(pytest.approx(brute_force(*case), rel=1e-14), True)]


@pytest.mark.parametrize("graph", [random_graph(90, 7), random_graph(140, 4), disc_graph(250, 16)])
def test_one_workspace_matches_highs_slot_after_slot(graph):
    kinds = ["real", "queues", "equal", "signed", "all scales"]
    slots = [draw_weights(kind, graph.shape[0], seed) for seed, kind in enumerate(kinds)]
    optima = [(pytest.approx(highs_optimum(graph, weights)), True) for weights in slots]
    assert list(solve_slots(graph, *slots)) == optima


def test_a_spent_budget_gives_a_set_but_no_proof_and_leaves_the_workspace_usable():
    graph, weights = random_graph(200, 15), draw_weights("real", 200)
    few = np.where(np.arange(200) < 80, weights, 0.0)
    hard, easy = solve_slots(graph, weights, few, steps=5_000_000)
    assert hard[0] > 0
    assert not hard[1]
    assert easy == (pytest.approx(highs_optimum(graph, few)), True)


@pytest.mark.parametrize("hub_weight", [1.0, 1e6])
def test_a_hub_beside_a_long_path_is_solved(hub_weight):
    size = 50_001
    spokes = [(0, vertex) for vertex in range(1, size)]
    fan = from_edges(size, spokes + [(vertex, vertex + 1) for vertex in range(1, size - 1)])
    weights = np.append(hub_weight, np.ones(size - 1))
    assert list(solve_slots(fan, weights)) == [(max(hub_weight, 25_000), True)]
