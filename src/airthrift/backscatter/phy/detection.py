"""Coherent detection of a reply whose chip edges are known."""

import cmath
import math

import numpy as np

from airthrift.arrays import Complexes, Floats
from airthrift.backscatter.gen2.timing import MILLER_PILOT_SYMBOLS
from airthrift.backscatter.phy.integration import scaled, sum_until
from airthrift.backscatter.phy.line_codes import (
    Bits,
    detect_fm0,
    detect_miller,
    reply_chips,
    unit_layout,
)
from airthrift.backscatter.phy.tracking import local_mean
from airthrift.compiled import kernel

EVIDENCE, POWER, PHASE, UNIT_SNR, HEAD, TAIL, ACROSS, MEASURES = range(8)
"""The places of a detection's measures, which ``Reception`` describes, and their number."""

_TAIL_SYMBOLS = 6


@kernel
def searched_pilot(cycles: int) -> int:
    """The symbols of pilot that every reply has. A long pilot's further ones are passed over."""
    return 0 if cycles == 1 else MILLER_PILOT_SYMBOLS


@kernel
def detect(sums: Complexes, edges: Floats, preamble: Floats, cycles: int) -> tuple[Bits, Floats]:
    """The likeliest bits between ``edges``, and how well they fit."""
    levels = _chip_levels(sums, edges, 2 * cycles)
    units = _unit_levels(levels, cycles)
    # Squaring removes the data, so every unit helps to find the axis; the preamble gives its sign.
    squares, opening = 0j, 0j
    for unit in units:
        squares += unit * unit
    for index in range(len(preamble)):
        opening += preamble[index] * levels[index]
    turn = cmath.exp(-0.5j * cmath.phase(squares))
    turn *= math.copysign(1.0, (opening * turn).real)
    soft, across = np.empty(len(units)), 0.0
    for index in range(len(units)):
        soft[index] = (units[index] * turn).real
        across += (units[index] * turn).imag ** 2 / len(units)
    first, size = unit_layout(cycles)
    count, known = (len(levels) - len(preamble)) // (2 * cycles) - 1, len(preamble) // size
    if cycles == 1:
        bits = detect_fm0(soft[known:], count)
    else:
        bits = detect_miller(soft[known:], count, preamble[-size])
    ideal = reply_chips(bits, cycles, searched_pilot(cycles))
    power, explained = _fit(levels, ideal, turn)
    tail = 2 * cycles * _TAIL_SYMBOLS
    measures = np.empty(MEASURES)
    measures[EVIDENCE] = -0.5 * len(levels) * math.log(1.0 - explained) - count * math.log(2.0)
    measures[POWER], measures[PHASE] = power, -cmath.phase(turn)
    measures[UNIT_SNR] = _unit_snr(soft[known:], ideal[first + known * size :: size])
    measures[HEAD] = _weakest_stretch(levels, preamble, size, turn) / math.sqrt(power)
    measures[TAIL] = math.sqrt(_fit(levels[-tail:], ideal[-tail:], turn)[0] / power)
    measures[ACROSS] = across / size**2
    return bits, measures


@kernel
def _chip_levels(sums: Complexes, edges: Floats, chips_a_symbol: int) -> Complexes:
    levels = np.empty(len(edges) - 1, np.complex128)
    chip = (edges[-1] - edges[0]) / len(levels)
    before, mean = sum_until(sums, edges[0]), 0j
    for index in range(len(levels)):
        if index % chips_a_symbol == 0:
            mean = local_mean(sums, edges[index], chip, edges[0], edges[-1])
        after = sum_until(sums, edges[index + 1])
        levels[index] = scaled(after - before, 1.0 / (edges[index + 1] - edges[index])) - mean
        before = after
    return levels


@kernel
def _unit_levels(levels: Complexes, cycles: int) -> Complexes:
    first, size = unit_layout(cycles)
    units = np.zeros((len(levels) - first) // size, np.complex128)
    for unit in range(len(units)):
        for index in range(first + unit * size, first + (unit + 1) * size, 2):
            units[unit] += levels[index] - levels[index + 1]
    return units


@kernel
def _fit(levels: Complexes, ideal: Floats, turn: complex) -> tuple[float, float]:
    """The signal's power, and the share of the energy along its axis that it explains."""
    amplitude, along = 0.0, 0.0
    for index in range(len(levels)):
        level = levels[index] * turn
        amplitude += level.real * ideal[index]
        along += level.real**2
    power = (amplitude / len(levels)) ** 2
    return power, min(power * len(levels) / along, 1.0 - 1e-9)


@kernel
def _weakest_stretch(levels: Complexes, preamble: Floats, size: int, turn: complex) -> float:
    """A plain tone or another encoding matches much of a preamble, but never all of it."""
    weakest = math.inf
    for first in range(0, len(preamble), size):
        amplitude = 0.0
        for index in range(first, first + size):
            amplitude += (levels[index] * turn).real * preamble[index] / size
        weakest = min(weakest, amplitude)
    return weakest


@kernel
def _unit_snr(soft: Floats, signs: Floats) -> float:
    mean, energy = 0.0, 0.0
    for index in range(len(soft)):
        mean += soft[index] * signs[index] / len(soft)
        energy += soft[index] ** 2 / len(soft)
    return max(mean**2 / max(energy - mean**2, 1e-9 * energy), 1e-9)
