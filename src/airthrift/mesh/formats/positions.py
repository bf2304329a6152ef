"""Position tables: one node a row, in metres or by latitude and longitude."""

import numpy as np

from airthrift.arrays import Floats
from airthrift.files.tables import Table, parse_table
from airthrift.mesh.formats.edge_list import read_words
from airthrift.mesh.formats.geography import local_positions_m
from airthrift.mesh.formats.topology import MAX_COORDINATE_M
from airthrift.mesh.network import Links, Network
from airthrift.mesh.network.model import MAX_TRAFFIC

ID_COLUMN = {"id": ["node", "node id", "mote", "mote id", "name", "label"]}
NODE_COLUMNS = {"kind": ["role"], "traffic": []}


def _axis(letter: str) -> list[str]:
    return [f"{letter} {word}" for word in ("m", "location", "position", "pos", "coord")] + [
        f"pos {letter}"
    ]


COLUMNS = {**ID_COLUMN, "x": _axis("x"), "y": _axis("y")}
PLACE_COLUMNS = {**ID_COLUMN, "latitude": ["lat"], "longitude": ["lon", "lng", "long"]}
_ALTITUDE_COLUMN = {"altitude": ["alt", "altitude m", "elevation", "height"]}

KINDS = {
    "single": ["single", "singlelink", "node", "mote", "sensor", "router", "relay"],
    "multi": ["multi", "multilink"],
    "sink": ["sink", "gateway", "datacentre", "datacenter", "root", "coordinator", "borderrouter"],
    "leaf": ["leaf", "enddevice"],
}


def parse_positions(text: str, source: str) -> Network:
    """Read positions in metres. The network has no links until it is given a range."""
    table = parse_table(text, source, COLUMNS, {"z": _axis("z"), **NODE_COLUMNS})
    coordinates = [
        table.numbers(axis, -MAX_COORDINATE_M, MAX_COORDINATE_M, 0.0 if axis == "z" else None)
        for axis in "xyz"
    ]
    return placed_network(table, np.column_stack(coordinates))


def parse_places(text: str, source: str) -> Network:
    """Read WGS 84 coordinates in decimal degrees, and perhaps altitudes in metres."""
    table = parse_table(text, source, PLACE_COLUMNS, {**_ALTITUDE_COLUMN, **NODE_COLUMNS})
    latitude, longitude = table.numbers("latitude", -90, 90), table.numbers("longitude", -180, 360)
    altitude_m = table.numbers("altitude", -1e5, 1e8, default=np.nan)
    # A blank among real altitudes is a node near the others, not one at sea level.
    is_blank = np.isnan(altitude_m)
    altitude_m[is_blank] = 0.0 if is_blank.all() else np.median(altitude_m[~is_blank])
    places = np.column_stack([latitude, longitude, altitude_m])
    return placed_network(table, local_positions_m(places))


def placed_network(table: Table, positions_m: Floats) -> Network:
    """The network of a table with the columns ``id``, and perhaps ``kind`` and ``traffic``."""
    ids = table.text("id")
    table.refuse(~ids.is_first_distinct(), "id", "is listed twice")
    kinds = np.array(read_words(table, "kind", KINDS))
    return Network.of(
        ids.to_list(),
        Links.of([], []),
        is_sink=kinds == "sink",
        is_multi_link=kinds == "multi",
        is_relay=kinds != "leaf",
        traffic=table.numbers("traffic", 0, MAX_TRAFFIC, default=1.0),
        positions_m=positions_m,
        name=table.source,
    )
