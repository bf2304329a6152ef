"""A network as arrays: its nodes, its measured links, and the arcs that data can cross."""

from airthrift.mesh.network.arcs import Arcs, round_trip_delivery, usable_arcs
from airthrift.mesh.network.links import Links, Trace
from airthrift.mesh.network.model import Network
from airthrift.mesh.network.radios import RADIOS, Radio

__all__ = [
    "RADIOS",
    "Arcs",
    "Links",
    "Network",
    "Radio",
    "Trace",
    "round_trip_delivery",
    "usable_arcs",
]
