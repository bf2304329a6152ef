from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from airthrift import mesh
from tests.mesh.networks import conflict, heard_pairs, network_of, networks


@given(networks(most_nodes=8), st.sampled_from(["acknowledged", "receiver"]))
def test_the_conflict_graph_follows_the_definition(network, rule):
    links, heard = network.links, heard_pairs(network)
    ends = list(zip(network.names(links.src), network.names(links.dst), strict=True))
    expected = [
        [
            a != b and not (links.high[a] or links.high[b]) and conflict(first, second, heard, rule)
            for b, second in enumerate(ends)
        ]
        for a, first in enumerate(ends)
    ]
    graph = mesh.conflict_graph(network, links.src, links.dst, links.high, rule)
    assert graph.toarray().tolist() == expected
    assert graph.nnz == np.sum(expected)


def test_nodes_in_interference_range_conflict_without_a_link():
    apart = network_of("a-s b-t", sinks="st", positions_m=[[0, 0], [50, 0], [-9, 0], [59, 0]])
    options = mesh.PlanOptions(channels=1)
    assert mesh.plan(apart, options).data_slots == 1
    assert mesh.plan(replace(apart, interference_range_m=50), options).data_slots == 2
