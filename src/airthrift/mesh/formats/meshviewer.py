"""The ``meshviewer.json`` of a Freifunk community."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from airthrift.files.documents import Share, validate
from airthrift.mesh.formats.topology import FOREIGN, Id, Link, Node, assemble, is_wired
from airthrift.mesh.network import Network


class _Location(BaseModel):
    model_config = FOREIGN
    latitude: float | None = None
    longitude: float | None = None


class _Node(BaseModel):
    model_config = FOREIGN
    node_id: Id
    is_online: bool = True
    is_gateway: bool = False
    location: _Location | None = None

    def node(self) -> Node:
        is_sink, place = self.is_gateway and self.is_online, self.location or _Location()
        # Owners type in their own coordinates, and one slip must not refuse a whole town's map.
        if abs(place.latitude or 0) > 90 or abs(place.longitude or 0) > 180:
            place = _Location()
        return Node(self.node_id, is_sink, latitude=place.latitude, longitude=place.longitude)


class _Link(BaseModel):
    model_config = FOREIGN
    source: str
    target: str
    source_tq: Share
    target_tq: Share
    type: str | None = None


class _Map(BaseModel):
    nodes: Annotated[list[_Node], Field(min_length=1)]
    links: list[_Link] | None


def is_meshviewer(data: dict[str, Any]) -> bool:
    """Whether parsed JSON lists its nodes by ``node_id``."""
    nodes = data.get("nodes")
    return isinstance(nodes, list) and any(isinstance(n, dict) and "node_id" in n for n in nodes)


def parse_meshviewer(data: dict[str, Any], source: str) -> Network:
    """Online gateways are sinks; ``vpn`` and ``other`` (cable) links are high-speed."""
    town = validate(_Map, data, source)
    offline = {node.node_id for node in town.nodes if not node.is_online}
    links = [
        Link(link.source, link.target, link.source_tq, link.target_tq, is_wired(link.type))
        for link in town.links or []
        if offline.isdisjoint((link.source, link.target))
    ]
    network = assemble([node.node() for node in town.nodes], links, source, "wifi")
    if not offline:
        return network
    gateways = sum(node.is_gateway and not node.is_online for node in town.nodes)
    return network.with_notices(
        f"{len(offline)} nodes are offline and carry nothing; "
        f"{gateways} of them are gateways, and no sinks"
    )
