"""Following the tag's clock through a reply: a Kalman filter on its edges, then a smoother."""

import math

import numpy as np

from airthrift.arrays import Complexes, Floats
from airthrift.backscatter.phy.integration import scaled, sum_until
from airthrift.backscatter.phy.line_codes import unit_layout
from airthrift.compiled import kernel, part

_EDGE_WINDOW_CHIPS = 0.35
_EDGE_JITTER_CHIPS = 0.05
_CLOCK_WANDER = 5e-4
"""The relative change of the clock in one chip's time, as a random walk. Gen2 allows 2.5% over
a whole reply."""

_MEAN_WINDOW_CHIPS = 16.0
_GAIN_MEMORY = 0.97
_TIME, _CHIP, _TIME_VARIANCE, _COVARIANCE, _CHIP_VARIANCE = range(5)


@part
def local_mean(sums: Complexes, instant: float, chip: float, start: float, end: float) -> complex:
    """The level midway between the tag's two states, which follows any drift of the carrier."""
    low = max(instant - _MEAN_WINDOW_CHIPS * chip, start)
    high = max(min(instant + _MEAN_WINDOW_CHIPS * chip, end), low + chip)
    return scaled(sum_until(sums, high) - sum_until(sums, low), 1.0 / (high - low))


@kernel
def track_edges(
    sums: Complexes, preamble: Floats, cycles: int, chips: int, start: float, chip: float
) -> Floats:
    """The ``chips + 1`` chip edges of the reply whose preamble is at about ``start``."""
    first, size = unit_layout(cycles)
    states = np.empty(((chips - first) // size, 5))
    gain, noise = _preamble_gain(sums, preamble, start, chip)
    weight = len(preamble) / size
    time = start + (first - size / 2.0) * chip
    slip = chip / len(preamble)
    state = (time, chip, (0.25 * chip) ** 2, -0.05 * chip * slip, (0.35 * slip) ** 2)
    for unit in range(len(states)):
        state = _predict(state, size)
        time, chip, index = state[_TIME], state[_CHIP], first + unit * size
        mean = local_mean(sums, time, chip, start, time + (chips - index - size / 2.0) * chip)
        level, lateness = _measure_unit(sums, time, chip, size, mean)
        power = gain.real**2 + gain.imag**2
        if index + size <= len(preamble):
            sign = (preamble[index] - preamble[index + 1]) / 2.0
        else:
            certainty = (level * gain.conjugate()).real * size * chip / noise
            sign = certainty / math.sqrt(1.0 + certainty**2)
        if sign:
            variance = noise * _EDGE_WINDOW_CHIPS * chip / (2.0 * power * (size - 1) * sign**2)
            error = math.copysign(1.0, sign) * (lateness * gain.conjugate()).real / power
            error = min(max(error, -0.6 * chip), 0.6 * chip)
            state = _correct(state, error, variance + (_EDGE_JITTER_CHIPS * chip) ** 2)
            weight = _GAIN_MEMORY * weight + 1.0
            gain += scaled(scaled(level, math.copysign(1.0, sign)) - gain, 1.0 / weight)
        for column in range(5):
            states[unit, column] = state[column]
    _smooth(states, size)
    edges = np.empty(chips + 1)
    for index in range(chips + 1):
        unit = min(max((index - first) // size, 0), len(states) - 1)
        offset = index - first - (unit + 0.5) * size
        edges[index] = states[unit, _TIME] + offset * states[unit, _CHIP]
    return edges


@kernel
def _preamble_gain(
    sums: Complexes, preamble: Floats, start: float, chip: float
) -> tuple[complex, float]:
    """The tag's amplitude, and the variance of white noise along it that would leave this fit."""
    mean = (sum_until(sums, start + len(preamble) * chip) - sum_until(sums, start)) / len(preamble)
    gain, energy = 0j, 0.0
    for index in range(len(preamble)):
        edge = start + index * chip
        level = (sum_until(sums, edge + chip) - sum_until(sums, edge) - mean) / chip
        gain += preamble[index] * level / len(preamble)
        energy += (level.real**2 + level.imag**2) / len(preamble)
    power = gain.real**2 + gain.imag**2
    return gain, max(energy - power, 1e-3 * power) * chip / 2.0


@part
def _measure_unit(
    sums: Complexes, centre: float, chip: float, size: int, mean: complex
) -> tuple[complex, complex]:
    """The unit's amplitude, and that amplitude times how late its inner edges come."""
    edge, reach = centre - size * chip / 2.0, _EDGE_WINDOW_CHIPS * chip
    level, lateness, sign = -sum_until(sums, edge) - sum_until(sums, edge + size * chip), 0j, 1.0
    for _ in range(size - 1):
        edge += chip
        level += scaled(sum_until(sums, edge), 2.0 * sign)
        around = sum_until(sums, edge + reach) - sum_until(sums, edge - reach)
        lateness += scaled(around - scaled(mean, 2.0 * reach), sign)
        sign = -sign
    return scaled(level, 1.0 / (size * chip)), scaled(lateness, 0.5 / (size - 1))


State = tuple[float, float, float, float, float]


@part
def _predict(state: State, chips: int) -> State:
    time, chip, time_variance, covariance, chip_variance = state
    return (
        time + chips * chip,
        chip,
        time_variance + 2.0 * chips * covariance + chips**2 * chip_variance,
        covariance + chips * chip_variance,
        chip_variance + (_CLOCK_WANDER * chip) ** 2 / chips,
    )


@part
def _correct(state: State, error: float, variance: float) -> State:
    time, chip, time_variance, covariance, chip_variance = state
    trust = 1.0 / (time_variance + variance)
    return (
        time + time_variance * trust * error,
        chip + covariance * trust * error,
        time_variance * variance * trust,
        covariance * variance * trust,
        chip_variance - covariance**2 * trust,
    )


@kernel
def _smooth(states: Floats, size: int) -> None:
    """Rauch-Tung-Striebel: let later edges correct earlier ones, the preamble's above all."""
    for unit in range(len(states) - 2, -1, -1):
        row = states[unit]
        time, chip, time_variance, covariance, chip_variance = _predict(
            (row[0], row[1], row[2], row[3], row[4]), size
        )
        late, slow = states[unit + 1, _TIME] - time, states[unit + 1, _CHIP] - chip
        determinant = time_variance * chip_variance - covariance**2
        time_pull = (chip_variance * late - covariance * slow) / determinant
        chip_pull = (time_variance * slow - covariance * late) / determinant + size * time_pull
        row[_TIME] += row[_TIME_VARIANCE] * time_pull + row[_COVARIANCE] * chip_pull
        row[_CHIP] += row[_COVARIANCE] * time_pull + row[_CHIP_VARIANCE] * chip_pull
