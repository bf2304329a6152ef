"""A tag's power supply: a rectifier with internal resistance that charges a leaky capacitor."""

import math
from typing import NamedTuple

from airthrift.compiled import inline


class Tag(NamedTuple):
    """One kind of tag. ``turn_on_dbm`` is the least incident power that ever wakes it."""

    turn_on_dbm: float
    source_ohm: float
    capacitance_f: float
    leak_ohm: float
    active_a: float
    on_v: float
    off_v: float
    off_spread_v: float
    limit_v: float
    reflection_loss_db: float
    command_loss: float
    retransmits: bool
    data_bits: int


WISP = Tag(
    turn_on_dbm=-3.41,
    source_ohm=112e3,
    capacitance_f=47e-6,
    leak_ohm=2e6,
    active_a=1.54e-3,
    on_v=2.4,
    off_v=1.8,
    off_spread_v=0.05,
    limit_v=3.6,
    reflection_loss_db=10.0,
    command_loss=0.03,
    retransmits=True,
    data_bits=32,
)
"""The store and the turn-on voltage are the WISP 5's. Turn-on power, source resistance and draw
are fitted to the RAScatter authors' samples; the rest is assumed."""

PASSIVE = Tag(
    turn_on_dbm=-15.2,
    source_ohm=20e3,
    capacitance_f=10e-9,
    leak_ohm=200e3,
    active_a=5e-6,
    on_v=1.2,
    off_v=1.05,
    off_spread_v=0.0,
    limit_v=1.8,
    reflection_loss_db=7.5,
    command_loss=0.0,
    retransmits=False,
    data_bits=96,
)
"""A label whose rectifier covers its draw as soon as it wakes. Turn-on power and reflection loss
are fitted to an Alien 9640 read by an Impinj R420."""

KINDS = {"wisp": WISP, "passive": PASSIVE}

RSSI_COMPRESSION = 0.265
"""The share of each decibel above turn-on that the limiter keeps out of the reply."""


@inline
def resting_voltage(tag: Tag, incident_dbm: float) -> float:
    """Where the capacitor of a sleeping tag ends up. It grows with the carrier's amplitude."""
    return tag.on_v * math.pow(10.0, (incident_dbm - tag.turn_on_dbm) / 20.0)


@inline
def _charging_ohm(tag: Tag) -> float:
    return tag.source_ohm * tag.leak_ohm / (tag.source_ohm + tag.leak_ohm)


@inline
def voltage_after(tag: Tag, volts: float, resting_v: float, awake: bool, time_s: float) -> float:
    """The capacitor's voltage ``time_s`` later. The rectifier passes no current backwards."""
    draw_a = tag.active_a if awake else 0.0
    final_v = resting_v - draw_a * _charging_ohm(tag)
    if volts <= resting_v:
        decay = math.exp(-time_s / (_charging_ohm(tag) * tag.capacitance_f))
        return min(final_v + (volts - final_v) * decay, tag.limit_v)
    drained_v = -draw_a * tag.leak_ohm
    decay = math.exp(-time_s / (tag.leak_ohm * tag.capacitance_f))
    return max(drained_v + (volts - drained_v) * decay, final_v)


@inline
def charging_time_s(tag: Tag, volts: float, resting_v: float) -> float:
    """How long a sleeping tag needs to wake; infinite if it never will."""
    if resting_v <= tag.on_v:
        return math.inf
    headroom = (resting_v - min(volts, tag.on_v)) / (resting_v - tag.on_v)
    return _charging_ohm(tag) * tag.capacitance_f * math.log(headroom)
