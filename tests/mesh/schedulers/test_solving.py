import _thread
import itertools
import threading

import numpy as np
import pytest
from hypothesis import given
from scipy import sparse

from airthrift.errors import InputError
from airthrift.mesh import solve
from airthrift.mesh.schedulers.solving import METHODS
from airthrift.mesh.solvers import clock, core
from benchmarks.mwis_graphs import CORRECTIONS, load_graphs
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

CLASSICAL = ["exact", "search", "greedy", "local-greedy"]
PATH = from_edges(3, [(0, 1), (1, 2)])


def check(solution, graph, weights, optimum):
    """What every method promises."""
    assert is_independent(graph, solution.selected)
    assert (weights[solution.selected] > 0).all()
    assert solution.weight == weights[solution.selected].sum()
    assert solution.upper_bound >= optimum * (1 - 1e-14)
    assert solution.optimal == (solution.upper_bound == solution.weight)


def test_two_light_links_beat_the_heavy_one_that_greedy_takes():
    best, first = solve(PATH, [2, 3, 2]), solve(PATH, [2, 3, 2], method="greedy")
    assert (best.selected.tolist(), best.weight, best.upper_bound, best.optimal) == (
        [0, 2],
        4,
        4,
        True,
    )
    assert (first.selected.tolist(), first.weight, first.optimal) == ([1], 3, False)


@pytest.mark.parametrize("method", CLASSICAL)
@given(weighted_graphs())
def test_sets_are_feasible_and_bounds_and_proofs_agree_with_brute_force(method, case):
    solution = solve(*case, method=method)
    check(solution, *case, brute_force(*case))
    assert solution.optimal or method != "exact"


@pytest.mark.parametrize("method", ["gnn", "gnn-3"])
def test_a_learned_method_keeps_the_same_promises_and_counts_its_own_rounds(method):
    graph, weights = random_graph(60, 5), draw_weights("signed", 60)
    solution = solve(graph, weights, method=method)
    check(solution, graph, weights, highs_optimum(graph, weights))
    assert solution.weight >= 0.95 * solve(graph, weights, method="greedy").weight
    assert solution.rounds > 3


def test_local_greedy_reports_its_rounds():
    assert solve(PATH, [3, 2, 1], method="local-greedy").rounds == 2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("weights", [[], [0, -1, 0]])
def test_with_nothing_to_gain_the_empty_set_is_optimal(method, weights):
    solution = solve(sparse.csr_array((len(weights),) * 2), weights, method=method)
    assert (len(solution.selected), solution.weight, solution.optimal) == (0, 0, True)


@pytest.mark.parametrize("scale", [2.0**-1040, 1e-200, 1e18, 1e200, 1e306])
def test_the_scale_of_the_weights_does_not_matter(scale):
    graph, weights = random_graph(90, 7), draw_weights("real", 90)
    assert np.array_equal(solve(graph, weights * scale).selected, solve(graph, weights).selected)


def test_a_tiny_weight_counts_beside_a_huge_one():
    assert solve(PATH, [1e308, 1.0, 1e-300]).selected.tolist() == [0, 2]


def test_a_total_beyond_the_largest_float_is_refused():
    with pytest.raises(InputError, match="more than a float holds"):
        solve(PATH, [1e308, 1, 1e308])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "best"}, "one of exact, search"),
        ({"time_limit_s": -1}, "time_limit_s"),
        ({"time_limit_s": np.nan}, "time_limit_s"),
        ({"time_limit_s": "1"}, "time_limit_s"),
        ({"seed": 0.5}, "seed"),
    ],
)
def test_a_wrong_option_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        solve(PATH, [1, 1, 1], **options)


def test_a_search_repeats_with_its_seed_and_differs_with_another():
    graph, weights = random_graph(300, 10), np.ones(300)
    first, again, other = (solve(graph, weights, method="search", seed=seed) for seed in (1, 1, 2))
    assert first.selected.tolist() == again.selected.tolist() != other.selected.tolist()


@pytest.fixture(scope="module")
def mixed_graph():
    """Copies of a graph that partly reduces and partly needs branching, and their optimum."""
    parts = [disc_graph(300, 6), random_graph(90, 7), disc_graph(200, 20)]
    one, weights = sparse.block_diag(parts, "csr"), draw_weights("real", 590)
    return sparse.block_diag([one] * 8, "csr"), np.tile(weights, 8), 8 * highs_optimum(one, weights)


@pytest.mark.parametrize("is_reordered", [False, True])
@pytest.mark.parametrize("method", CLASSICAL)
def test_a_run_cut_off_at_any_point_keeps_the_promises(
    method, is_reordered, mixed_graph, monkeypatch
):
    graph, weights, optimum = mixed_graph
    monkeypatch.setattr(core, "CACHED_VERTICES", 1000 if is_reordered else 10**6)
    solve(graph, weights, method=method, time_limit_s=0)  # loading a method reads the clock too
    found = []
    for limit_s in [0.0, *np.geomspace(1e-4, 0.5, 30)]:
        # Time passes only as the clock is read, so the cuts fall alike on any machine.
        readings = itertools.count()
        monkeypatch.setattr(clock, "perf_counter", lambda r=readings: next(r) * 5e-5)
        found.append(solve(graph, weights, method=method, time_limit_s=limit_s))
        check(found[-1], graph, weights, optimum)
        assert next(readings) * 5e-5 < limit_s + 0.003
    assert found[0].upper_bound > found[-1].upper_bound
    assert found[-1].optimal or method != "exact"


def test_an_endless_time_limit_is_no_limit():
    graph, weights = random_graph(300, 20), draw_weights("real", 300)
    assert not solve(graph, weights, method="search", time_limit_s=np.inf).optimal


def test_ctrl_c_stops_a_proof_that_would_take_years():
    graph, weights = random_graph(1000, 20), draw_weights("real", 1000)
    solve(PATH, [1, 1, 1])
    timer = threading.Timer(0.3, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        timer.start()
        solve(graph, weights)


def test_exact_agrees_with_gurobi_on_the_public_graphs_of_100_vertices(field_data):
    graphs = load_graphs(field_data)
    assert sum(graph.optimum < graph.published for graph in graphs) == len(CORRECTIONS)
    for graph in graphs[:100]:
        assert solve(graph.conflicts, graph.weights).weight == pytest.approx(graph.published)
