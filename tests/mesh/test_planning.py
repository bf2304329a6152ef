from collections import deque
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airthrift import api, mesh
from airthrift.errors import CheckError, InputError
from airthrift.mesh import PlanOptions
from airthrift.mesh.slotframe.plan_json import to_document
from tests.mesh.networks import collisions, fewest_slots, network_of, networks, undelivered

LOSSLESS = PlanOptions(lossless=True)
options = st.builds(
    PlanOptions,
    channels=st.integers(1, 4),
    routes=st.sampled_from(["balanced", "shortest"]),
    interference=st.sampled_from(["acknowledged", "receiver"]),
    lossless=st.booleans(),
)


@settings(max_examples=150)
@given(networks(), options)
def test_no_plan_collides_or_strands_a_packet(network, options):
    document = to_document(mesh.plan(network, options))
    assert collisions(network, document["cells"], options.interference) == []
    assert undelivered(network, document) == 0
    assert document["lower_bound"] <= document["data_slots"] < document["length"]


@settings(max_examples=80)
@given(networks(most_nodes=6, most_traffic=2), options)
def test_no_bound_exceeds_the_brute_force_optimum(network, options):
    plan = mesh.plan(network, replace(options, lossless=True))
    assert plan.lower_bound <= fewest_slots(network, plan) <= plan.data_slots


@pytest.mark.parametrize(
    ("edges", "channels", "slots", "kind"),
    [
        ("a-s b-s c-s", 4, 3, "sink"),
        ("a-s b-a c-b d-c", 4, 7, "subtree"),  # a receives three packets and sends four
        ("a-s b-a c-b d-c", 1, 9, "clique"),  # the first three hops carry 4 + 3 + 2
    ],
)
def test_known_optima_are_reached_and_explained(edges, channels, slots, kind):
    plan = mesh.plan(network_of(edges), replace(LOSSLESS, channels=channels))
    assert (plan.data_slots, plan.lower_bound, plan.bottlenecks[0].kind) == (slots, slots, kind)


def test_a_high_speed_link_works_beside_the_low_speed_radio():
    assert mesh.plan(network_of("m=s a-m b-m c-s d-s e-s"), LOSSLESS).data_slots == 3


def test_a_high_speed_link_keeps_to_its_capacity():
    plan = mesh.plan(network_of("m=s", capacity=2, traffic=7), LOSSLESS)
    assert np.bincount(plan.cells.slot)[1:].tolist() == [2, 2, 2, 1]
    assert plan.bottlenecks[0].kind == "capacity"


def test_every_node_meets_the_target_under_independent_loss():
    network = mesh.generate(mesh.Deployment(30, 0, radio="802.15.4"), seed=3)
    plan = mesh.plan(network, PlanOptions(delivery=0.9))
    links, cells, frames = network.links, plan.cells, 1500
    pdr = dict(zip(zip(links.src, links.dst, strict=True), links.pdr, strict=True))
    ends = list(zip(cells.tx.tolist(), cells.rx.tolist(), strict=True))
    success = np.random.default_rng(0).random((frames, len(ends))) < [
        pdr[tx, rx] * pdr[rx, tx] for tx, rx in ends
    ]
    arrived = np.zeros(len(network))
    for outcomes in success.tolist():
        queues = [deque([node]) for node in range(len(network))]
        for (tx, rx), is_across in zip(ends, outcomes, strict=True):
            if is_across and queues[tx]:
                queues[rx].append(queues[tx].popleft())
        arrived[list(queues[0])] += 1
    assert plan.at_risk == ()
    assert 0.9 <= arrived.min() / frames < 1.0


def test_a_node_behind_a_hopeless_link_keeps_cells_and_is_at_risk():
    plan = mesh.plan(network_of("a-s b-a:0.2 c-b"))
    assert plan.at_risk == ("b", "c")
    assert "its link to a gets 4%" in plan.risks[0].cause
    assert "b -> a on its route" in plan.risks[1].cause
    assert set(plan.names(plan.cells.tx)) == {"a", "b", "c"}


def test_unreachable_nodes_are_listed():
    assert mesh.plan(network_of("a-s x-y z-s:0.05")).unreachable == ("x", "y", "z")


def test_an_interval_that_is_too_short_names_the_bottleneck_and_the_shortest():
    network = network_of("a-s b-s c-s")
    assert mesh.plan(network, PlanOptions(interval_s=0.05)).length == 5
    with pytest.raises(CheckError, match=r"radio of sink s.*shortest interval possible is 0\.05 s"):
        mesh.plan(network, PlanOptions(interval_s=0.049))


def test_a_missing_sink_suggests_the_best_connected_node():
    with pytest.raises(InputError, match="candidates are h"):
        mesh.plan(network_of("a-h b-h c-h", sinks=""))


def test_several_given_routes_share_a_nodes_packets():
    network = network_of("a-s b-s c-a c-b a-b", traffic=[0, 0, 4, 0])
    network = replace(network, routes=((2, 0, 3), (2, 1, 0, 3)))
    cells = to_document(mesh.plan(network, LOSSLESS))["cells"]
    assert sorted(cell["tx"] + cell["rx"] for cell in cells) == sorted(
        ["ca", "as", "cb", "ba", "as"] * 2
    )


class Reckless:
    """Sends on every link that it may, whatever conflicts."""

    def start(self, problem, seed):
        return lambda state: np.flatnonzero(state.weight)


class Idle:
    def start(self, problem, seed):
        return lambda state: []


class FarthestFirst:
    def start(self, problem, seed):
        return lambda state: np.flatnonzero(state.weight)[-1:]


@pytest.mark.parametrize("scheduler", [Reckless(), Idle()])
def test_a_careless_scheduler_still_gives_a_valid_plan(scheduler):
    network = mesh.generate(seed=2)
    document = to_document(mesh.plan(network, PlanOptions(channels=2), scheduler=scheduler))
    assert collisions(network, document["cells"], "acknowledged") == []
    assert undelivered(network, document) == 0


def test_a_scheduler_has_the_first_choice():
    plan = mesh.plan(network_of("a-s b-a"), LOSSLESS, scheduler=FarthestFirst())
    assert plan.names(plan.cells.tx) == ["b", "a", "a"]


def test_equal_seeds_give_equal_plans():
    network = mesh.generate(mesh.Deployment(80, 0, 3), seed=1)
    assert to_document(mesh.plan(network)) == to_document(mesh.plan(network))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"hopping": [15, 20, 15]}, "must not repeat"),
        ({"hopping": [15, 20], "channels": 3}, "only 2 to hop over"),
        ({"channels": 0}, "channels must be from 1 to"),
        ({"delivery": 99}, "delivery must be"),
        ({"slot_ms": float("nan")}, "slot_ms must be"),
        ({"interference": "none"}, "one of acknowledged, receiver"),
    ],
)
def test_a_wrong_option_is_refused(wrong, message):
    with pytest.raises(InputError, match=message):
        mesh.plan(network_of("a-s"), PlanOptions(**wrong))


def test_grenoble_takes_49_slots_without_loss_and_has_two_nodes_at_risk(field_data):
    network = mesh.read_network(field_data / "mesh" / "grenoble.k7.gz", sinks=["0"])
    lossless = mesh.plan(network, LOSSLESS)
    assert (lossless.data_slots, lossless.lower_bound) == (49, 49)
    assert mesh.plan(network).at_risk == ("7", "35")


def test_a_misspelt_option_lists_the_right_ones(tmp_path):
    network = api.mesh.generate(output=tmp_path).path
    with pytest.raises(InputError, match=r"channels.*not 'chanels'"):
        api.mesh.plan(network, {"chanels": 2})
