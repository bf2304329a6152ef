"""Whatever a file holds, importing and planning it give a result or our own error."""

import json

import pytest

from airthrift import api
from tests.damage import damaged, outcomes_of
from tests.mesh.formats.test_exports import DISC, OTNS, ZIGBEE, cooja, netjson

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


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_export_is_planned_or_refused(tmp_path, kind):
    def plan():
        api.mesh.inspect(tmp_path / "file")
        range_m = 30 if kind == "places" else None
        api.mesh.plan(tmp_path / "file", {"routes": "shortest"}, range_m=range_m).to_json()

    assert outcomes_of(damaged(FILES[kind]), tmp_path / "file", plan) == {True, False}
