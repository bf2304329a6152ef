"""Whatever a file holds, importing, exporting and re-planning give a result or our own error."""

import json

import pytest
from hypothesis import given, settings

from airthrift import api, mesh
from airthrift.mesh.slotframe.plan_json import to_document
from tests.damage import damaged, survives
from tests.mesh.formats.test_exports import DISC, OTNS, ZIGBEE, cooja, netjson
from tests.mesh.test_damaged_files import EXAMPLES, NETWORK

PLACED = {"location": {"latitude": 51.3, "longitude": 12.3}, "is_online": True}
FILES = {
    "netjson": json.dumps(netjson("TQ", 2, type="wireless", capacity=3)),
    "meshviewer": json.dumps(
        {
            "nodes": [{"node_id": "a", **PLACED}, {"node_id": "g", "is_gateway": True}],
            "links": [{"source": "a", "target": "g", "source_tq": 1, "target_tq": 0.5}],
        }
    ),
    "zigbee": json.dumps({"data": {"value": ZIGBEE}}),
    "otns": OTNS,
    "cooja": cooja("LogisticLoss", DISC),
    "graphml": '<graphml><key id="p" attr.name="pdr"><default>0.9</default></key><graph>'
    '<node id="s"><data key="sink">1</data><data key="x">2</data><data key="y">3</data></node>'
    '<node id="a"/><edge source="a" target="s"><data key="etx">2</data></edge></graph></graphml>',
    "places": "id,lat,lon,alt,kind\ns,51.3,12.3,100,sink\na,51.3001,12.3,101,node\n",
}


def outcomes(text, path, action):
    seen = set()

    @settings(max_examples=EXAMPLES)
    @given(damaged(text))
    def check(content):
        path.write_text(content, encoding="utf-8")
        seen.add(survives(action))

    check()
    return seen


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_export_is_planned_or_refused(tmp_path, kind):
    def plan():
        api.mesh.inspect(tmp_path / "file")
        range_m = 30 if kind == "places" else None
        api.mesh.plan(tmp_path / "file", {"routes": "shortest"}, range_m=range_m).to_json()

    assert outcomes(FILES[kind], tmp_path / "file", plan) == {True, False}


@pytest.mark.parametrize("use", ["contiki-ng", "riot", "tsch-sim", "csv", "previous"])
def test_a_damaged_plan_is_used_or_refused(tmp_path, use):
    network, path = mesh.write_network(NETWORK, tmp_path / "network.json"), tmp_path / "plan.json"

    def action():
        if use == "previous":
            api.mesh.plan(network, {"routes": "shortest"}, previous=path).to_json()
        else:
            api.mesh.export(path, use)

    assert outcomes(json.dumps(to_document(mesh.plan(NETWORK))), path, action) == {True, False}
