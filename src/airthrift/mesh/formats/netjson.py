"""NetJSON NetworkGraph, as OLSR, batman-adv, Babel and OpenWISP export it."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from airthrift.errors import InputError
from airthrift.files.documents import validate
from airthrift.mesh.formats.attributes import LinkAttributes, NodeAttributes
from airthrift.mesh.formats.topology import FOREIGN, Id, Link, assemble
from airthrift.mesh.network import Network

_TQ_OF_A_PERFECT_LINK = 255
_BABEL_COST_OF_ONE_TRANSMISSION = 256


class _Node(BaseModel):
    model_config = FOREIGN
    id: Id
    properties: NodeAttributes = NodeAttributes()


class _Link(BaseModel):
    model_config = FOREIGN
    source: str
    target: str
    cost: Annotated[float, Field(ge=0)] = 1.0
    properties: LinkAttributes = LinkAttributes()


class _Graph(BaseModel):
    model_config = FOREIGN
    protocol: str | None = None
    metric: str | None = None
    nodes: Annotated[list[_Node], Field(min_length=1)]
    links: list[_Link]


def is_netjson(data: dict[str, Any]) -> bool:
    """Whether parsed JSON is a NetJSON graph, or a collection that may hold one."""
    return data.get("type") in ("NetworkGraph", "NetworkCollection")


def parse_netjson(data: dict[str, Any], source: str) -> Network:
    """Read a graph. Its metric says what a link's cost means."""
    graph = validate(_Graph, _only_graph(data, source), source)
    etx = _transmissions(graph)
    links = [
        _link(link, count)
        for link, count in zip(graph.links, etx or [1.0] * len(graph.links), strict=True)
    ]
    is_low_power = (graph.protocol or "").casefold() in ("rpl", "6tisch", "tsch")
    nodes = [node.properties.node(node.id) for node in graph.nodes]
    network = assemble(nodes, links, source, "tsch" if is_low_power else "wifi")
    if etx is None and not all(link.properties.has_quality for link in graph.links):
        return network.with_notices(
            f"the metric {graph.metric!r} says nothing of delivery, so links count as loss-free"
        )
    return network


def _only_graph(data: dict[str, Any], source: str) -> object:
    if data["type"] == "NetworkGraph":
        return data
    members = validate(list[dict[str, Any]], data.get("collection"), f"{source}: collection")
    graphs = [member for member in members if member.get("type") == "NetworkGraph"]
    if len(graphs) != 1:
        raise InputError(f"{source}: the collection holds {len(graphs)} NetworkGraphs, not one")
    return graphs[0]


def _transmissions(graph: _Graph) -> list[float] | None:
    """The ETX of each link, or ``None`` if the metric does not tell."""
    metric, costs = (graph.metric or "").casefold(), [link.cost for link in graph.links]
    if metric.startswith("etx"):
        is_babel = (graph.protocol or "").casefold().startswith("babel") and min(costs or [0]) > 50
        return [cost / _BABEL_COST_OF_ONE_TRANSMISSION if is_babel else cost for cost in costs]
    if metric != "tq":
        return None
    # Most exporters write 255/TQ, which is near 1 on a good link; some write TQ itself or a share.
    typical = sorted(costs)[len(costs) // 2] if costs else 1.0
    if typical > 16 or max(costs, default=1.0) <= 1:
        perfect = _TQ_OF_A_PERFECT_LINK if typical > 16 else 1.0
        return [perfect / max(cost, 1e-9) for cost in costs]
    return costs


def _link(link: _Link, etx: float) -> Link:
    properties = link.properties
    if not properties.has_quality:
        properties = properties.model_copy(update={"etx": max(etx, 1.0)})
    return properties.link(link.source, link.target)
