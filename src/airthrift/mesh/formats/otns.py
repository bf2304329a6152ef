"""Topology files of OTNS, the OpenThread network simulator."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field

from airthrift.files.documents import validate
from airthrift.mesh.formats.markup import parse_yaml
from airthrift.mesh.formats.topology import FOREIGN, Coordinate, Node, assemble
from airthrift.mesh.network import Links, Network, geometry

_METRES_A_UNIT = 0.1
_DEFAULT_RANGE_UNITS = 220.0
_END_DEVICES = ("fed", "med", "sed", "ssed", "mtd")
_INTERFERER = "wifi"

_Type = Literal["router", "reed", "ftd", "matter", "br", "fed", "med", "sed", "ssed", "mtd", "wifi"]
_Range = Annotated[float, Field(gt=0, le=1e9)]


class _Node(BaseModel):
    model_config = FOREIGN
    id: int
    type: Annotated[_Type, BeforeValidator(lambda text: str(text).strip().casefold())] = "router"
    pos: Annotated[list[Coordinate], Field(min_length=2, max_length=3)]
    range: _Range | None = Field(None, alias="radio-range")


class _Settings(BaseModel):
    model_config = FOREIGN
    range: _Range = Field(_DEFAULT_RANGE_UNITS, alias="radio-range")
    base_id: int = Field(0, alias="base-id")


class _Topology(BaseModel):
    network: _Settings = _Settings.model_validate({})
    nodes: Annotated[list[_Node], Field(min_length=1)]


def parse_otns(text: str, source: str, range_m: float | None) -> Network:
    """Border routers are sinks. Nodes are linked within their own ranges, or ``range_m``."""
    topology = validate(_Topology, parse_yaml(text, source), source)
    members = [node for node in topology.nodes if node.type != _INTERFERER]
    nodes = [_node(node, topology.network.base_id) for node in members]
    network = assemble(nodes, [], source, "thread")
    if interferers := len(topology.nodes) - len(members):
        network = network.with_notices(f"{interferers} Wi-Fi interferers are left out")
    if range_m is not None:
        return network.with_range(range_m)
    reach_m = np.array([node.range or topology.network.range for node in members]) * _METRES_A_UNIT
    near = Links.of(*geometry.pairs_within(network.positions_m, reach_m.max()).T).both_ways()
    distance_m = geometry.distances_m(network.positions_m, near.src, near.dst)
    arrives = distance_m <= reach_m[near.src] * geometry.ROUNDING
    return replace(network, links=replace(near, pdr=arrives.astype(np.float64))).with_notices(
        f"a unit is taken as {_METRES_A_UNIT} m, and links within radio range as loss-free"
    )


def _node(node: _Node, base_id: int) -> Node:
    x, y, z = (units * _METRES_A_UNIT for units in [*node.pos, 0.0][:3])
    is_sink, is_relay = node.type == "br", node.type not in _END_DEVICES
    return Node(str(node.id + base_id), is_sink, is_relay, position_m=(x, y, z))
