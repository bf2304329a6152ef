"""The two rate adaptation schemes that the paper compares with. Neither chooses the power."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from airthrift.arrays import Floats
from airthrift.backscatter.link import Capabilities, Channel, Observation, Rate
from airthrift.backscatter.physics.replies import exchange


class RateAdapter(Protocol):
    """Chooses the rate of the next interval."""

    @property
    def rate(self) -> Rate: ...

    def observe(self, seen: Observation) -> None: ...


@dataclass(frozen=True)
class FixedRate:
    """No adaptation."""

    rate: Rate

    def observe(self, seen: Observation) -> None:
        """Learn nothing."""


@dataclass(frozen=True)
class SignatureMap:
    """BLINK's offline map: link signatures at the fastest rate, and the best encoding for each."""

    signatures: Floats
    encodings: Floats

    @staticmethod
    def signature(channel: Channel) -> tuple[float, float]:
        """RSSI and packet loss, scaled so that 10 dB counts like 10% of loss."""
        rssi_dbm = channel.rssi_dbm if -150.0 < channel.rssi_dbm < 100.0 else -60.0
        return rssi_dbm / 100.0, channel.loss if 0.0 <= channel.loss <= 1.0 else 0.0

    def encoding(self, channel: Channel, neighbours: int = 5) -> int:
        distances = ((self.signatures - self.signature(channel)) ** 2).sum(axis=1)
        return int(np.median(self.encodings[distances.argsort()[:neighbours]]))


class Blink:
    """BLINK (Zhang, Gummeson, Ganesan, MobiSys 2012): look the link signature up in a map.

    At a slower rate the signature is taken again when the RSSI shows that the tag has moved.
    """

    _MOVED_DB, _STALE_S = 3.0, 15.0

    def __init__(self, able: Capabilities, signatures: SignatureMap) -> None:
        self.rate = able.rates[0]
        self._able, self._map = able, signatures
        self._rssi_dbm, self._age_s = math.nan, 0.0

    def observe(self, seen: Observation) -> None:
        fastest, channel = self._able.rates[0], seen.channel
        self._age_s += seen.elapsed_s
        if self.rate == fastest:
            if seen.total_reads or channel.loss > 0:
                self.rate = self._able.nearest_rate(self._map.encoding(channel))
                self._rssi_dbm, self._age_s = channel.rssi_dbm, 0.0
        elif abs(channel.rssi_dbm - self._rssi_dbm) > self._MOVED_DB or self._age_s > self._STALE_S:
            self.rate = fastest


class MobiRate:
    """MobiRate (Gong, Liu, Liu, Fan, Liu, INFOCOM 2018): the rate with the best recent throughput.

    The faster the reply's phase turns, the faster the tag moves and the sooner history is
    forgotten. An old record decays towards no loss, so a rate is probed only if it could win.
    """

    _STILL_MEMORY_S, _MOVING_MEMORY_S, _MOVING_RAD = 40.0, 8.0, 1.0
    _PRIOR_REPLIES = 3.0

    def __init__(self, able: Capabilities) -> None:
        self.rate = able.rates[0]
        self._rates = able.rates
        self._speeds = np.array([1.0 / exchange(rate).read_s for rate in able.rates])
        self._replies, self._failures = np.zeros((2, len(able.rates)))
        self._phase_rad = math.nan

    def observe(self, seen: Observation) -> None:
        turned_rad = abs((seen.channel.phase_rad - self._phase_rad + math.pi) % math.tau - math.pi)
        self._phase_rad = seen.channel.phase_rad
        memory_s = self._MOVING_MEMORY_S if turned_rad > self._MOVING_RAD else self._STILL_MEMORY_S
        kept = math.exp(-seen.elapsed_s / memory_s)
        self._replies *= kept
        self._failures *= kept
        loss, used = seen.channel.loss, self._rates.index(self.rate)
        if 0.0 <= loss <= 1.0:
            replies = seen.total_reads / (1.0 - loss) if loss < 1.0 else self._PRIOR_REPLIES
            self._replies[used] += replies
            self._failures[used] += replies * loss
        delivery = 1.0 - self._failures / (self._replies + self._PRIOR_REPLIES)
        self.rate = self._rates[int((self._speeds * delivery).argmax())]
