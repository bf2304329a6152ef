"""The PIE commands that dips in the carrier spell.

Times are in samples. Commands are judged by ratios of their own symbols, never by the sample rate.
"""

import math
from typing import NamedTuple

import numpy as np

from airthrift.arrays import Floats, Integers
from airthrift.backscatter.gen2.timing import QUERY_BITS
from airthrift.backscatter.phy.envelope import CARRIER_ON, FALL, FLOOR, RISE
from airthrift.backscatter.phy.line_codes import Bits, to_text
from airthrift.compiled import kernel, part

DEEP = 0.4
"""A dip with its floor below this is the reader's doing, and no tag's."""
_MIN_TARI_SAMPLES = 3.5
_MIN_COMMAND_BITS = 4
_LONGEST_TRCAL = 12.0


class Burst(NamedTuple):
    """A run of PIE symbols. The carrier stays up from its end until ``quiet_until``."""

    bits: str
    start: float
    data_start: float
    end: float
    tari: float
    rtcal: float
    trcal: float
    quiet_until: float
    carrier_on: float


def find_bursts(dips: Floats) -> list[Burst]:
    """The commands among ``dips``, before any check of what their bits mean."""
    rows, lengths, bits = _find_commands(dips)
    text, ends = to_text(bits), dips[rows[:, 2], RISE]
    deep_falls = np.append(dips[dips[:, FLOOR] < DEEP, FALL], math.inf)
    quiet_until = deep_falls[np.searchsorted(deep_falls, ends)]
    opening = dips[rows[:, 0]]
    times = np.column_stack(
        [
            opening[:, FALL],
            dips[rows[:, 1] - 1, RISE],
            ends,
            lengths,
            quiet_until,
            opening[:, CARRIER_ON],
        ]
    )
    return [
        Burst(text[first : last + 1], *row)
        for (_, first, last), row in zip(rows.tolist(), times.tolist(), strict=True)
    ]


@kernel
def _find_commands(dips: Floats) -> tuple[Integers, Floats, Bits]:
    """Find every run of dips that has a delimiter, a data-0, an RTcal and valid symbols.

    For each: the rows of its delimiter, first data bit and last bit; its Tari, RTcal and TRcal (0
    if it has none). Last, the bit that each dip ends.
    """
    rows = np.empty((len(dips) // 7 + 1, 3), np.int64)
    lengths = np.empty((len(rows), 3))
    bits = np.zeros(len(dips), np.uint8)
    found, first = 0, 0
    while first + 2 + _MIN_COMMAND_BITS < len(dips):
        tari, rtcal = _symbol(dips, first + 1), _symbol(dips, first + 2)
        if not _opens_command(dips, first, tari, rtcal):
            first += 1
            continue
        end, valid = first + 4, dips[first + 3, FLOOR] < DEEP
        while end < len(dips) and dips[end, FALL] - dips[end - 1, RISE] < 0.8 * rtcal:
            valid &= _is_data(_symbol(dips, end), tari, rtcal)
            valid &= dips[end, CARRIER_ON] == dips[first, CARRIER_ON] and dips[end, FLOOR] < DEEP
            bits[end] = _symbol(dips, end) > rtcal / 2.0
            end += 1
        # Home-made readers do not all keep TRcal in its range, so a Query is told by its length.
        third, has_trcal = _symbol(dips, first + 3), end - first - 4 == QUERY_BITS
        data, bits[first + 3] = first + (4 if has_trcal else 3), third > rtcal / 2.0
        valid &= third < _LONGEST_TRCAL * rtcal if has_trcal else _is_data(third, tari, rtcal)
        if valid and end - data >= _MIN_COMMAND_BITS:
            rows[found, 0], rows[found, 1], rows[found, 2] = first, data, end - 1
            lengths[found, 0], lengths[found, 1] = tari, rtcal
            lengths[found, 2] = third if has_trcal else 0.0
            found, first = found + 1, end
        else:
            first += 1
    return rows[:found], lengths[:found], bits


@part
def _symbol(dips: Floats, row: int) -> float:
    return float(dips[row, RISE] - dips[row - 1, RISE])


@part
def _is_data(symbol: float, tari: float, rtcal: float) -> bool:
    return 0.6 * tari < symbol < 0.85 * rtcal


@part
def _opens_command(dips: Floats, row: int, tari: float, rtcal: float) -> bool:
    quiet_since = max(dips[row, CARRIER_ON], dips[row - 1, RISE] if row else 0.0)
    delimiter = dips[row, RISE] - dips[row, FALL]
    return bool(
        tari >= _MIN_TARI_SAMPLES
        and 2.1 * tari < rtcal < 3.6 * tari
        and 0.25 * tari < delimiter < 3.5 * tari
        and max(dips[row, FLOOR], dips[row + 1, FLOOR], dips[row + 2, FLOOR]) < DEEP
        and (dips[row, FALL] - quiet_since > 0.6 * rtcal or quiet_since < tari)
    )
