from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.placement import advise, estimate
from airthrift.mesh.slotframe.figures import hop_packets
from tests.mesh.networks import network_of, networks

SHORTEST = mesh.PlanOptions(routes="shortest")
LINE = network_of("a-s b-a c-b d-c e-d f-e g-f")


def rate(network, nodes, options):
    plan = mesh.plan(network.with_uplinks(nodes), options)
    return plan.data_slots, hop_packets(plan) @ ~plan.hops.high


def test_the_hub_of_the_far_cluster_is_chosen():
    advice = advise(network_of("a-s b-a h-b w-h x-h y-h z-h"), 1)
    assert advice.chosen.nodes == ("h",)
    assert advice.chosen.data_slots == 5  # one for each leaf, and the last one's uplink
    assert (advice.before.transmissions, advice.chosen.transmissions) == (22, 7)


def test_two_upgrades_are_as_good_as_the_best_pair():
    network = mesh.generate(mesh.Deployment(15, 0, 1), seed=4)
    best = min(rate(network, pair, SHORTEST) for pair in combinations(range(1, 16), 2))
    chosen = advise(network, 2, SHORTEST).chosen
    assert (chosen.data_slots, chosen.transmissions) == best


def test_every_step_is_what_planning_that_upgrade_gives():
    network = mesh.generate(mesh.Deployment(20, 1, 1, radio="802.15.4"), seed=2)
    advice = advise(network, 3, SHORTEST)
    assert [len(step.nodes) for step in advice.steps] == [0, 1, 2, 3]
    for step in advice.steps:
        assert (step.data_slots, step.transmissions) == rate(
            network, network.numbers(step.nodes), SHORTEST
        )
    assert mesh.verify(advice.network, advice.plan) == []


def test_a_sample_of_candidates_still_beats_chance(monkeypatch):
    monkeypatch.setattr(estimate, "_MOST_DISTANCES", 200 * 40)
    network, random = mesh.generate(mesh.Deployment(200, 0, 1)), np.random.default_rng(0)
    by_chance = [rate(network, 1 + random.choice(200, 4, False), SHORTEST)[0] for _ in range(10)]
    assert advise(network, 4, SHORTEST).chosen.data_slots < min(by_chance)


def test_an_interval_gets_the_fewest_upgrades_that_carry_it():
    advice = advise(LINE, options=mesh.PlanOptions(routes="shortest", interval_s=0.05))
    count = len(advice.chosen.nodes)
    assert advice.needed == advice.chosen
    assert advice.plan.frame_s <= 0.05
    for fewer in combinations(range(7), count - 1):
        assert mesh.plan(LINE.with_uplinks(fewer), SHORTEST).frame_s > 0.05


def test_an_interval_that_nothing_carries_is_a_result():
    advice = advise(LINE, options=mesh.PlanOptions(routes="shortest", interval_s=0.001))
    assert (advice.needed, advice.carries_interval) == (None, False)


@pytest.mark.parametrize(
    ("count", "message"),
    [(None, "say how many"), (-1, "from 0 to 500"), (8, "only 7 nodes send on a low-speed radio")],
)
def test_a_count_that_makes_no_sense_is_refused(count, message):
    with pytest.raises(InputError, match=message):
        advise(LINE, count)


@settings(max_examples=25)
@given(networks(most_nodes=8))
def test_advice_names_a_node_that_can_be_upgraded(network):
    plan = mesh.plan(network, SHORTEST)
    low_senders = plan.names(plan.hops.tx[~plan.hops.high])
    advice = advise(network, min(1, len(low_senders)), SHORTEST)
    assert set(advice.chosen.nodes) <= set(low_senders)
    assert advice.plan.unreachable == plan.unreachable
