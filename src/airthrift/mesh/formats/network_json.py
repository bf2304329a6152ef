"""airthrift's own network file, described in docs/mesh-formats.md."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal, NotRequired

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from airthrift.arrays import Bools
from airthrift.errors import InputError
from airthrift.files.documents import Positive, Share, dump_rows, require_format, validate
from airthrift.mesh.formats.topology import Coordinate, Id
from airthrift.mesh.network import Links, Network, Radio, Trace

FORMAT = "airthrift-network"
VERSION = 1

_EXACT = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


@with_config(_EXACT)
class _Node(TypedDict):
    id: Id
    sink: NotRequired[bool]
    multi_link: NotRequired[bool]
    relay: NotRequired[bool]
    traffic: NotRequired[float]
    position_m: NotRequired[Annotated[list[Coordinate], Field(min_length=2, max_length=3)]]


@with_config(_EXACT)
class _Link(TypedDict):
    src: str
    dst: str
    pdr: NotRequired[Share]
    both_ways: NotRequired[bool]
    radio: NotRequired[Literal["low", "high"]]
    capacity: NotRequired[Annotated[float, Field(ge=1)]]
    snr_db: NotRequired[float]


@with_config(_EXACT)
class _Trace(TypedDict):
    channels: list[int]
    window_s: Positive
    pdr: Annotated[list[list[list[Share]]], Field(min_length=1)]


@with_config(_EXACT)
class _Document(TypedDict):
    format: str
    version: int
    technology: NotRequired[str]
    interference_range_m: NotRequired[Positive]
    radio: NotRequired[Radio]
    nodes: Annotated[list[_Node], Field(min_length=1)]
    links: NotRequired[list[_Link]]
    routes: NotRequired[list[Annotated[list[str], Field(min_length=2)]]]
    trace: NotRequired[_Trace]


def from_document(data: object, source: str) -> Network:
    """Build a network from the parsed JSON of a network file."""
    require_format(data, FORMAT, VERSION, source)
    document = validate(_Document, data, source)
    nodes, entries = document["nodes"], document.get("links", [])
    index = {node["id"]: number for number, node in enumerate(nodes)}
    try:
        links = Links.of(
            [index[link["src"]] for link in entries],
            [index[link["dst"]] for link in entries],
            [link.get("pdr", 1.0) for link in entries],
            [link.get("radio") == "high" for link in entries],
            [link.get("capacity", np.inf) for link in entries],
            [link.get("snr_db", np.nan) for link in entries],
        )
        routes = tuple(tuple(index[node] for node in route) for route in document.get("routes", []))
    except KeyError as error:
        raise InputError(
            f"{source}: a link or route names {error}, which is not in nodes"
        ) from None
    links += links[np.array([link.get("both_ways", False) for link in entries], bool)].reversed()
    network = Network.of(
        [node["id"] for node in nodes],
        links,
        is_sink=[node.get("sink", False) for node in nodes],
        is_multi_link=[node.get("multi_link", False) for node in nodes],
        is_relay=[node.get("relay", True) for node in nodes],
        traffic=[node.get("traffic", 1.0) for node in nodes],
        positions_m=[[*node.get("position_m", [np.nan] * 3), 0.0][:3] for node in nodes],
        name=source,
    )
    return replace(
        network,
        technology=document.get("technology", network.technology).strip().casefold(),
        interference_range_m=document.get("interference_range_m"),
        routes=routes,
        radio=document.get("radio"),
        trace=_read_trace(document["trace"], len(links), source) if "trace" in document else None,
    )


def _read_trace(trace: _Trace, links: int, source: str) -> Trace:
    columns = max(1, len(trace["channels"]))
    if any([len(row) for row in window] != [links] * columns for window in trace["pdr"]):
        raise InputError(
            f"{source}: trace.pdr: each window needs {columns} lists of {links} values"
        )
    return Trace(np.array(trace["pdr"], np.float32), tuple(trace["channels"]), trace["window_s"])


def to_document(network: Network, pair_up: bool = True) -> dict[str, Any]:
    """The content of a network file. Defaults are left out, and equal directions paired up."""
    document: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "technology": network.technology,
    }
    if network.interference_range_m:
        document["interference_range_m"] = network.interference_range_m
    if network.radio:
        document["radio"] = asdict(network.radio)
    document["nodes"] = _node_entries(network)
    document["links"] = _link_entries(network, pair_up and not network.trace)
    if network.routes:
        document["routes"] = [list(network.names(route)) for route in network.routes]
    if trace := network.trace:
        pdr = trace.pdr.astype(np.float64).round(7).tolist()
        document["trace"] = {
            "channels": list(trace.channels),
            "window_s": trace.window_s,
            "pdr": pdr,
        }
    return document


def to_json(network: Network) -> bytes:
    """The bytes of a network file, with one node or link a line."""
    return dump_rows(to_document(network))


def _node_entries(network: Network) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = [{"id": node} for node in network.ids]
    positions_m = network.positions_m
    for key, values, is_given in [
        ("sink", network.is_sink, network.is_sink),
        ("multi_link", network.is_multi_link, network.is_multi_link),
        ("relay", network.is_relay, ~network.is_relay),
        ("traffic", network.traffic, network.traffic != 1),
        (
            "position_m",
            positions_m[:, : 3 if np.nan_to_num(positions_m[:, 2]).any() else 2],
            ~np.isnan(positions_m[:, 0]),
        ),
    ]:
        _fill(entries, key, values, is_given)
    return entries


def _link_entries(network: Network, pair_up: bool) -> list[dict[str, Any]]:
    links, reverse = network.links, network.links.reverses()
    is_paired = pair_up & (reverse >= 0) & (reverse[reverse] == np.arange(len(links)))
    for values in (links.pdr, links.capacity, links.snr_db):
        is_paired &= np.isclose(values, values[reverse], rtol=0, atol=0, equal_nan=True)
    kept = ~is_paired | (links.src < links.dst)
    links, is_paired = links[kept], is_paired[kept]
    ends = zip(network.names(links.src.tolist()), network.names(links.dst.tolist()), strict=True)
    entries: list[dict[str, Any]] = [{"src": src, "dst": dst} for src, dst in ends]
    _fill(entries, "pdr", links.pdr, np.ones(len(links), bool))
    _fill(entries, "both_ways", is_paired, is_paired)
    _fill(entries, "radio", np.full(len(links), "high"), links.high)
    _fill(entries, "capacity", links.capacity, links.high & np.isfinite(links.capacity))
    _fill(entries, "snr_db", links.snr_db, ~np.isnan(links.snr_db))
    return entries


def _fill(entries: list[dict[str, Any]], key: str, values: NDArray[Any], where: Bools) -> None:
    for entry, value in zip(np.flatnonzero(where).tolist(), values[where].tolist(), strict=True):
        entries[entry][key] = value
