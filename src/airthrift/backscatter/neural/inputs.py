"""A probe and a goodput as the network's input: standardised, bounded, and 0 where missing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from airthrift.arrays import Floats
from airthrift.backscatter.formats.samples import RESPONSE_SIZE, Sample
from airthrift.backscatter.link import Channel

POWER_UP, RSSI, NOISE, GOODPUT = range(RESPONSE_SIZE, RESPONSE_SIZE + 4)
INPUT_SIZE = GOODPUT + 1
_LIMIT = 4.0
_MIN_SPREAD = 0.1

Inputs = NDArray[np.float32]


@dataclass(frozen=True)
class Scaling:
    """The mean and spread of each raw input in the training samples. NaN inputs are skipped."""

    means: Floats
    spreads: Floats

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "Scaling":
        raw = np.ma.masked_invalid([_raw(each.channel, each.reads_per_s) for each in samples])
        means, spreads = raw.mean(axis=0).filled(0.0), raw.std(axis=0).filled(np.inf)
        # An input that training never saw gets a spread so wide that it stays 0.
        return cls(means, np.clip(spreads, _MIN_SPREAD, 1e12))

    def inputs(self, channel: Channel, reads_per_s: float) -> Inputs:
        scaled = (_raw(channel, reads_per_s) - self.means) / self.spreads
        return np.where(np.isfinite(scaled), scaled, 0.0).clip(-_LIMIT, _LIMIT).astype(np.float32)

    def with_goodput(self, inputs: Inputs, reads_per_s: float) -> Inputs:
        """The same probe with another objective."""
        changed = inputs.copy()
        scaled = (_log(reads_per_s) - self.means[GOODPUT]) / self.spreads[GOODPUT]
        changed[GOODPUT] = min(max(scaled, -_LIMIT), _LIMIT)
        return changed


def _raw(channel: Channel, reads_per_s: float) -> Floats:
    raw = np.full(INPUT_SIZE, np.nan)
    if channel.response is not None and channel.response.size == RESPONSE_SIZE:
        raw[:RESPONSE_SIZE] = np.log(np.abs(channel.response).ravel() + 1e-12)
    delay = _log(channel.power_up_s) if channel.power_up_s > 0 else math.nan
    raw[POWER_UP:] = delay, channel.rssi_dbm, channel.noise_dbm, _log(reads_per_s)
    return np.where(np.abs(raw) < 1e3, raw, np.nan)


def _log(value: float) -> float:
    return math.log(max(value, 1e-6))
