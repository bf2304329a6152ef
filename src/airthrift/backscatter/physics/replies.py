"""How strong a reply arrives, how long a read takes and how often it fails."""

import math
from typing import NamedTuple

from airthrift.backscatter.gen2 import timing
from airthrift.backscatter.link import Rate
from airthrift.backscatter.physics.tags import RSSI_COMPRESSION, Tag
from airthrift.compiled import inline
from airthrift.radio.units import to_db

NOISE_BANDWIDTH_HZ = 160e3
"""The band in which a scenario's noise power is given."""

_READ_BITS = timing.RN16_BITS + timing.EPC_REPLY_BITS
_TARI_CYCLES = 4.0
_SHORTEST_TARI_S, _LONGEST_TARI_S = 6.25e-6, 25e-6


class Exchange(NamedTuple):
    """One rate's durations, and what to add to a reply's SNR to get Eb/N0."""

    read_s: float
    timeout_s: float
    bit_gain_db: float


def exchange(rate: Rate) -> Exchange:
    """Gen2 timing at ``rate``, with commands sped up in step with the link frequency."""
    link_hz = rate.link_frequency_hz
    tari_s = min(max(_TARI_CYCLES / link_hz, _SHORTEST_TARI_S), _LONGEST_TARI_S)
    return Exchange(
        read_s=timing.exchange_s(tari_s, link_hz, rate.cycles_per_bit),
        timeout_s=timing.empty_slot_s(tari_s, link_hz),
        bit_gain_db=to_db(NOISE_BANDWIDTH_HZ / rate.bits_per_s),
    )


@inline
def reply_dbm(tag: Tag, incident_dbm: float, gain_db: float) -> float:
    """The reply's power at the reader, after a return path as strong as the forward one."""
    excess_db = max(incident_dbm - tag.turn_on_dbm, 0.0)
    return incident_dbm - RSSI_COMPRESSION * excess_db - tag.reflection_loss_db + gain_db


@inline
def read_success(bit_snr_db: float) -> float:
    """The chance that an RN16 and an EPC both decode, symbol by symbol, in white noise.

    FM0 and Miller share the bit error rate 2Q(1 - Q), with Q = Q(sqrt(Eb/N0)).
    """
    tail = 0.5 * math.erfc(math.sqrt(0.5 * math.pow(10.0, bit_snr_db / 10.0)))
    return math.pow(1.0 - 2.0 * tail * (1.0 - tail), _READ_BITS)
