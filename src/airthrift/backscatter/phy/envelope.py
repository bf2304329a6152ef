"""The carrier's level through a recording, and where it dips. Times are in samples."""

import math

import numpy as np
from numpy.typing import NDArray

from airthrift.arrays import Floats
from airthrift.backscatter.phy.modulator import Samples
from airthrift.compiled import kernel, part

FALL, RISE, FLOOR, CARRIER_ON = range(4)
"""A dip's columns. FLOOR is its lowest level over the carrier's; CARRIER_ON, when that began."""


_FALL_LEVEL = 0.5
_RISE_LEVEL = 0.62
_SWITCH_ON_LEVEL = 2.0
_SMOOTHING_S = (1e-6, 6e-6)
_SMOOTH_ENOUGH = 0.06
_STRETCH = 256
_LEVEL_MEMORY_S = 100e-6


class DipFinder:
    """Follows the carrier's level through a stream and reports where it dips."""

    def __init__(self, sample_rate_hz: float) -> None:
        self._narrowest, self.widest = (max(1, round(s * sample_rate_hz)) for s in _SMOOTHING_S)
        self._memory = max(128.0, _LEVEL_MEMORY_S * sample_rate_hz)
        self._history = np.zeros(self.widest, np.float32)
        self._state = np.array([0.0, 0.0, math.nan, 0.0, 0.0])
        self._position = 0

    def feed(self, samples: Samples) -> Floats:
        """The dips that end within ``samples``, one a row. Losing the carrier counts as a dip."""
        magnitudes = np.concatenate([self._history, np.abs(samples)])
        width = self._smoothing(magnitudes)
        origin = self._position + 1.0 - width / 2.0
        dips = _find_dips(
            magnitudes[self.widest - width :], width, self._memory, origin, self._state
        )
        self._history = magnitudes[-self.widest :].copy()
        self._position += len(samples)
        return dips

    def _smoothing(self, magnitudes: NDArray[np.float32]) -> int:
        """Average no more samples than the noise calls for, since that also fills narrow dips."""
        stretches = magnitudes[: len(magnitudes) // _STRETCH * _STRETCH].reshape(-1, _STRETCH)
        if self.widest == 1 or not stretches.any():
            return self._narrowest
        strongest = stretches[np.argmax(stretches.sum(axis=1))]
        roughness = np.median(np.abs(np.diff(strongest))) / strongest.mean()
        return min(max(round((roughness / _SMOOTH_ENOUGH) ** 2), self._narrowest), self.widest)


@kernel
def _find_dips(
    magnitudes: NDArray[np.float32], width: int, memory: float, origin: float, state: Floats
) -> Floats:
    dips = np.empty((len(magnitudes) // 2 + 1, 4))
    level, previous, fell_at, lowest, on_at = state[0], state[1], state[2], state[3], state[4]
    total, weight, found = 0.0, 1.0 / memory, 0
    for index in range(width):
        total += magnitudes[index]
    for index in range(len(magnitudes) - width):
        total += np.float64(magnitudes[index + width]) - np.float64(magnitudes[index])
        envelope, now = total * (1.0 / width), origin + index
        if math.isnan(fell_at):
            if envelope < _FALL_LEVEL * level:
                fell_at = now - _overshoot(envelope, previous, _FALL_LEVEL * level)
                lowest = envelope
            elif envelope > _SWITCH_ON_LEVEL * level:
                level, on_at = envelope, now
            else:
                level = level * (1.0 - weight) + envelope * weight
        elif envelope > _RISE_LEVEL * level or now - fell_at > 2.0 * memory:
            dips[found, FALL] = fell_at
            dips[found, RISE] = now - _overshoot(envelope, previous, _RISE_LEVEL * level)
            dips[found, FLOOR] = lowest / level
            dips[found, CARRIER_ON] = on_at
            found, fell_at = found + 1, math.nan
            if envelope <= _RISE_LEVEL * level:
                level = max(envelope, 0.0)
        else:
            lowest = min(lowest, envelope)
        previous = envelope
    state[0], state[1], state[2], state[3], state[4] = level, previous, fell_at, lowest, on_at
    return dips[:found].copy()


@part
def _overshoot(value: float, previous: float, threshold: float) -> float:
    """How long ago, within the last sample, the envelope crossed ``threshold``."""
    share = (value - threshold) / (value - previous)
    return share if 0.0 <= share <= 1.0 else 0.0
