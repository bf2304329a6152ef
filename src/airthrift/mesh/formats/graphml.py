"""GraphML, as NetworkX, igraph, Gephi and yEd write it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from airthrift.errors import InputError
from airthrift.files.documents import validate
from airthrift.mesh.formats.attributes import LinkAttributes, NodeAttributes
from airthrift.mesh.formats.topology import assemble
from airthrift.mesh.network import Network


def parse_graphml(root: Element, source: str) -> Network:
    """Read the nodes and edges of the file's one graph, those of nested groups included."""
    if (graphs := len(root.findall("{*}graph"))) != 1:
        raise InputError(f"{source}: holds {graphs} graphs, not one")
    nodes = list(_described(root, "node", ["id"], source))
    edges = list(_described(root, "edge", ["source", "target"], source))
    of_nodes = validate(list[NodeAttributes], [data for _, data in nodes], f"{source}: node")
    of_edges = validate(list[LinkAttributes], [data for _, data in edges], f"{source}: edge")
    _, of_graph = next(_described(root, "graph", [], source))
    network = assemble(
        [each.node(*names) for (names, _), each in zip(nodes, of_nodes, strict=True)],
        [each.link(*names) for (names, _), each in zip(edges, of_edges, strict=True)],
        source,
        of_graph.get("technology", "").casefold() or "tsch",
    )
    if unrated := sum(not each.has_quality for each in of_edges):
        return network.with_notices(
            f"{unrated} of {len(edges)} edges have no pdr or etx attribute and count as loss-free"
        )
    return network


def _described(
    root: Element, tag: str, required: list[str], source: str
) -> Iterator[tuple[list[str], dict[str, str]]]:
    """For each element of a kind, its required XML attributes, and its data by name."""
    keys = [key for key in root.findall("{*}key") if key.get("for", "all") in (tag, "all")]
    names = {key.get("id"): key.get("attr.name") or key.get("id", "") for key in keys}
    defaults = {
        names[key.get("id")]: text
        for key in keys
        if (text := key.findtext("{*}default", "").strip())
    }
    for number, element in enumerate(root.iterfind(f".//{{*}}{tag}"), start=1):
        if not all(map(element.get, required)):
            raise InputError(f"{source}: {tag} {number} lacks its {' or '.join(required)}")
        data = {
            names.get(entry.get("key"), entry.get("key", "")): (entry.text or "").strip()
            for entry in element.findall("{*}data")
        }
        yield [element.attrib[name] for name in required], defaults | data
