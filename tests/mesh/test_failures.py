from hypothesis import given

from airthrift.mesh.failures import FailurePoint, single_points_of_failure
from airthrift.mesh.network import usable_arcs
from tests.mesh.networks import network_of, networks


def reached(network, arcs, without=None):
    served = {int(node) for node in network.is_sink.nonzero()[0]} - {without}
    while more := {
        int(tx)
        for tx, rx in zip(arcs.tx, arcs.rx, strict=True)
        if rx in served and (network.is_relay[rx] or network.is_sink[rx])
    } - {*served, without}:
        served |= more
    return served


def test_a_ring_has_none_but_its_tail_has():
    network = network_of("a-s b-t a-c b-c d-c e-d", sinks="st")
    found = single_points_of_failure(network, usable_arcs(network))
    assert found == (FailurePoint("c", 2), FailurePoint("d", 1))


@given(networks(most_nodes=16))
def test_each_count_is_what_removing_the_node_cuts_off(network):
    arcs = usable_arcs(network)
    served = reached(network, arcs)
    lost = {network.ids[n]: len(served) - 1 - len(reached(network, arcs, n)) for n in served}
    found = single_points_of_failure(network, arcs)
    assert {each.node: each.cuts_off for each in found} == {n: c for n, c in lost.items() if c}
