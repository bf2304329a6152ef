import json
from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.formats.network_json import from_document, to_document, to_json
from airthrift.mesh.network import usable_arcs
from tests.mesh.networks import networks

HEADER = '{"format": "airthrift-network", "version": 1, "nodes": [{"id": "a"}, {"id": "b"}]'


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "net").write_text(text, encoding="utf-8")
        return mesh.read_network(tmp_path / "net", **options)

    return read_text


def facts(network):
    links = network.links
    rows = zip(links.src, links.dst, links.pdr, links.high, links.capacity, strict=True)
    nodes = network.is_sink, network.is_multi_link, network.is_relay, network.traffic
    return network.ids, sorted(rows), [column.tolist() for column in nodes], network.routes


@given(networks())
def test_json_and_networkx_keep_everything(network):
    network = replace(network, routes=((1, 0),))
    assert facts(from_document(json.loads(to_json(network)), "n")) == facts(network)
    assert facts(mesh.from_networkx(mesh.to_networkx(network))) == facts(network)


def test_a_generated_network_keeps_its_radio_and_positions(tmp_path):
    network = mesh.generate(mesh.Deployment(radio="wi-sun", high_capacity=3))
    again = mesh.read_network(mesh.write_network(network, tmp_path / "network.json"))
    assert to_document(again) == to_document(network)
    assert (again.positions_m == network.positions_m).all()
    assert again.radio == network.radio


def test_a_stock_networkx_graph_can_be_planned():
    network = mesh.from_networkx(nx.star_graph(5)).with_sinks(["0"])
    assert mesh.plan(network).data_slots == 5


def test_an_edge_list_keeps_ids_as_written_and_ignores_row_order(read):
    rows = ["007,7,0.9", "7,007,0.8", "Küche,7,1"]
    network = read("\n".join(["src,dst,pdr", *rows]))
    assert network.ids == ("7", "007", "Küche")
    assert facts(network) == facts(read("\n".join(["src,dst,pdr", *rows[::-1]])))


def test_an_unmeasured_reverse_is_equal_and_a_measured_zero_is_dead(read):
    network = read("src,dst,pdr\na,b,0.9\nb,c,1\nc,b,0\n")
    assert usable_arcs(network).quality.tolist() == [0.81, 0.81]
    assert "1 of 2 links are measured one way only" in network.notices[0]


def test_a_position_table_links_nodes_up_to_the_range_and_uplinks_second_radios(read):
    table = "Node ID;X (m);Y (m);Kind\ns;0;0;Gateway\na;0,3;0,4;\nm;90;0;multi-link\n"
    hops = mesh.shortest_routes(read(table, range_m=0.5)).hops
    assert (hops.tx.tolist(), hops.high.tolist()) == ([1, 2], [False, True])


def test_the_intel_lab_table_has_54_positions(field_data):
    network = mesh.read_network(field_data / "mesh" / "intel-lab-mote_locs.txt", range_m=8)
    assert (len(network), network.positions_m[0].tolist()) == (54, [21.5, 23, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("src,dst,pdr\na,b,95\n", "line 2: pdr '95' is outside 0 to 1"),
        ("src,dst,pdr\na,,1\n", "line 2: dst is empty"),
        ("src,dst,pdr,radio\na,b,1,fast\n", "radio 'fast' is not one of low, high"),
        ("src,dst,rssi\na,b,-70\n", "no pdr column"),
        ("id,x,y\na,0,0\na,1,1\n", "line 3: id 'a' is listed twice"),
        ("1 21.5 23\n2 24.5 20\n", "not a known network format"),
        (HEADER + ', "links": [{"src": "a", "dst": "z"}]}', "names 'z'"),
        (HEADER + ', "links": [{"src": "a", "dst": "b", "pdr": 2}]}', r"links\[0\]\.pdr"),
        (HEADER + ', "link": []}', "link: Extra inputs"),
        (HEADER, "not valid JSON"),
        ("[" * 1000, "recursion limit"),
    ],
)
def test_a_bad_file_gets_its_place_and_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_unknown_sink_suggests_similar_ids(read):
    with pytest.raises(InputError, match="did you mean 'gateway'"):
        read("src,dst,pdr\na,gateway,1\n", sinks=["Gateway"])


def test_ids_that_differ_only_in_case_are_pointed_out(read):
    assert (
        "'GW' and 'gw' are spelled almost alike" in read("src,dst,pdr\na,gw,1\nGW,a,1").notices[0]
    )
