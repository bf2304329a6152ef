"""Other tools' topology exports."""

import json

import networkx as nx
import numpy as np
import pytest

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.network import usable_arcs


@pytest.fixture
def read(tmp_path):
    """Read content from a file whose name says nothing of its format."""

    def read(content, **options):
        path = tmp_path / "export"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return mesh.read_network(path, **options)

    return read


def links(network):
    """Each direction's PDR; ``=`` joins the ends of a high-speed link, and ``>`` the others."""
    listed = network.links
    return {
        f"{network.ids[src]}{'=' if high else '>'}{network.ids[dst]}": round(pdr, 4)
        for src, dst, high, pdr in zip(listed.src, listed.dst, listed.high, listed.pdr, strict=True)
    }


def marked(network, flags):
    return network.names(np.flatnonzero(flags))


def distance_m(network, first=0, second=1):
    return np.linalg.norm(network.positions_m[first] - network.positions_m[second])


def netjson(metric, cost, protocol="olsr", **properties):
    nodes = [{"id": "a"}, {"id": 7, "properties": {"Gateway": True}}]
    link = {"source": "a", "target": 7, "cost": cost, "properties": properties}
    graph = {"protocol": protocol, "metric": metric, "nodes": nodes, "links": [link]}
    return {"type": "NetworkGraph", **graph}


@pytest.mark.parametrize(
    "graph",
    [
        netjson("ETX", 4),
        netjson("etx", 1024, "babel"),
        netjson("TQ", 4),
        netjson("TQ", 63.75),
        netjson("TQ", 0.25),
        netjson(None, 77, pdr=0.5),
        {"type": "NetworkCollection", "collection": [{"type": "NetworkRoutes"}, netjson("ETX", 4)]},
    ],
)
def test_a_netjson_cost_is_the_round_trip_by_its_metric(read, graph):
    network = read(graph)
    assert usable_arcs(network).quality == pytest.approx([0.25, 0.25])
    assert (marked(network, network.is_sink), network.technology) == (("7",), "wifi")


def test_an_unknown_netjson_metric_is_said_to_be_unused(read):
    network = read(netjson("airtime", 900, type="ethernet"))
    assert links(network) == {"a=7": 1.0}
    assert "'airtime' says nothing of delivery" in network.notices[0]


def test_meshviewer_links_have_a_quality_each_way_and_offline_nodes_none(read):
    nodes = [
        {"node_id": "a", "location": {"latitude": 51.34, "longitude": 12.37}},
        {"node_id": "b", "location": {"latitude": 51.341, "longitude": 12.37}},
        {"node_id": "g", "is_gateway": True, "location": {}},
        {"node_id": "x", "is_gateway": True, "is_online": False, "location": {"latitude": 513}},
    ]
    ends = [("a", "b", "wifi"), ("b", "g", "vpn"), ("a", "b", "other"), ("a", "x", "vpn")]
    listed = [
        {"source": src, "target": dst, "type": kind, "source_tq": 0.9, "target_tq": 0.8}
        for src, dst, kind in ends
    ]
    network = read({"nodes": nodes, "links": listed})
    forward, backward = ["a>b", "b=g", "a=b"], ["b>a", "g=b", "b=a"]
    assert links(network) == dict.fromkeys(forward, 0.9) | dict.fromkeys(backward, 0.8)
    assert marked(network, network.is_sink) == ("g",)
    assert distance_m(network) == pytest.approx(111.25, abs=0.05)


ZIGBEE = {
    "nodes": [
        {"ieeeAddr": "c", "type": "Coordinator"},
        {"ieeeAddr": "r", "type": "Router"},
        {"ieeeAddr": "e", "type": "EndDevice"},
    ],
    "links": [
        {"source": {"ieeeAddr": "r"}, "target": {"ieeeAddr": "c"}, "lqi": 255},
        {"source": {"ieeeAddr": "c"}, "target": {"ieeeAddr": "r"}, "lqi": 0},
        {"sourceIeeeAddr": "e", "targetIeeeAddr": "r", "linkquality": 0},
        {"sourceIeeeAddr": "gone", "targetIeeeAddr": "r", "linkquality": 90},
    ],
}


@pytest.mark.parametrize(
    "message",
    [ZIGBEE, {"data": {"value": ZIGBEE}}, {"payload": json.dumps({"data": {"value": ZIGBEE}})}],
)
def test_a_zigbee_lqi_of_zero_is_unknown_and_end_devices_do_not_relay(read, message):
    network = read(message)
    assert links(network) == {"r>c": 0.99, "c>r": 0.99, "e>r": 0.6}
    assert (marked(network, network.is_sink), marked(network, ~network.is_relay)) == (
        ("c",),
        ("e",),
    )
    assert "1 of 4 links name a node" in network.notices[0]


OTNS = """
network: {radio-range: 100, base-id: 10}
nodes:
  - {id: 1, type: br, pos: [0, 0, 0]}
  - {id: 2, type: router, pos: [100, 0, 0]}
  - {id: 3, type: sed, pos: [250, 0, 0], radio-range: 150}
  - {id: 4, type: wifi, pos: [1, 1, 0]}
"""


def test_otns_nodes_reach_as_far_as_their_own_range(read):
    network = read(OTNS)
    assert links(network) == {"11>12": 1, "12>11": 1, "13>12": 1, "12>13": 0}
    assert (marked(network, network.is_sink), marked(network, ~network.is_relay)) == (
        ("11",),
        ("13",),
    )
    assert (distance_m(network), network.technology) == (10.0, "thread")
    assert len(read(OTNS, range_m=25).links) == 6


def cooja(medium, settings, old=False):
    def mote(number, x):
        position = f"<x>{x}</x><y>0</y>" if old else f'<pos x="{x}" y="0"/>'
        configs = "".join(
            f"<interface_config>{c}</interface_config>" for c in (position, f"<id>{number}</id>")
        )
        return f"<mote>{configs}<motetype_identifier>t{min(number, 2)}</motetype_identifier></mote>"

    types = ""
    for kind, (source, motes) in enumerate(
        [("udp-server.c", mote(1, 0)), ("udp-client.c", mote(2, 25) + mote(3, 110))], start=1
    ):
        head = f"<identifier>t{kind}</identifier><source>servers/{source}</source>"
        head += "<commands>touch owned</commands>"
        types += (
            f"<motetype>{head}</motetype>{motes}" if old else f"<motetype>{head}{motes}</motetype>"
        )
    medium = f"<radiomedium>org.contikios.cooja.radiomediums.{medium}{settings}</radiomedium>"
    return f'<?xml version="1.0"?><simconf><simulation>{medium}{types}</simulation></simconf>'


DISC = "<interference_range>90</interference_range><success_ratio_rx>0.6</success_ratio_rx>"


@pytest.mark.parametrize("old", [True, False])
@pytest.mark.parametrize(
    ("medium", "pdr"),
    # At half the range: 1 - 0.4 / 4; constant; and a logistic curve at -100 + 9.03 + 92 dB.
    [("UDGM", 0.9), ("UDGMConstantLoss", 0.6), ("LogisticLoss", 0.7371)],
)
def test_cooja_links_follow_the_radio_medium(read, medium, pdr, old):
    network = read(cooja(medium, DISC, old))
    assert links(network) == {"1>2": pdr, "2>1": pdr}
    assert (marked(network, network.is_sink), network.interference_range_m) == (("1",), 90)


def test_a_missing_direction_of_a_cooja_graph_is_dead(read):
    edge = "<edge><source>3</source><dest>x<radio>1</radio><ratio>0.7</ratio></dest></edge>"
    assert links(read(cooja("DirectedGraphMedium", edge))) == {"3>1": 0.7, "1>3": 0}


def test_graphml_from_networkx_keeps_its_attributes(read):
    graph = nx.Graph(edge_default={"PDR": 0.5})
    graph.add_node("s", role="Gateway", x=0.0, y=0.0)
    graph.add_node("a", x=3.0, y=4.0, traffic=2, relay=False)
    graph.add_edge("a", "s", PDR=0.9)
    graph.add_edge("b", "s", type="fibre")
    network = read("\n".join(nx.generate_graphml(graph)))
    assert links(network) == {"s>a": 0.9, "s=b": 0.5}
    assert (marked(network, network.is_sink), marked(network, ~network.is_relay)) == (
        ("s",),
        ("a",),
    )
    assert (distance_m(network), network.traffic[1], network.technology) == (5, 2, "tsch")


@pytest.mark.parametrize(
    ("rows", "expected_m"),
    [
        ("a,0,10,\nb,0,10.001,", 111.319),  # a thousandth of a degree of the equator
        ("a,0,179.9995,\nb,0,-179.9995,", 111.319),
        ("a,60,10,\nb,60,10.001,", 55.800),
        ("a,48,2,100\nb,48,2,130", 30.0),
    ],
)
def test_latitudes_and_longitudes_become_metres(read, rows, expected_m):
    network = read("Name,Lat,Lng,Altitude (m)\n" + rows)
    assert distance_m(network) == pytest.approx(expected_m, abs=0.005)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><graphml>&b;</graphml>', "entity declarations"),
        ("<a>" * 101 + "</a>" * 101, "deeper than the limit of 100"),
        ("<graphml><graph>", "not valid XML"),
        ("<html/>", "neither GraphML nor a Cooja"),
        ("<graphml><graph><node/></graph></graphml>", "node 1 lacks its id"),
        ("<graphml><graph/></graphml>", "0 nodes"),
        ("<simconf/>", "no motes"),
        (cooja("UDGM", "<success_ratio_rx>2</success_ratio_rx>"), "radiomedium: success_ratio_rx"),
        ("a: &a [1]\nnodes:\n  - pos: *a", "write out the YAML alias"),
        ("nodes:\n  - pos: " + "[" * 500, "deeper than the limit of 100"),
        ("nodes:\n  - {id: 1, pos: [1, x]}", r"nodes\[0\].pos\[1\]"),
        ("id,lat,lon\na,91,0", "line 2: latitude '91' is outside"),
        (netjson("ETX", -1), r"links\[0\].cost"),
        ({"type": "NetworkCollection", "collection": []}, "holds 0 NetworkGraphs"),
        ({"nodes": [{"node_id": "a"}] * 2, "links": []}, "'a' is listed twice"),
        ({"data": {"type": "graphviz", "value": "digraph G {}"}}, "raw Zigbee2MQTT map"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
