import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.slotframe.demand import cell_demand
from tests.mesh.networks import network_of


def demand_of(network):
    return cell_demand(mesh.shortest_routes(network), network.traffic, 0.99, 255)


@given(st.floats(0.5, 0.9999), st.integers(1, 3000))
def test_a_lone_hop_gets_the_fewest_cells_that_the_binomial_tail_allows(pdr, packets):
    demand = demand_of(network_of(f"a-s:{pdr}", traffic=packets))
    due, rank = np.flatnonzero(demand.releases) + 1, np.arange(packets)
    assert (binom.cdf(rank, due, pdr**2) <= 0.01).all()
    assert (binom.cdf(rank, due - 1, pdr**2) > 0.0099).all()


def test_perfect_links_get_no_spare_cells():
    assert demand_of(network_of("a-s b-a c-b")).cells.tolist() == [3, 2, 1]


def test_too_many_cells_are_refused_before_they_are_built():
    count = 60
    links = mesh.Links.of(range(count), range(1, count + 1))
    line = mesh.Network.of([*map(str, range(count + 1))], links, traffic=10_000).with_sinks(["0"])
    with pytest.raises(InputError, match="over the limit"):
        demand_of(line)


def test_a_relay_fed_as_late_as_allowed_misses_as_often_as_planned():
    demand = demand_of(network_of("a-s:0.8 b-a", traffic=[1, 19, 0]))
    random, across, late = np.random.default_rng(0), np.zeros(200_000, int), []
    for cell in range(demand.cells[0]):
        fed = min(20, int(cell / demand.pace[0]) + 1)
        across += (across < fed) & (random.random(len(across)) < 0.64)
        if demand.releases[cell]:
            late.append((across <= len(late)).mean())
    assert max(late) == pytest.approx(1 - demand.delivery[0], abs=0.001)
    assert max(late) < 0.011
