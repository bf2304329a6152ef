"""One reply of known encoding and length, from running sums to bits and a verdict on them."""

import math
from typing import NamedTuple

import numpy as np

from airthrift.arrays import Complexes, Floats
from airthrift.backscatter.phy.acquisition import CHIP, MATCH, START, align_preamble
from airthrift.backscatter.phy.detection import (
    EVIDENCE,
    HEAD,
    MEASURES,
    UNIT_SNR,
    detect,
    searched_pilot,
)
from airthrift.backscatter.phy.line_codes import (
    Bits,
    reply_chips,
    to_text,
)
from airthrift.backscatter.phy.tracking import track_edges
from airthrift.compiled import inline, kernel

CLEAR_HEAD = 0.5
"""A preamble is beyond doubt when its weakest unit has this share of the amplitude."""

_MIN_PREAMBLE_EVIDENCE = (4.5, 11.0)
"""For FM0, whose preamble is short, and for Miller."""

_MIN_EVIDENCE = 17.0
_CLEAR_UNIT_SNR = 16.0
_MAX_ALIGNMENTS = 12
_MAX_EVIDENCE_BEHIND = 14.0
_MIN_BITS = 16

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
    ``unit_snr`` the ratio that decisions rest on. ``head`` and ``tail`` are the amplitudes of the
    preamble's weakest unit and of the last symbols, over that of the whole. ``across`` is the
    units' power at right angles to the signal.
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
    best = np.empty(0, np.uint8), np.empty(0), np.zeros(MEASURES)
    preamble = reply_chips(best[0], cycles, searched_pilot(cycles))[: -2 * cycles]
    alignments = align_preamble(sums, preamble, 2 * cycles * _MIN_BITS, search)
    best_evidence, needed = 0.0, _MIN_PREAMBLE_EVIDENCE[int(cycles > 1)]
    for _ in range(_MAX_ALIGNMENTS):
        row = alignments[np.argmax(alignments[:, MATCH])]
        start, chip, match = row[START], row[CHIP], min(row[MATCH], 1.0 - 1e-9)
        evidence = -len(preamble) * math.log(1.0 - match)
        row[MATCH], best_evidence = 0.0, max(best_evidence, evidence)
        if evidence < max(needed, best_evidence - _MAX_EVIDENCE_BEHIND):
            break
        # The clock is still uncertain here, so a reply may seem to overrun its window a little.
        room = (len(sums) - start) * (1.0 + 1.5 / len(preamble)) / chip - len(preamble)
        fitting = min(count, int(room / (2 * cycles)))
        if fitting >= _MIN_BITS:
            chips = len(preamble) + 2 * cycles * (fitting + 1)
            edges = track_edges(sums, preamble, cycles, chips, start, chip)
            bits, measures = detect(sums, edges, preamble, cycles)
            if measures[EVIDENCE] > best[2][EVIDENCE]:
                best = bits, edges, measures
                if measures[UNIT_SNR] > _CLEAR_UNIT_SNR and measures[HEAD] > CLEAR_HEAD:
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
            bits, measures = detect(sums, edges, preamble, cycles)
            if not measures[EVIDENCE] > best[2][EVIDENCE]:
                break
            best = bits, edges, measures
    return best
