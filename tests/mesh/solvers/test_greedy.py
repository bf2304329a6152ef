import numpy as np
import pytest
from hypothesis import given

from airthrift.mesh.solvers import greedy
from tests.mesh.solvers.graphs import disc_graph, draw_weights, from_edges, weighted_graphs


def by_sorting(graph, weights):
    selected = np.zeros(len(weights), np.bool_)
    for vertex in np.argsort(-weights, kind="stable"):
        selected[vertex] = weights[vertex] > 0 and not (graph @ selected)[vertex]
    return selected


def rounds_by_messages(graph, weights):
    rank = np.argsort(np.argsort(-weights, kind="stable"))
    beats = graph.toarray() & (rank[None, :] < rank[:, None])
    undecided, rounds = weights > 0, 0
    while undecided.any():
        winners = undecided & ~(beats @ undecided)
        undecided, rounds = undecided & ~winners & ~(graph @ winners), rounds + 1
    return rounds


def run(kernel, graph, weights):
    selected = np.ones(len(weights), np.bool_)
    return selected, kernel(greedy.greedy_workspace(graph.indptr, graph.indices), weights, selected)


@given(weighted_graphs(max_size=60))
def test_greedy_takes_the_heaviest_vertex_that_fits(case):
    assert np.array_equal(run(greedy.greedy, *case)[0], by_sorting(*case))


@given(weighted_graphs(max_size=60))
def test_local_greedy_reaches_the_same_set_in_the_rounds_that_messages_take(case):
    selected, rounds = run(greedy.local_greedy, *case)
    assert np.array_equal(selected, by_sorting(*case))
    assert rounds == rounds_by_messages(*case)


def test_a_rising_path_is_decided_two_vertices_a_round():
    path = from_edges(100_000, [(vertex, vertex + 1) for vertex in range(99_999)])
    assert run(greedy.local_greedy, path, np.arange(1.0, 100_001))[1] == 50_000


@pytest.mark.parametrize("kernel", [greedy.walk, greedy.play_rounds])
def test_a_run_in_small_slices_gives_the_same_set(kernel):
    graph, weights = disc_graph(200, 8), draw_weights("signed", 200)
    space, selected = greedy.greedy_workspace(graph.indptr, graph.indices), np.empty(200, np.bool_)
    greedy.begin(space, weights, selected)
    slices = 1
    while kernel(space, weights, selected, 30) <= 0:
        slices += 1
    assert slices > 20
    assert np.array_equal(selected, by_sorting(graph, weights))
