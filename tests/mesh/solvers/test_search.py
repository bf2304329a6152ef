import numpy as np
import pytest
from hypothesis import given

from airthrift.mesh.solvers.annealing import annealer_for, merge
from airthrift.mesh.solvers.graph import graph_of
from airthrift.mesh.solvers.search import search, search_workspace
from tests.mesh.solvers.graphs import (
    WEIGHTS,
    brute_force,
    disc_graph,
    draw_weights,
    from_edges,
    highs_optimum,
    is_independent,
    random_graph,
    weighted_graphs,
)


def search_slots(graph, weights, steps, slots=1):
    space, selected = search_workspace(graph.indptr, graph.indices), np.ones(len(weights), np.bool_)
    for _ in range(slots):
        search(space, weights, selected, steps)
        assert is_independent(graph, selected)
        assert (weights[selected] > 0).all()
        yield weights[selected].sum()


@given(weighted_graphs())
def test_a_small_slot_is_solved_exactly(case):
    assert next(search_slots(*case, steps=0)) == pytest.approx(brute_force(*case))


@pytest.mark.parametrize("graph", [random_graph(90, 7), disc_graph(400, 25)])
def test_a_modest_budget_comes_within_a_thousandth_of_the_optimum(graph):
    weights = draw_weights("real", graph.shape[0])
    assert next(search_slots(graph, weights, 5_000_000)) > 0.999 * highs_optimum(graph, weights)


@pytest.mark.parametrize("kind", WEIGHTS)
def test_slots_with_the_same_weights_build_on_each_other(kind):
    found = list(search_slots(random_graph(500, 12), draw_weights(kind, 500), 20_000, slots=12))
    assert (np.diff(found) >= -1e-12 * found[0]).all()


def test_merging_keeps_the_better_set_in_each_patch():
    graph = from_edges(5, [(0, 1), (1, 2), (3, 4)])
    weights = np.array([2.0, 3.0, 2.0, 5.0, 1.0])
    annealer = annealer_for(graph_of(graph.indptr, graph.indices), weights, seed=0)
    annealer.best[:] = [0, 1, 0, 1, 0]
    annealer.walker.selected[:] = [1, 0, 1, 0, 1]
    assert merge(annealer, 0, 5) == 9.0
    assert annealer.best.nonzero()[0].tolist() == [0, 2, 3]
