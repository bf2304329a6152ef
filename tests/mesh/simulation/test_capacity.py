from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from airthrift import mesh
from tests.mesh.networks import conflict, heard_pairs, network_of, networks
from tests.mesh.simulation.runs import generated, problem_of, run


def load_1(problem):
    return mesh.Scenario.of(problem, mesh.Conditions()).capacity


def best_rate(problem):
    """The linear programme over every assignment of channels to links."""
    network, routes = problem.network, problem.routes
    hops, heard = routes.hops, heard_pairs(network)
    demand = routes.carried(network.traffic[hops.tx] * routes.share) / hops.mean_quality
    low = np.flatnonzero(~hops.high)
    ends = list(zip(network.names(hops.tx[low]), network.names(hops.rx[low]), strict=True))
    time = (demand / hops.capacity)[hops.high].max(initial=0)

    def clash(a, b, on):
        on_one_channel = on[a] == on[b] and conflict(ends[a], ends[b], heard, problem.rule)
        return on[a] and on[b] and (set(ends[a]) & set(ends[b]) or on_one_channel)

    serves = [
        np.array(on) > 0
        for on in product(range(problem.channels + 1), repeat=len(low))
        if not any(clash(a, b, on) for a, b in combinations(range(len(low)), 2))
    ]
    if len(low):
        time = max(time, linprog(np.ones(len(serves)), -1.0 * np.array(serves).T, -demand[low]).fun)
    return 1 / time


def test_on_a_line_the_three_links_nearest_the_sink_set_the_rate():
    assert load_1(problem_of(network_of("a-s b-a c-b d-c"))).rate == pytest.approx(1 / (4 + 3 + 2))


@pytest.mark.parametrize(("channels", "rate"), [(1, 2 / 5), (2, 4 / 5)])
def test_a_ring_of_five_conflicts_carries_less_than_its_cliques_allow(channels, rate):
    """Five one-hop links, each to its own sink, which hears the next sink."""
    network = network_of("a-A b-B c-C d-D e-E A-B B-C C-D D-E E-A", sinks="ABCDE")
    capacity = load_1(problem_of(network, channels=channels))
    assert capacity.is_proved
    assert capacity.rate == pytest.approx(rate, rel=2e-3)


def test_ample_high_speed_links_alone_offer_a_packet_a_slot():
    assert load_1(problem_of(network_of("m=s"))).rate == 1


@settings(max_examples=40)
@given(networks(most_nodes=8), st.sampled_from(["acknowledged", "receiver"]), st.integers(1, 2))
def test_load_1_is_the_edge_of_the_capacity_region(network, rule, channels):
    problem = problem_of(network, rule=rule, channels=channels)
    assert load_1(problem).rate == pytest.approx(best_rate(problem), rel=3e-3)


def test_maxweight_is_stable_just_below_load_1_and_not_just_above():
    problem = generated(3, single_link=40, multi_link=2)
    below, above = (run(problem, "maxweight", load=x, slots=60_000) for x in (0.96, 1.04))
    assert below.backlog < 0.002 * below.offered
    assert above.backlog + above.dropped > 5 * below.backlog
