"""The branching alone: annealing would hand it the optimum, and hide a wrong pruning."""

import numpy as np
import pytest
from scipy import sparse

from airthrift.mesh.solvers import core as cores
from airthrift.mesh.solvers import reduction
from airthrift.mesh.solvers.branching import branch, proved_bound
from airthrift.mesh.solvers.exact import exact_workspace
from airthrift.mesh.solvers.words import UNLIMITED
from tests.mesh.solvers.graphs import disc_graph, draw_weights, highs_optimum, random_graph


@pytest.mark.parametrize("kind", ["real", "equal", "queues"])
@pytest.mark.parametrize("seed", range(3))
def test_bounds_hold_at_every_step_and_the_search_ends_at_the_optimum(kind, seed):
    parts = [random_graph(100, 6, seed), disc_graph(200, 20, seed)]
    graph = sparse.block_diag(parts, "csr")
    weights = draw_weights(kind, 300, seed) + (kind == "queues")
    optimum = highs_optimum(parts[0], weights[:100]) + highs_optimum(parts[1], weights[100:])
    (reducer, core, annealer, _), brancher = exact_workspace(graph.indptr, graph.indices)
    reduction.load(reducer, weights, 0, 300)
    cores.clear(core, 0, 300)
    cores.extract(core, reducer, UNLIMITED)
    secured, leaders = reduction.secured_weight(reducer), cores.in_use(core)[1]

    bounds = []
    while branch(brancher, core, annealer, 1000) <= 0:
        bounds.append(secured + proved_bound(brancher, core, annealer.best, leaders))
    selected = np.empty(300, np.bool_)
    cores.expand(core, reducer, annealer.best, selected)

    assert optimum - 1e-9 <= min(bounds) < bounds[0]
    assert weights[selected].sum() == pytest.approx(optimum)
