"""Where a reply starts and how fast the tag's clock runs, from its preamble alone."""

import math

import numpy as np

from airthrift.arrays import Complexes, Floats, Integers
from airthrift.backscatter.phy.integration import scaled, sum_until
from airthrift.compiled import kernel

START, CHIP, MATCH = range(3)
"""An alignment's columns: samples, samples a chip, and the share of energy that it explains."""

_STEPS_A_CHIP = 4
_TURNAROUND_RANGE = (0.45, 1.55)
_WORTH_REFINING = 7.0
_ALWAYS_WORTH_REFINING = 0.2
_SLIP_CHIPS = 0.5
"""Neighbouring clock rates drift this far apart over the preamble."""


@kernel
def align_preamble(sums: Complexes, preamble: Floats, data_chips: int, search: Floats) -> Floats:
    """The best alignment near T1 at each clock rate, among those that leave room for the data.

    ``search`` holds the shortest and the longest chip, RTcal, and the chips of unsearched pilot.
    """
    shortest, longest = search[0], search[1]
    steps = math.ceil(math.log(longest / shortest) * len(preamble) / _SLIP_CHIPS / 2.0) * 2
    places, weights = _phase_flips(preamble)
    alignments = np.zeros((steps + 1, 3))
    for step in range(steps + 1):
        alignments[step, CHIP] = shortest * (longest / shortest) ** (step / max(steps, 1))
    for step in range(0, steps + 1, 2):
        _best_start(sums, places, weights, data_chips, search, alignments[step])
    # A reply also shows at the clock rates beside its own, so half of them are tried only there.
    for step in range(1, steps, 2):
        beside = max(alignments[step - 1, MATCH], alignments[step + 1, MATCH])
        if beside > min(_WORTH_REFINING / len(preamble), _ALWAYS_WORTH_REFINING):
            _best_start(sums, places, weights, data_chips, search, alignments[step])
    return alignments


@kernel
def _phase_flips(preamble: Floats) -> tuple[Integers, Floats]:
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
    sums: Complexes,
    places: Integers,
    weights: Floats,
    data_chips: int,
    search: Floats,
    best: Floats,
) -> None:
    span, stride = places[-1], best[CHIP] / _STEPS_A_CHIP
    chips = span // _STEPS_A_CHIP
    turnaround, pilot = max(search[2], 20.0 * best[CHIP]), search[3] * best[CHIP]
    first = _TURNAROUND_RANGE[0] * turnaround + pilot
    last = _TURNAROUND_RANGE[1] * turnaround + pilot
    last = min(last, len(sums) - (chips + data_chips - 2) * best[CHIP])
    if last < first:
        return
    starts = int((last - first) / stride) + 1
    areas = np.empty(starts + span, np.complex128)
    for step in range(len(areas)):
        areas[step] = sum_until(sums, first + step * stride)
    alternating, energies = np.zeros(len(areas), np.complex128), np.zeros(len(areas))
    later_areas, later_alternating = areas[_STEPS_A_CHIP:], alternating[_STEPS_A_CHIP:]
    later_energies = energies[_STEPS_A_CHIP:]
    for step in range(len(later_areas)):
        chip = later_areas[step] - areas[step]
        later_alternating[step] = chip - alternating[step]
        later_energies[step] = energies[step] + (chip.real**2 + chip.imag**2)
    correlations = np.zeros(starts, np.complex128)
    for flip in range(len(places)):
        shifted, weight = alternating[places[flip] :], weights[flip]
        for step in range(starts):
            correlations[step] += scaled(shifted[step], weight)
    for step in range(starts):
        correlation = correlations[step]
        total = areas[step + span] - areas[step]
        energy = chips * (energies[step + span] - energies[step])
        # The small share keeps rounding error on a noiseless carrier from looking like a reply.
        varying = energy * (1.0 + 1e-9) - total.real**2 - total.imag**2
        explained = correlation.real**2 + correlation.imag**2
        if explained > best[MATCH] * varying and varying > 0.0:
            best[START], best[MATCH] = first + step * stride, explained / varying
