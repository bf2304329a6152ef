import pytest

from airthrift import mesh
from tests.mesh.networks import network_of
from tests.mesh.simulation.runs import generated, problem_of, run, run_packets

# t hears a, so a-s and b-t interfere. c-b fits beside a-s, and takes the radio of b.
PAIR = network_of("a-s b-t a-t:0.3 c-b", sinks="st")


@pytest.mark.parametrize("name", ["greedy", "local-greedy", "search", "exact", "maxweight"])
def test_a_light_link_leaves_its_radio_to_a_heavy_one_if_a_channel_remains(name):
    def after_a_slot(channels):
        problem = problem_of(PAIR, channels=channels, rule="receiver")
        outcome = run_packets(problem, "aaaabbbc", mesh.scheduler_named(name), slots=1)
        return outcome.transmissions, outcome.delivered

    assert after_a_slot(1) == (2, 1)  # a and c send
    assert after_a_slot(2) == (2, 2)  # a and b send


@pytest.mark.parametrize("name", ["near-sink", "hetgnn"])
def test_favouring_the_sink_still_pays_on_several_channels(name):
    network = generated(1, single_link=59, multi_link=0).network
    problem = problem_of(network, channels=4)
    ours, baseline = (run(problem, each, slots=2500) for each in (name, "maxweight"))
    assert ours.mean_delay_slots < 0.85 * baseline.mean_delay_slots
