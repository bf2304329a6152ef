"""Cooja simulation files (``.csc``). Their build commands and scripts are never run."""

import re
from dataclasses import replace
from typing import Annotated
from xml.etree.ElementTree import Element

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import expit

from airthrift.arrays import Floats
from airthrift.errors import InputError
from airthrift.files.documents import Share, validate
from airthrift.mesh.formats.topology import FOREIGN, Coordinate, Id, Link, Node, assemble
from airthrift.mesh.network import Links, Network, geometry

_SINK_FIRMWARE = re.compile(r"server|sink|root|border-?router|coordinator", re.IGNORECASE)
_DISC_MEDIA = ("UDGM", "UDGMConstantLoss", "LogisticLoss")
_Range = Annotated[float, Field(ge=0, le=1e9)]


class _Mote(BaseModel):
    model_config = FOREIGN
    id: Id
    x: Coordinate
    y: Coordinate
    z: Coordinate = 0.0


class _Edge(BaseModel):
    model_config = FOREIGN
    source: str
    radio: str
    ratio: Share = 1.0


class _Medium(BaseModel):
    """The parameters of the media that work by distance, with Cooja's defaults."""

    model_config = FOREIGN
    transmitting_range: Annotated[_Range, Field(gt=0)] = 50.0
    interference_range: _Range = 0.0
    success_ratio_tx: Share = 1.0
    success_ratio_rx: Share = 1.0
    rx_sensitivity: Coordinate = -100.0
    rssi_inflection_point: Coordinate = -92.0
    path_loss_exponent: Coordinate = 3.0

    def pdr(self, kind: str, part_of_range: Floats) -> Floats:
        """The chance of delivery over these parts of the transmitting range."""
        if kind == "LogisticLoss":
            gain_db = -10 * self.path_loss_exponent * np.log10(part_of_range.clip(min=1e-6))
            received = expit(self.rx_sensitivity + gain_db - self.rssi_inflection_point)
        else:
            fading = part_of_range**2 if kind == "UDGM" else np.ones(len(part_of_range))
            received = 1.0 - fading * (1.0 - self.success_ratio_rx)
        pdr: Floats = np.clip(self.success_ratio_tx * received, 0.0, 1.0)
        return pdr


def parse_cooja(root: Element, source: str, range_m: float | None) -> Network:
    """Link the motes as the file's radio medium would, or within ``range_m``."""
    nodes, medium = _motes(root, source), root.find("simulation/radiomedium")
    medium = Element("radiomedium") if medium is None else medium
    kind = (medium.text or "").strip().rpartition(".")[2]
    edges = validate(list[_Edge], list(map(_values, medium.iter("edge"))), f"{source}: edge")
    network = assemble(nodes, _listed_links(edges), source, "tsch")
    if sinks := [node.id for node in nodes if node.is_sink]:
        network = network.with_notices(
            f"mote {', '.join(sinks[:5])} is taken as the sink, by the name of its firmware"
        )
    if kind in _DISC_MEDIA:
        settings = validate(_Medium, _values(medium), f"{source}: radiomedium")
        return _within_range(network, kind, settings, range_m)
    if edges:
        return network
    return network.with_notices(f"links cannot be derived from the radio medium {kind!r}")


def _values(element: Element) -> dict[str, str]:
    """The text of everything inside ``element``, by tag, and the coordinates of a ``pos``."""
    values = {child.tag: (child.text or "").strip() for child in element.iter()}
    return values | {axis: text for pos in element.iter("pos") for axis, text in pos.items()}


def _motes(root: Element, source: str) -> list[Node]:
    """Old files list motes after their types; from Cooja 4.9 on, each type holds its own."""
    types = root.findall("simulation/motetype")
    sink_types = set(filter(_runs_a_sink, types))
    sink_names = {each.findtext("identifier") for each in sink_types}
    found = [(mote, each in sink_types) for each in types for mote in each.findall("mote")]
    found += [
        (mote, mote.findtext("motetype_identifier", "") in sink_names)
        for mote in root.findall("simulation/mote")
    ]
    if not found:
        raise InputError(f"{source}: the simulation has no motes")
    motes = validate(list[_Mote], [_values(mote) for mote, _ in found], f"{source}: mote")
    has_senders = not all(sink for _, sink in found)
    return [
        Node(mote.id, sink and has_senders, position_m=(mote.x, mote.y, mote.z))
        for mote, (_, sink) in zip(motes, found, strict=True)
    ]


def _runs_a_sink(mote_type: Element) -> bool:
    path = mote_type.findtext("source") or mote_type.findtext("firmware") or ""
    return bool(_SINK_FIRMWARE.search(path.rpartition("/")[2]))


def _listed_links(edges: list[_Edge]) -> list[Link]:
    """In a directed graph medium, a direction with no edge is dead."""
    listed = {(edge.source, edge.radio) for edge in edges}
    return [
        Link(
            edge.source, edge.radio, edge.ratio, None if (edge.radio, edge.source) in listed else 0
        )
        for edge in edges
    ]


def _within_range(network: Network, kind: str, medium: _Medium, range_m: float | None) -> Network:
    reach_m = medium.transmitting_range if range_m is None else range_m
    first, second = geometry.pairs_within(network.positions_m, reach_m).T
    pdr = medium.pdr(kind, geometry.distances_m(network.positions_m, first, second) / reach_m)
    return replace(
        network,
        links=Links.of(first, second, pdr).both_ways(),
        range_m=range_m,
        interference_range_m=max(medium.interference_range, reach_m),
    )
