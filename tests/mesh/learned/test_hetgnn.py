from dataclasses import replace

import jax
import numpy as np
import pytest

from airthrift.mesh.learned.features import describe
from airthrift.mesh.learned.graph import side_by_side
from airthrift.mesh.learned.hetgnn import HetShape, mean_along_routes
from airthrift.mesh.learned.models import Design
from airthrift.mesh.learned.scoring import link_data, run
from tests.mesh.networks import network_of
from tests.mesh.simulation.runs import generated, problem_of

ROOM = (64, 256, 64, 256)
SMALL = HetShape(layers=1, width=8)
ONE, OTHER = (describe(generated(seed, single_link=12, multi_link=3)) for seed in (1, 2))


def scores(shape, *graphs):
    graph = side_by_side(graphs, ROOM)
    data = np.concatenate([np.linspace(0, 1.5, each.sizes[2]) for each in graphs])
    load = link_data(graph, data, np.ones(len(data)))
    return run(Design("paper", shape).build(), graph, load)[: len(data)]


@pytest.mark.parametrize("shape", [SMALL, replace(SMALL, convolutional=True)], ids=["gnn", "cnn"])
def test_networks_side_by_side_do_not_affect_each_other(shape):
    alone = np.vstack([scores(shape, ONE), scores(shape, OTHER)])
    assert scores(shape, ONE, OTHER) == pytest.approx(alone, abs=1e-5)


def test_routes_are_pooled_over_their_links():
    problem = generated(multi_link=0)
    routes, graph = problem.routes, side_by_side([describe(problem)])
    values = np.random.default_rng(0).random(len(graph.links.tx))
    own, ones = values[: len(routes)], np.ones(len(routes))
    for inward, total in [(False, routes.sum_to_sink), (True, routes.carried)]:
        pooled = mean_along_routes(values[:, None], graph.links.jumps, inward=inward)
        assert np.asarray(pooled[: len(routes), 0]) == pytest.approx(total(own) / total(ones), 1e-5)


def test_the_homogeneous_network_sees_neither_types_nor_routes():
    retyped = ONE._replace(edges=ONE.edges._replace(high=~ONE.edges.high))
    rerouted = ONE._replace(links=ONE.links._replace(jumps=np.full_like(ONE.links.jumps, -1)))
    homogeneous = replace(SMALL, typed=False, meta_paths=False)
    for changed in (retyped, rerouted):
        assert (scores(homogeneous, changed) == scores(homogeneous, ONE)).all()
        assert np.abs(scores(SMALL, changed) - scores(SMALL, ONE)).max() > 1e-4


def test_the_features_of_a_small_network():
    problem = problem_of(network_of("a-s b-a c-b m=s c-m"))
    graph, number = describe(problem), problem.network.index
    assert graph.sizes == (5, 5, 4, 2)
    assert graph.edges.high.sum() == 1
    is_multi_link, multi, single = graph.nodes.features.typed[number["c"]]
    assert (is_multi_link, np.expm1(multi), np.expm1(single)) == pytest.approx((0, 1, 1))
    hops, edge = problem.routes.hops, graph.links.edge
    assert (np.minimum(hops.tx, hops.rx) == graph.edges.one[edge]).all()
    assert (np.maximum(hops.tx, hops.rx) == graph.edges.other[edge]).all()


def test_networks_of_like_size_share_one_compiled_shape():
    graphs = [side_by_side([describe(generated(0, single_link=n))]) for n in (12, 13, 14)]
    assert len({str(jax.tree.map(np.shape, graph)) for graph in graphs}) == 1
