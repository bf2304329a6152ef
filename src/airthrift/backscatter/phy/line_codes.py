"""FM0 and Miller as chips: half-cycles of the link frequency, each +1 or -1 (clause 6.3.1.3).

Both are a square subcarrier that keeps its phase for a *unit* of chips and may flip between units.
A Miller unit is half a symbol. An FM0 unit is the two chips on either side of a symbol boundary,
where the level always changes. One tracker and one detector therefore serve all four encodings.
"""

import numpy as np
from numpy.typing import NDArray

from airthrift.arrays import Floats
from airthrift.backscatter.gen2.timing import PREAMBLE_SYMBOLS
from airthrift.compiled import kernel, part

Bits = NDArray[np.uint8]

_FM0_PREAMBLE = (1.0, 1.0, -1.0, 1.0, -1.0, -1.0, 1.0, -1.0, -1.0, -1.0, 1.0, 1.0)
_MILLER_PREAMBLE = (0, 1, 0, 1, 1, 1)


def to_array(bits: str) -> Bits:
    """A string of ``0`` and ``1`` as numbers."""
    return np.frombuffer(bits.encode(), np.uint8) - np.uint8(ord("0"))


def to_text(bits: Bits) -> str:
    """Numbers as a string of ``0`` and ``1``."""
    return (bits + np.uint8(ord("0"))).tobytes().decode()


@part
def unit_layout(cycles: int) -> tuple[int, int]:
    """The chip at which the first unit starts, and the chips in a unit."""
    return (1, 2) if cycles == 1 else (0, cycles)


@kernel
def reply_chips(bits: Bits, cycles: int, pilot_symbols: int) -> Floats:
    """A whole reply: pilot, preamble, ``bits`` and the dummy 1."""
    chips = np.empty(2 * cycles * (pilot_symbols + PREAMBLE_SYMBOLS + len(bits) + 1))
    if cycles == 1:
        _fill_fm0(chips, bits, pilot_symbols)
    else:
        _fill_miller(chips, bits, cycles, pilot_symbols)
    return chips


@part
def _fill_fm0(chips: Floats, bits: Bits, pilot_symbols: int) -> None:
    for chip in range(2 * pilot_symbols):
        chips[chip] = 1.0 - 2.0 * (chip & 1)
    for chip in range(len(_FM0_PREAMBLE)):
        chips[2 * pilot_symbols + chip] = _FM0_PREAMBLE[chip]
    for index in range(len(bits) + 1):
        chip = 2 * (pilot_symbols + PREAMBLE_SYMBOLS + index)
        chips[chip] = -chips[chip - 1]
        chips[chip + 1] = chips[chip] if index == len(bits) or bits[index] else -chips[chip]


@part
def _fill_miller(chips: Floats, bits: Bits, cycles: int, pilot_symbols: int) -> None:
    level, previous = 1.0, 1
    for symbol in range(len(chips) // (2 * cycles)):
        index = symbol - pilot_symbols - PREAMBLE_SYMBOLS
        bit = 1
        if symbol >= pilot_symbols:
            if index < 0:
                bit = _MILLER_PREAMBLE[index + PREAMBLE_SYMBOLS]
            elif index < len(bits):
                bit = 1 if bits[index] else 0
            if bit == 0 and previous == 0:
                level = -level
            previous = bit
        for chip in range(2 * cycles):
            if chip == cycles and bit == 1 and symbol >= pilot_symbols:
                level = -level
            chips[2 * cycles * symbol + chip] = -level if chip & 1 else level


@kernel
def detect_fm0(units: Floats, count: int) -> Bits:
    """The likeliest ``count`` bits from the units that follow the preamble: a flip is a 1."""
    bits = np.empty(count, np.uint8)
    previous = True
    for index in range(count):
        bits[index] = (units[index] > 0) != previous
        previous = units[index] > 0
    return bits


@kernel
def detect_miller(units: Floats, count: int, level: float) -> Bits:
    """The likeliest ``count`` bits (Viterbi), where the preamble ended on ``level``.

    A state is twice the last bit, plus 1 if that symbol ended low. The dummy 1 closes the path.
    """
    scores = np.full((count + 2, 4), -np.inf)
    came_from = np.zeros((count + 2, 4), np.uint8)
    scores[0, 2 if level > 0 else 3] = 0.0
    for symbol in range(count + 1):
        for state in range(4):
            for bit in range(2):
                first = -1.0 if state & 1 else 1.0
                if bit == 0 and state < 2:
                    first = -first
                second = -first if bit else first
                score = first * units[2 * symbol] + second * units[2 * symbol + 1]
                after = 2 * bit + (1 if second < 0 else 0)
                if scores[symbol, state] + score > scores[symbol + 1, after]:
                    scores[symbol + 1, after] = scores[symbol, state] + score
                    came_from[symbol + 1, after] = state
    bits = np.empty(count, np.uint8)
    state = 2 if scores[count + 1, 2] > scores[count + 1, 3] else 3
    for symbol in range(count, 0, -1):
        state = int(came_from[symbol + 1, state])
        bits[symbol - 1] = state >> 1
    return bits
