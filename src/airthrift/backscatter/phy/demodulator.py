"""One reply of known encoding and length, from running sums to bits and a verdict on them."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from airthrift.backscatter.phy.acquisition import CHIP, MATCH, START, align_preamble
from airthrift.backscatter.phy.integration import Complexes, sum_until
from airthrift.backscatter.phy.line_codes import (
    Bits,
    detect_fm0,
    detect_miller,
    reply_chips,
    to_text,
    unit_layout,
)
from airthrift.backscatter.phy.tracking import local_mean, track_edges
from airthrift.compiled import Floats, inline, kernel

MILLER_PILOT_SYMBOLS = 4
"""The pilot that every Miller reply has. Any more is passed over, in FM0 too."""

CLEAR_HEAD = 0.5
"""A preamble is beyond doubt when its weakest unit has this share of the amplitude."""

_MIN_PREAMBLE_EVIDENCE = (4.5, 11.0)
"""For FM0, whose preamble is short, and for Miller."""

_MIN_EVIDENCE = 17.0
_CLEAR_UNIT_SNR = 16.0
_MAX_ALIGNMENTS = 12
_PLAUSIBLE = 14.0
_TAIL_SYMBOLS = 6
_MIN_BITS = 16

_EVIDENCE, _POWER, _PHASE, _UNIT_SNR, _HEAD, _TAIL, _ACROSS, _MEASURES = range(8)

Reading = tuple[Bits, Floats, Floats]
"""Bits, chip edges, and the measures of a ``Reception`` from ``evidence`` on."""


class Search(NamedTuple):
    """Where to look, in samples. ``skipped_chips`` of long pilot come before the preamble."""

    shortest_chip: float
    longest_chip: float
    rtcal: float
    skipped_chips: float = 0.0


class Reception(NamedTuple):
    """The likeliest reading of a reply.

    ``edges`` bound its chips, in samples. ``evidence`` is the log of the odds against noise, with
    the freedom to choose the bits paid for. ``power`` is that of the tag's modulation, and
    ``unit_snr`` the ratio that decisions rest on.
    ``head`` and ``tail`` are the amplitudes of the preamble's weakest unit and of the last symbols,
    over that of the whole. ``across`` is the units' power at right angles to the signal.
    """

    bits: str
    cycles: int
    edges: Floats
    evidence: float
    power: float
    phase_rad: float
    unit_snr: float
    head: float
    tail: float
    across: float

    @property
    def chip(self) -> float:
        return float(self.edges[-1] - self.edges[0]) / (len(self.edges) - 1)

    @property
    def noise(self) -> float:
        """The noise power in one chip.

        Across the signal's axis, it is free of timing error. Magnitudes have no such axis.
        """
        along = self.power / self.unit_snr
        scatter = min(along, self.across) if self.across > 1e-12 * along else along
        return 2.0 * max(self.cycles, 2) * scatter

    @property
    def stands_out(self) -> bool:
        """Whether noise alone is most unlikely to look like this."""
        return self.evidence > _MIN_EVIDENCE

    @property
    def is_reply(self) -> bool:
        """Whether a tag sent this from start to end, whatever a checksum may say of the bits."""
        # Decisions on noise alone show a ratio of 1.8, and more by chance in a short reply.
        doubt = 1.0 / math.sqrt(self.unit_snr)
        return (
            self.stands_out
            and self.unit_snr > 1.8 + 9.0 / math.sqrt(len(self.bits))
            and self.head > min(0.4, 1.0 - 4.0 * doubt)
            and self.tail > 0.5
        )


def demodulate(sums: Complexes, cycles: int, count: int, search: Search) -> Reception | None:
    """Read ``count`` bits, or as many as the samples hold. None if no preamble shows."""
    bits, edges, measures = _demodulate(sums, cycles, count, np.array(search))
    return Reception(to_text(bits), cycles, edges, *measures.tolist()) if len(bits) else None


@kernel
def _demodulate(sums: Complexes, cycles: int, count: int, search: Floats) -> Reading:
    best = np.empty(0, np.uint8), np.empty(0), np.zeros(_MEASURES)
    preamble = reply_chips(best[0], cycles, _pilot(cycles))[: -2 * cycles]
    alignments = align_preamble(sums, preamble, 2 * cycles * _MIN_BITS, search)
    best_evidence = 0.0
    for _ in range(_MAX_ALIGNMENTS):
        row = alignments[np.argmax(alignments[:, MATCH])]
        start, chip, match = row[START], row[CHIP], min(row[MATCH], 1.0 - 1e-9)
        evidence = -len(preamble) * math.log(1.0 - match)
        row[MATCH], best_evidence = 0.0, max(best_evidence, evidence)
        if (
            evidence < _MIN_PREAMBLE_EVIDENCE[int(cycles > 1)]
            or evidence < best_evidence - _PLAUSIBLE
        ):
            break
        # The clock is still uncertain here, so a reply may seem to overrun its window a little.
        room = (len(sums) - start) * (1.0 + 1.5 / len(preamble)) / chip - len(preamble)
        fitting = min(count, int(room / (2 * cycles)))
        if fitting >= _MIN_BITS:
            chips = len(preamble) + 2 * cycles * (fitting + 1)
            edges = track_edges(sums, preamble, cycles, chips, start, chip)
            bits, measures = _detect(sums, edges, preamble, cycles)
            if measures[_EVIDENCE] > best[2][_EVIDENCE]:
                best = bits, edges, measures
                if measures[_UNIT_SNR] > _CLEAR_UNIT_SNR and measures[_HEAD] > CLEAR_HEAD:
                    return best
    if cycles > 1 and len(best[0]):
        best = _slide(sums, best, preamble, cycles)
    return best


@inline
def _slide(sums: Complexes, best: Reading, preamble: Floats, cycles: int) -> Reading:
    """A Miller preamble fits nearly as well a chip early or late, but the whole reply does not."""
    for step in (-1, 1):
        while True:
            edges = best[1].copy()
            for index in range(len(edges)):
                inner = min(index, len(edges) - 2)
                edges[index] += step * (best[1][inner + 1] - best[1][inner])
            bits, measures = _detect(sums, edges, preamble, cycles)
            if not measures[_EVIDENCE] > best[2][_EVIDENCE]:
                break
            best = bits, edges, measures
    return best


@inline
def _pilot(cycles: int) -> int:
    return 0 if cycles == 1 else MILLER_PILOT_SYMBOLS


@kernel
def _detect(sums: Complexes, edges: Floats, preamble: Floats, cycles: int) -> tuple[Bits, Floats]:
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
    ideal = reply_chips(bits, cycles, _pilot(cycles))
    power, explained = _fit(levels, ideal, turn)
    tail = 2 * cycles * _TAIL_SYMBOLS
    measures = np.empty(_MEASURES)
    measures[_EVIDENCE] = -0.5 * len(levels) * math.log(1.0 - explained) - count * math.log(2.0)
    measures[_POWER], measures[_PHASE] = power, -cmath.phase(turn)
    measures[_UNIT_SNR] = _unit_snr(soft[known:], ideal[first + known * size :: size])
    measures[_HEAD] = _weakest_stretch(levels, preamble, size, turn) / math.sqrt(power)
    measures[_TAIL] = math.sqrt(_fit(levels[-tail:], ideal[-tail:], turn)[0] / power)
    measures[_ACROSS] = across / size**2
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
        levels[index] = (after - before) * (1.0 / (edges[index + 1] - edges[index])) - mean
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
