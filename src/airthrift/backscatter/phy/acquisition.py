"""Where a reply starts and how fast the tag's clock runs, from its preamble alone."""

import math

import numpy as np

from airthrift.backscatter.phy.integration import Complexes, sum_until
from airthrift.compiled import Floats, kernel

START, CHIP, MATCH = range(3)
"""An alignment's columns: samples, samples a chip, and the share of energy that it explains."""

_STEPS_A_CHIP = 4
_TURNAROUND_RANGE = (0.45, 1.55)
_SLIP_CHIPS = 0.5
"""Neighbouring clock rates drift this far apart over the preamble."""


@kernel
def align_preamble(sums: Complexes, preamble: Floats, data_chips: int, search: Floats) -> Floats:
    """The best alignment near T1 at each clock rate, among those that leave room for the data.

    ``search`` holds the shortest and the longest chip, RTcal, and the chips of unsearched pilot.
    """
    shortest, longest, rtcal, skipped = search[0], search[1], search[2], search[3]
    steps = math.ceil(math.log(longest / shortest) * len(preamble) / _SLIP_CHIPS / 2.0) * 2
    places, weights = _phase_flips(preamble)
    alignments = np.zeros((steps + 1, 3))
    for step in range(steps + 1):
        chip = shortest * (longest / shortest) ** (step / max(steps, 1))
        turnaround = max(rtcal, 20.0 * chip)
        first = _TURNAROUND_RANGE[0] * turnaround + skipped * chip
        last = _TURNAROUND_RANGE[1] * turnaround + skipped * chip
        last = min(last, len(sums) - (len(preamble) + data_chips - 2) * chip)
        alignments[step, CHIP] = chip
        if last >= first:
            starts = int((last - first) / chip * _STEPS_A_CHIP) + 1
            _best_start(sums, places, weights, first, starts, alignments[step])
    return alignments


@kernel
def _phase_flips(preamble: Floats) -> tuple[np.ndarray, Floats]:
    """Against sums of alternating sign, a correlation has terms only where the subcarrier flips."""
    places, weights = np.empty(len(preamble) + 1, np.int64), np.empty(len(preamble) + 1)
    found = 0
    for place in range(len(preamble) + 1):
        before = preamble[place - 1] if place else 0.0
        weight = before + (preamble[place] if place < len(preamble) else 0.0)
        if weight:
            places[found], weights[found] = _STEPS_A_CHIP * place, weight
            found += 1
    return places[:found], weights[:found]


@kernel
def _best_start(
    sums: Complexes, places: np.ndarray, weights: Floats, first: float, starts: int, best: Floats
) -> None:
    span, stride = places[-1], best[CHIP] / _STEPS_A_CHIP
    chips = span // _STEPS_A_CHIP
    areas = np.empty(starts + span, np.complex128)
    alternating = np.zeros(starts + span, np.complex128)
    energies = np.zeros(starts + span)
    for step in range(starts + span):
        areas[step] = sum_until(sums, first + step * stride)
    for step in range(starts + span - _STEPS_A_CHIP):
        chip = areas[step + _STEPS_A_CHIP] - areas[step]
        alternating[step + _STEPS_A_CHIP] = chip - alternating[step]
        energies[step + _STEPS_A_CHIP] = energies[step] + chip.real**2 + chip.imag**2
    for step in range(starts):
        correlation = 0j
        for flip in range(len(places)):
            correlation += weights[flip] * alternating[step + places[flip]]
        total = areas[step + span] - areas[step]
        energy = chips * (energies[step + span] - energies[step])
        # The small share keeps rounding error on a noiseless carrier from looking like a reply.
        varying = energy * (1.0 + 1e-9) - total.real**2 - total.imag**2
        explained = correlation.real**2 + correlation.imag**2
        if explained > best[MATCH] * varying and varying > 0.0:
            best[START], best[MATCH] = first + step * stride, explained / varying
