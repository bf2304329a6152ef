"""Conversion to and from NetworkX, with the attribute names of the network file."""

from typing import Any

import networkx as nx

from airthrift.mesh.formats import network_json
from airthrift.mesh.network import Network

_GRAPH_KEYS = ("technology", "interference_range_m", "radio", "routes")
_NODE_KEYS = ("sink", "multi_link", "relay", "traffic", "position_m")
_LINK_KEYS = ("pdr", "radio", "capacity", "snr_db")


def to_networkx(network: Network) -> nx.DiGraph:
    """A ``DiGraph``, or a ``MultiDiGraph`` if there are parallel links. A trace is averaged."""
    document = network_json.to_document(network, pair_up=False)
    links = [(link.pop("src"), link.pop("dst"), link) for link in document["links"]]
    is_simple = len({link[:2] for link in links}) == len(links)
    graph = (nx.DiGraph if is_simple else nx.MultiDiGraph)(**_pick(document, _GRAPH_KEYS))
    graph.add_nodes_from((node.pop("id"), node) for node in document["nodes"])
    graph.add_edges_from(links)
    return graph


def from_networkx(graph: nx.Graph, name: str = "graph") -> Network:
    """A network from any NetworkX graph; an undirected edge is a link in both directions.

    The customary ``pos`` attribute stands in for ``position_m``.
    """
    nodes = []
    for node, attributes in graph.nodes(data=True):
        position = {"position_m": attributes["pos"]} if "pos" in attributes else {}
        nodes.append({"id": str(node), **position, **_pick(attributes, _NODE_KEYS)})
    links = [
        {"src": str(src), "dst": str(dst), "both_ways": not graph.is_directed()}
        | _pick(attributes, _LINK_KEYS)
        for src, dst, attributes in graph.edges(data=True)
        if src != dst
    ]
    header = {"format": network_json.FORMAT, "version": network_json.VERSION}
    document = {**header, **_pick(graph.graph, _GRAPH_KEYS), "nodes": nodes, "links": links}
    return network_json.from_document(document, name)


def _pick(attributes: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: attributes[key] for key in keys if key in attributes}
