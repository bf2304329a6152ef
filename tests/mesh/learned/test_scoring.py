import numpy as np
import pytest
from scipy import sparse

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.learning.files import save_model
from airthrift.mesh.learned.models import read_model, shipped_model
from airthrift.mesh.learned.scoring import score_conflicts
from airthrift.mesh.training import random_graphs


def graph_of(first, second, size):
    upper = sparse.csr_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return upper + upper.T


def drawn(family, seed, size=110, degree=8):
    random = np.random.default_rng(seed)
    return graph_of(*random_graphs.draw_edges(family, size, degree, random), size), random.random(
        size
    )


def scores(graph, weights, name="gnn"):
    return score_conflicts(graph.indptr, graph.indices, weights, shipped_model(name).net)


@pytest.mark.parametrize("family", [random_graphs.erdos_renyi, random_graphs.barabasi_albert])
@pytest.mark.parametrize(("name", "least"), [("gnn", 0.985), ("gnn-3", 0.945)])
def test_the_shipped_models_come_near_the_optimum(family, name, least):
    ratios = []
    for seed in range(20):
        graph, weights = drawn(family, seed)
        chosen = mesh.solve(graph, scores(graph, weights, name), method="greedy").selected
        ratios.append(weights[chosen].sum() / mesh.solve(graph, weights).weight)
    assert np.mean(ratios) > least


def test_three_rounds_reach_three_edges_and_no_further():
    path = graph_of(np.arange(11), np.arange(1, 12), 12)
    weights = np.random.default_rng(0).uniform(0.4, 0.6, 12)
    changed = np.append(3.0, weights[1:])
    gaps = np.abs(np.log(scores(path, changed, "gnn-3") / scores(path, weights, "gnn-3")))
    assert gaps[3] > 1e-4 > gaps[4:].max()


def test_the_unit_of_weight_does_not_matter():
    graph, weights = drawn(random_graphs.erdos_renyi, 0)
    assert scores(graph, weights * 2.0**-200) == pytest.approx(scores(graph, weights))


def test_only_positive_weights_get_a_priority_however_far_apart_they_are():
    graph, weights = drawn(random_graphs.erdos_renyi, 0)
    weights[:5] = 0, -1, 1e-300, 1e300, 1
    priorities = scores(graph, weights)
    assert np.isfinite(priorities).all()
    assert ((priorities > 0) == (weights > 0)).all()


def test_a_model_survives_its_file(tmp_path):
    graph, weights = drawn(random_graphs.geometric, 0)
    net = read_model(shipped_model("gnn-3").save(tmp_path / "m.safetensors")).net
    again = score_conflicts(graph.indptr, graph.indices, weights, net)
    assert (again == scores(graph, weights, "gnn-3")).all()


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({"objective": "chess"}, "objective"),
        ({"objective": "delay", "shape": {"width": 10**9}}, "each size"),
        ({"objective": "delay", "shape": {"outputs": 3}}, "numbers a link"),
        ({"objective": "paper", "shape": {}}, "lacks"),
    ],
)
def test_a_file_that_describes_no_usable_model_is_refused(tmp_path, metadata, cause):
    path = save_model(tmp_path / "m", "airthrift-mesh-model", 1, {}, {"training": {}, **metadata})
    with pytest.raises(InputError, match=cause):
        read_model(path)
