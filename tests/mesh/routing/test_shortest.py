from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given

from airthrift import mesh
from airthrift.errors import InputError
from tests.mesh.networks import network_of, networks


def parents(network, metric):
    hops = mesh.shortest_routes(network, metric).hops
    return dict(zip(network.names(hops.tx), network.names(hops.rx), strict=True))


@pytest.mark.parametrize("metric", ["hops", "etx"])
@pytest.mark.parametrize("relay", ["a", "b"])
def test_a_tie_goes_to_the_route_with_more_high_speed_links(metric, relay):
    assert parents(network_of(f"a-s b-s x-a x-b {relay}=s"), metric)["x"] == relay


def test_etx_takes_two_good_links_where_hops_take_one_poor_one():
    network = network_of("x-s:0.6 x-a a-s")
    assert (parents(network, "hops")["x"], parents(network, "etx")["x"]) == ("s", "a")


@given(networks(pdrs=(1.0, 0.9, 0.7, 0.5)))
def test_route_costs_equal_those_of_networkx(network):
    links, outward = network.links, nx.DiGraph()
    outward.add_nodes_from(range(len(network)))
    for src, dst, pdr in zip(links.src, links.dst, links.pdr, strict=True):
        if network.is_relay[dst] or network.is_sink[dst]:
            outward.add_edge(dst, src, weight=pdr**-2)
    sinks = {node for node in outward if network.is_sink[node]}
    expected = nx.multi_source_dijkstra_path_length(outward, sinks)
    routes = mesh.shortest_routes(network)
    found = dict(zip(routes.hops.tx, routes.sum_to_sink(1 / routes.hops.quality), strict=True))
    assert found | dict.fromkeys(sinks, 0) == pytest.approx(expected, abs=1e-4)
    assert set(routes.unreachable) == set(outward) - set(expected)


@pytest.mark.parametrize(
    ("route", "message"),
    [((1, 2), "no usable link"), ((1, 0), "reaches no sink"), ((0, 1, 0, 2), "passed before")],
)
def test_a_wrong_given_route_is_refused(route, message):
    with pytest.raises(InputError, match=message):
        mesh.shortest_routes(replace(network_of("a-s b-a"), routes=(route,)))
