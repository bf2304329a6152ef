"""Recognising a network file, and completing it with what the user says on the command line."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from airthrift.errors import InputError
from airthrift.files.atomic import write_file
from airthrift.files.documents import parse_json
from airthrift.files.tables import find_header
from airthrift.files.text import read_text
from airthrift.mesh.formats import edge_list, k7, network_json, positions
from airthrift.mesh.formats.markup import parse_xml
from airthrift.mesh.network import Network


def read_network(
    path: str | Path,
    *,
    sinks: Iterable[str] = (),
    range_m: float | None = None,
    interference_range_m: float | None = None,
) -> Network:
    """Read any supported file, gzipped or not.

    ``sinks`` replaces the file's own. ``range_m`` links the nodes of a file that lists no
    links. ``interference_range_m`` makes nodes that close hear each other.
    """
    network = _parse(read_text(path), str(path), range_m)
    if range_m is not None and network.links.high.all():
        network = network.with_range(range_m)
    elif range_m != network.range_m:
        network = network.with_notices("the file lists its own links, so the range is not used")
    if interference_range_m is not None:
        if not network.has_positions:
            raise InputError(f"{path}: an interference range needs positions, and there are none")
        network = replace(network, interference_range_m=interference_range_m)
    if sinks := [sinks] if isinstance(sinks, str) else list(sinks):
        return replace(network.with_sinks(sinks), sinks_overridden=True)
    return network.with_sinks(network.names(np.flatnonzero(network.is_sink)))


def write_network(network: Network, path: str | Path) -> Path:
    """Write airthrift's own JSON."""
    return write_file(path, network_json.to_json(network))


def _parse(text: str, source: str, range_m: float | None) -> Network:
    if text.lstrip().startswith("<"):
        return _parse_xml(text, source, range_m)
    if find_header(text, k7.COLUMNS):
        return k7.parse_k7(text, source)
    if find_header(text, edge_list.LINK_COLUMNS):
        return edge_list.parse_edge_list(text, source)
    if text.lstrip().startswith(("{", "[")):
        return _parse_json(parse_json(text, source), source)
    if re.search(r"(?m)^nodes *:", text) and re.search(r"\bpos *:", text):
        from airthrift.mesh.formats.otns import parse_otns

        return parse_otns(text, source, range_m)
    if find_header(text, positions.COLUMNS):
        return positions.parse_positions(text, source)
    if find_header(text, positions.PLACE_COLUMNS):
        return positions.parse_places(text, source)
    if header := find_header(text, edge_list.END_COLUMNS):
        raise InputError(f"{source}, line {header.line}: the header has no pdr column")
    raise InputError(
        f"{source}: not a known network format. An edge list has the header src,dst,pdr, and a "
        "position table id,x,y or id,lat,lon; the others are in docs/mesh-imports.md"
    )


# The readers of other tools' formats load on demand, because building their schemas takes time.


def _parse_json(data: object, source: str) -> Network:
    if not isinstance(data, dict) or "format" in data:
        return network_json.from_document(data, source)
    from airthrift.mesh.formats import meshviewer, netjson, zigbee

    if netjson.is_netjson(data):
        return netjson.parse_netjson(data, source)
    if meshviewer.is_meshviewer(data):
        return meshviewer.parse_meshviewer(data, source)
    if devices := zigbee.find_zigbee_map(data, source):
        return zigbee.parse_zigbee_map(devices, source)
    raise InputError(
        f"{source}: this JSON is no NetJSON NetworkGraph, meshviewer.json or raw Zigbee2MQTT map, "
        f'and lacks the "format": "{network_json.FORMAT}" of a network file'
    )


def _parse_xml(text: str, source: str, range_m: float | None) -> Network:
    from airthrift.mesh.formats import cooja, graphml

    root = parse_xml(text, source)
    if root.tag == "simconf":
        return cooja.parse_cooja(root, source, range_m)
    if root.tag.rpartition("}")[2] == "graphml":
        return graphml.parse_graphml(root, source)
    raise InputError(f"{source}: this XML is neither GraphML nor a Cooja simulation")
