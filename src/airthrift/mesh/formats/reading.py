"""Recognising a network file, and completing it with what the user says on the command line."""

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
from airthrift.mesh.network import Network


def read_network(
    path: str | Path,
    *,
    sinks: Iterable[str] = (),
    range_m: float | None = None,
    interference_range_m: float | None = None,
) -> Network:
    """Read any supported file, gzipped or not.

    ``sinks`` replaces the file's own. ``range_m`` links the nodes of a file that has only
    positions. ``interference_range_m`` makes nodes that close hear each other.
    """
    network = _parse(read_text(path), str(path))
    if range_m is not None and network.links.high.all():
        network = network.with_range(range_m)
    elif range_m is not None:
        network = network.with_notices("the file lists its own links, so the range is not used")
    if interference_range_m is not None:
        if not network.has_positions:
            raise InputError(f"{path}: an interference range needs positions, and there are none")
        network = replace(network, interference_range_m=interference_range_m)
    if sinks := [sinks] if isinstance(sinks, str) else list(sinks):
        return network.with_sinks(sinks)
    return network.with_sinks(network.names(np.flatnonzero(network.is_sink)))


def write_network(network: Network, path: str | Path) -> Path:
    """Write airthrift's own JSON."""
    return write_file(path, network_json.to_json(network))


def _parse(text: str, source: str) -> Network:
    if find_header(text, k7.COLUMNS):
        return k7.parse_k7(text, source)
    if find_header(text, edge_list.LINK_COLUMNS):
        return edge_list.parse_edge_list(text, source)
    if text.lstrip().startswith(("{", "[")):
        return network_json.from_document(parse_json(text, source), source)
    if find_header(text, positions.COLUMNS):
        return positions.parse_positions(text, source)
    if header := find_header(text, edge_list.END_COLUMNS):
        raise InputError(f"{source}, line {header.line}: the header has no pdr column")
    raise InputError(
        f"{source}: not a known network format. An edge list has the header src,dst,pdr "
        "and a position table id,x,y; the others are in docs/mesh-formats.md"
    )
