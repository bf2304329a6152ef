from collections import Counter, deque
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.network import Trace
from airthrift.mesh.simulation import scenario as scenario_module
from tests.mesh.networks import conflict, heard_pairs, network_of, networks
from tests.mesh.simulation.runs import EVERYONE, Scripted, generated, problem_of, run, run_packets

LINE = problem_of(network_of("a-s b-a c-b"))


def test_a_packet_crosses_one_link_a_slot():
    outcome = run_packets(LINE, "c", slots=10)
    assert (outcome.delivered, outcome.mean_delay_slots, outcome.transmissions) == (1, 3, 3)


def test_a_packet_still_queued_counts_at_its_age():
    outcome = run_packets(LINE, "ac", slots=2)
    assert (outcome.delivered, outcome.backlog) == (1, 1)
    assert outcome.mean_delay_slots == (1 + 2) / 2


def test_a_full_buffer_drops_the_newcomer():
    outcome = run_packets(LINE, "aaa", slots=5, buffer=2)
    assert (outcome.delivered, outcome.dropped_buffer_full) == (2, 1)
    assert outcome.delay_counts.tolist() == [0, 2, 1]


def test_a_packet_is_dropped_at_its_wait_limit():
    outcome = run_packets(LINE, "aaaa", slots=9, wait_limit=2)
    assert (outcome.delivered, outcome.dropped_waiting) == (2, 2)


def test_conflicting_links_both_fail_until_their_retries_run_out():
    outcome = run_packets(LINE, "ac", EVERYONE, slots=10, retries=3)
    assert (outcome.delivered, outcome.dropped_out_of_retries, outcome.collisions) == (0, 2, 8)
    assert outcome.interference_violation == 4 / 10


def test_data_beyond_capacity_is_the_capacity_violation():
    outcome = run_packets(LINE, "aaa", slots=3)
    assert outcome.capacity_violation == (2 + 1 + 0) / 3
    assert outcome.scheduled_data == (3 + 2 + 1) / 3


def test_a_second_channel_frees_links_but_not_radios():
    two = replace(LINE, channels=2)
    assert run_packets(two, "ac", slots=1).transmissions == 2
    assert run_packets(two, "ab", slots=1).transmissions == 1


def test_hops_over_one_high_speed_arc_share_its_capacity():
    network = network_of("m=n n-s n-t a-m", sinks="st", capacity=2)
    number = network.index
    routes = tuple(tuple(number[node] for node in route) for route in ("mns", "amnt"))
    problem = problem_of(replace(network, routes=routes))
    hops, carried = problem.routes.hops, []

    def only_high(state):
        carried.append(state.queue[hops.tx == number["n"]].sum())
        return np.flatnonzero(hops.high | (hops.tx == number["a"]))

    run_packets(problem, "aaa" + "m" * 20, Scripted(only_high), slots=6)
    assert hops.high.sum() == 2
    assert np.diff(carried).tolist() == [2] * 5


def test_one_queue_has_the_delay_of_the_pollaczek_khinchine_formula():
    outcome = run(problem_of(network_of("a-s")), load=0.8, slots=400_000)
    assert outcome.mean_delay_slots == pytest.approx(1 + 0.8 / (2 * (1 - 0.8)), rel=0.04)


def test_loss_is_forward_times_reverse_delivery_and_retries_are_counted():
    outcome = run(problem_of(network_of("a-s:0.7")), load=0.5, slots=100_000, retries=1)
    assert outcome.dropped / outcome.offered == pytest.approx((1 - 0.49) ** 2, rel=0.03)


def test_a_trace_is_replayed_window_by_window_and_channel_by_channel():
    pdr = np.zeros((2, 2, 2), np.float32)
    pdr[0, 0] = 1
    network = replace(network_of("a-s"), trace=Trace(pdr, (11, 12), 60.0))
    assert run_packets(problem_of(network), "a" * 100, slots=40).delivered == 10


def test_a_link_that_is_dead_for_a_window_of_the_trace_does_not_hold_the_channel():
    network = network_of("a-s b-s")
    pdr = np.ones((2, 1, 4), np.float32)
    pdr[0, 0, network.links.src == network.index["a"]] = 0
    problem = problem_of(replace(network, trace=Trace(pdr, (), 60.0)))
    outcome = run_packets(problem, "a" * 30 + "b", slots=20)
    assert (outcome.transmissions, outcome.delivered, outcome.delay_counts[1]) == (11, 11, 1)


def test_fading_capacity_follows_shannons_formula():
    problem, seen = generated(), []
    watch = Scripted(lambda state: seen.append(state.capacity) or [])
    run(problem, watch, slots=600, fading=1000, load=0.01)
    low = ~problem.routes.hops.high
    bits = np.log2(1 + 10 ** (problem.network.links.snr_db[problem.routes.hops.forward] / 10))[low]
    capacity = np.array(seen)[:, low]
    scale = capacity.mean() / bits.mean()
    assert capacity.mean(axis=0) == pytest.approx(scale * bits, rel=0.02)
    assert capacity.std(axis=0).mean() == pytest.approx(scale * 4 * np.log2(10) / 10, rel=0.05)
    assert np.median(capacity) == pytest.approx(1000, rel=0.01)


def test_fading_needs_signal_to_noise_ratios():
    with pytest.raises(InputError, match="signal-to-noise"):
        run(LINE, fading=8)


def test_a_run_in_many_blocks_loses_no_packet(monkeypatch):
    whole = run(LINE, traffic="periodic", load=1.3, slots=3_000)
    monkeypatch.setattr(scenario_module, "_LINK_SLOTS_A_BLOCK", 50)
    assert run(LINE, traffic="periodic", load=1.3, slots=3_000).measures() == whole.measures()


@settings(max_examples=40)
@given(
    networks(),
    st.sampled_from(["poisson", "periodic", "bursty", "paper"]),
    st.sampled_from(["greedy", "csma"]),
    st.sampled_from([None, 0, 2]),
    st.integers(1, 3),
)
def test_packets_are_conserved(network, traffic, scheduler, retries, channels):
    problem = problem_of(network, channels=channels)
    outcome = run(
        problem, scheduler, load=1.5, slots=300, traffic=traffic, buffer=4, retries=retries
    )
    assert outcome.offered == outcome.delivered + outcome.dropped + outcome.backlog
    assert outcome.dropped == outcome.dropped_buffer_full + outcome.dropped_out_of_retries
    assert outcome.delay_counts.sum() == outcome.offered
    assert outcome.backlog <= 4 * len(network)


def plain_simulation(problem, arrivals, choose, slots):
    """The delays of delivered packets on loss-free links of capacity 1, from the definitions."""
    hops, network, heard = problem.routes.hops, problem.network, heard_pairs(problem.network)
    ends = list(zip(network.names(hops.tx), network.names(hops.rx), strict=True))
    queues, delays = [deque() for _ in ends], Counter()
    for slot in range(slots):
        for link in arrivals.link[arrivals.slot == slot]:
            queues[link].append(slot)
        sending = [link for link in choose(slot) if queues[link]]
        clear = [
            link
            for link in sending
            if not any(
                conflict(ends[link], ends[b], heard, problem.rule) for b in sending if b != link
            )
        ]
        for link, born in [(link, queues[link].popleft()) for link in clear]:
            if problem.routes.next_hop[link] < 0:
                delays[slot + 1 - born] += 1
            else:
                queues[problem.routes.next_hop[link]].append(born)
    for born in (born for queue in queues for born in queue):
        delays[slots - born] += 1
    return delays


@pytest.mark.parametrize("rule", ["acknowledged", "receiver"])
def test_the_step_agrees_with_a_plain_simulation_under_a_careless_scheduler(rule):
    problem = replace(generated(multi_link=0), rule=rule)
    scenario = mesh.Scenario.of(problem, mesh.Conditions(load=0.4, slots=1_500))

    def choose(slot):
        return np.flatnonzero(np.random.default_rng(slot).random(len(problem.routes)) < 0.3)

    outcome = scenario.run(Scripted(lambda state: choose(state.slot)), 5)
    expected = plain_simulation(problem, scenario.source(5)(0, 1_500), choose, 1_500)
    assert outcome.collisions > 0
    assert {age: n for age, n in enumerate(outcome.delay_counts) if n} == expected


@pytest.mark.parametrize(
    "bad", [{"load": 0}, {"load": np.nan}, {"slots": 0}, {"buffer": 0}, {"traffic": "fractal"}]
)
def test_senseless_conditions_are_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        mesh.Conditions(**bad)
