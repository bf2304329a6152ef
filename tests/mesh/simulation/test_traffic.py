import numpy as np
import pytest

from airthrift.mesh.simulation.traffic import frame_source, relative_rates, traffic_source
from tests.mesh.simulation.runs import generated

RATES, SLOTS = np.array([0.0, 0.3, 4.0]), 60_000


def counts(traffic, rates=RATES):
    slot, link = traffic_source(traffic, rates, np.random.default_rng(0))(100, 100 + SLOTS)
    assert (np.diff(slot) >= 0).all()
    return np.bincount((slot - 100) * len(rates) + link, minlength=SLOTS * 3).reshape(SLOTS, -1)


@pytest.mark.parametrize("traffic", ["poisson", "periodic", "bursty", "paper"])
def test_each_link_gets_its_mean_rate(traffic):
    assert counts(traffic).mean(axis=0) == pytest.approx(RATES, rel=0.06)


@pytest.mark.parametrize(("traffic", "dispersion"), [("poisson", 1), ("bursty", 2 * 8 - 1)])
def test_the_variance_is_that_of_the_distribution(traffic, dispersion):
    assert counts(traffic).var(axis=0) == pytest.approx(dispersion * RATES, rel=0.12)


def test_periodic_packets_are_evenly_spaced():
    assert set(np.diff(np.flatnonzero(counts("periodic")[:, 1]))) == {3, 4}


def test_the_papers_traffic_has_one_variance_for_all_nodes():
    assert counts("paper", np.array([10.0, 20, 30])).std(axis=0) == pytest.approx(5, rel=0.03)


def test_the_papers_multi_link_nodes_send_more():
    problem = generated()
    rates = relative_rates(problem, "paper", np.random.default_rng(0))
    is_multi_link = problem.network.is_multi_link[problem.routes.hops.tx]
    assert rates[is_multi_link].min() >= rates[~is_multi_link].max()


def test_a_plans_packets_come_at_the_start_of_each_frame():
    slot, link = frame_source(np.array([2, 0, 1]), 5)(3, 11)
    assert (slot.tolist(), link.tolist()) == ([5, 5, 5, 10, 10, 10], [0, 0, 2] * 2)
