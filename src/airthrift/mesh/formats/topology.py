"""What other tools' topology exports have in common, and its way to a network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field

from airthrift.arrays import Floats
from airthrift.mesh.formats.geography import local_positions_m
from airthrift.mesh.network import Links, Network

FOREIGN = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)
"""How another tool's schema is read: unknown fields are ignored, and ids may be numbers."""

MAX_COORDINATE_M = 1e9
Id = Annotated[str, Field(min_length=1)]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]

_UNKNOWN = (math.nan,) * 3
_WIRED_WORDS = ("high", "other", "vpn", "tunnel", "wired", "ethernet", "cable", "fib", "wireguard")


@dataclass(frozen=True)
class Node:
    """A node of an export. It may have a position in metres, or a place on the globe."""

    id: str
    is_sink: bool = False
    is_relay: bool = True
    is_multi_link: bool = False
    traffic: float = 1.0
    position_m: tuple[float, float, float] = _UNKNOWN
    latitude: float | None = None
    longitude: float | None = None


@dataclass(frozen=True)
class Link:
    """A link as an export lists it. Without ``reverse_pdr`` it describes one direction."""

    src: str
    dst: str
    pdr: float
    reverse_pdr: float | None = None
    high: bool = False
    capacity: float = math.inf


def is_wired(link_type: str | None) -> bool:
    """Whether a link type names a cable or tunnel. Any other is a radio link, which interferes."""
    return any(word in (link_type or "").casefold() for word in _WIRED_WORDS)


def assemble(nodes: Sequence[Node], links: Sequence[Link], source: str, technology: str) -> Network:
    """The network. Links to a node that is not listed are left out, with a notice."""
    index = {node.id: number for number, node in enumerate(nodes)}
    known = [link for link in links if link.src in index and link.dst in index]
    network = Network.of(
        [node.id for node in nodes],
        _directed([link for link in known if link.src != link.dst], index),
        is_sink=[node.is_sink for node in nodes],
        is_multi_link=[node.is_multi_link for node in nodes],
        is_relay=[node.is_relay for node in nodes],
        traffic=[node.traffic for node in nodes],
        positions_m=_positions_m(nodes),
        name=source,
    )
    if len(known) < len(links):
        missing = next(end for link in links for end in (link.src, link.dst) if end not in index)
        network = network.with_notices(
            f"{len(links) - len(known)} of {len(links)} links name a node that the file does not "
            f"list, such as {missing!r}; they are left out"
        )
    listed = (len(links), sum(link.high for link in links)) if links else None
    return replace(network, technology=technology, listed_links=listed)


def _directed(links: Sequence[Link], index: dict[str, int]) -> Links:
    forward = Links.of(
        [index[link.src] for link in links],
        [index[link.dst] for link in links],
        [link.pdr for link in links],
        [link.high for link in links],
        [link.capacity for link in links],
    )
    reverse_pdr = np.array([link.reverse_pdr for link in links], np.float64)
    return forward + replace(forward.reversed(), pdr=reverse_pdr)[~np.isnan(reverse_pdr)]


def _positions_m(nodes: Sequence[Node]) -> Floats:
    places = np.array([(node.latitude, node.longitude, 0) for node in nodes], np.float64)
    places = places.reshape(-1, 3)
    places[(places == 0).all(axis=1)] = np.nan  # what firmware reports when none was entered
    if np.isnan(places).any(axis=1).all():
        return np.array([node.position_m for node in nodes], np.float64).reshape(-1, 3)
    return local_positions_m(places)
