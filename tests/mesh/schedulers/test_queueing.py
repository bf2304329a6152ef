from itertools import product

import numpy as np
import pytest

from airthrift import mesh
from airthrift.mesh.problem import ask
from tests.mesh.networks import network_of
from tests.mesh.simulation.runs import generated, problem_of, run

PROBLEM = problem_of(network_of("a-s:0.9 b-a c-b:0.7 d-c e-d f-s g-f:0.8 h-g i-h"))


def definition(name, queue):
    routes = PROBLEM.routes
    following = np.where(routes.next_hop < 0, 0, queue[routes.next_hop])
    pressure = {
        "maxweight": queue,
        "backpressure": (queue - following).clip(min=0),
        "near-sink": np.sqrt(queue) / routes.depth**2,
    }
    return pressure[name] * routes.hops.mean_quality


@pytest.mark.parametrize("name", ["maxweight", "backpressure", "near-sink"])
def test_the_choice_maximises_the_rules_own_weight(name):
    sets = np.array(list(product([0, 1], repeat=len(PROBLEM.routes))))
    sets = sets[((sets @ PROBLEM.conflicts.toarray()) * sets).sum(axis=1) == 0]
    policy = mesh.scheduler_named(name).start(PROBLEM, 0)
    for queue in np.random.default_rng(0).integers(0, 6, (40, len(PROBLEM.routes))):
        chosen = ask(policy, mesh.SlotState(0, queue, np.ones(len(queue)), 1.0 * (queue > 0)))
        weights = definition(name, queue)
        assert weights @ chosen == pytest.approx((sets @ weights).max())


def test_two_fresh_csma_contenders_collide_once_in_eight():
    problem = problem_of(network_of("a-s b-s"))
    state = mesh.SlotState(0, np.ones(2, int), np.ones(2), np.ones(2))
    sizes = [len(mesh.scheduler_named("csma").start(problem, seed)(state)) for seed in range(1500)]
    assert np.mean(sizes) - 1 == pytest.approx(1 / 8, abs=0.025)


def test_hetgnn_beats_maxweight_by_a_fifth_on_networks_it_has_not_seen():
    ratios = []
    for seed in range(4):
        problem = generated(seed, single_link=59, multi_link=0)
        ours, theirs = (run(problem, name, slots=10_000) for name in ("hetgnn", "maxweight"))
        assert ours.delivered >= 0.998 * theirs.delivered
        assert ours.worst_node_delivery > 0.9
        ratios.append(ours.mean_delay_slots / theirs.mean_delay_slots)
    assert np.mean(ratios) < 0.8


def test_hetgnn_serves_every_node_even_in_overload():
    outcome = run(generated(1, multi_link=0), "hetgnn", load=1.5, slots=100_000)
    assert outcome.worst_node_delivery > 0.1
