"""Whatever a file holds, a command gives a result or airthrift's own error."""

import json
import os

import pytest
from hypothesis import given, settings

from airthrift import api, mesh
from airthrift.mesh.formats.network_json import to_json
from airthrift.mesh.slotframe.plan_json import to_document
from tests.damage import damaged, survives
from tests.mesh.networks import network_of

NETWORK = network_of("a-s b-a:0.9 m=s c-m", positions_m=[[node, 0] for node in range(5)])
FILES = {
    "k7": '{"location": "lab"}\ndatetime,src,dst,channel,mean_rssi,pdr,tx_count\n'
    + "".join(
        f"2020-01-13 0{hour}:00:00,{link},{channel},-70,0.9,100\n"
        for hour in range(3)
        for link, channel in [("a,s", 15), ("s,a", 15), ("b,a", "")]
    ),
    "edges": "src,dst,pdr,radio,capacity\na,s,0.9,low,\nb,a,1,high,2\n",
    "positions": "id x y kind traffic\ns 0 0 sink 0\na 1 1 multi 2\nb 2 1 leaf 1\n",
    "json": to_json(NETWORK).decode(),
}
EXAMPLES = int(os.environ.get("AIRTHRIFT_FUZZ_EXAMPLES", 120))


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_network_is_planned_or_refused(tmp_path, kind):
    outcomes = set()

    def plan():
        api.mesh.inspect(tmp_path / "file")
        api.mesh.plan(tmp_path / "file", sinks=["s"], range_m=2, output=tmp_path)

    @settings(max_examples=EXAMPLES)
    @given(damaged(FILES[kind]))
    def check(text):
        (tmp_path / "file").write_text(text, encoding="utf-8")
        outcomes.add(survives(plan))

    check()
    assert outcomes == {True, False}


def test_a_damaged_plan_is_judged_or_refused(tmp_path):
    outcomes, network = set(), mesh.write_network(NETWORK, tmp_path / "network.json")

    @settings(max_examples=4 * EXAMPLES)
    @given(damaged(json.dumps(to_document(mesh.plan(NETWORK)))))
    def check(text):
        (tmp_path / "plan.json").write_text(text, encoding="utf-8")
        outcomes.add(survives(lambda: api.mesh.verify(network, tmp_path)))

    check()
    assert outcomes == {True, False}
