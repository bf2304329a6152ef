"""Whatever a file holds, a command gives a result or airthrift's own error."""

import json
from typing import get_args

import pytest

from airthrift import api, mesh
from airthrift.mesh.export import Target
from airthrift.mesh.formats.network_json import to_json
from airthrift.mesh.slotframe.plan_json import to_document
from tests.damage import damaged, outcomes_of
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


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_network_is_planned_or_refused(tmp_path, kind):
    def plan():
        api.mesh.inspect(tmp_path / "file")
        api.mesh.plan(tmp_path / "file", sinks=["s"], range_m=2, output=tmp_path)

    assert outcomes_of(damaged(FILES[kind]), tmp_path / "file", plan) == {True, False}


USES = {
    "verify": api.mesh.verify,
    "simulate": lambda network, plan: api.mesh.simulate(network, plan=plan, slots=50).to_json(),
    "replan": lambda network, plan: api.mesh.plan(network, previous=plan).to_json(),
    "replan-shortest": lambda network, plan: api.mesh.plan(
        network, {"routes": "shortest"}, previous=plan
    ).to_json(),
    **{to: lambda _, plan, to=to: api.mesh.export(plan, to) for to in get_args(Target)},
}


@pytest.mark.parametrize("use", USES)
def test_a_damaged_plan_is_used_or_refused(tmp_path, use):
    network, plan = mesh.write_network(NETWORK, tmp_path / "network.json"), tmp_path / "plan.json"
    contents = damaged(json.dumps(to_document(mesh.plan(NETWORK))))
    assert outcomes_of(contents, plan, lambda: USES[use](network, plan), 4) == {True, False}
