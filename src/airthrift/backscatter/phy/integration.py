"""Running sums of a reply's samples, which give the area between any two instants at once."""

import cmath

import numpy as np
from numpy.typing import NDArray

from airthrift.backscatter.phy.modulator import Samples
from airthrift.compiled import inline, kernel

Complexes = NDArray[np.complex128]


@kernel
def running_sums(samples: Samples, block: int) -> Complexes:
    """Stop the carrier's rotation, remove it, and sum what is left.

    A receiver that does not share the reader's oscillator sees the carrier turn. It must turn by
    less than half a cycle in ``block`` samples.
    """
    turn = _rotation(samples, block)
    step, phasor = cmath.exp(-1j * turn), 1.0 + 0j
    sums = np.empty(len(samples) + 1, np.complex128)
    carrier, total = np.complex128(samples[0]), 0j
    sums[0] = total
    for index in range(len(samples)):
        total += samples[index] * phasor - carrier
        phasor *= step
        sums[index + 1] = total
    return sums


@inline
def _rotation(samples: Samples, block: int) -> float:
    """Radians a sample: roughly from neighbouring blocks, then finely from the two halves."""
    blocks = np.zeros(max(len(samples) // block, 2), np.complex128)
    advance = 0j
    for index in range(len(samples) // block):
        for offset in range(block):
            blocks[index] += samples[index * block + offset]
        if index:
            advance += blocks[index] * blocks[index - 1].conjugate()
    rough = cmath.phase(advance)
    half, step, phasor = len(blocks) // 2, cmath.exp(-1j * rough), 1.0 + 0j
    early, late = 0j, 0j
    for index in range(half):
        early += blocks[index] * phasor
        late += blocks[half + index] * phasor
        phasor *= step
    return (rough + cmath.phase(late * phasor * early.conjugate()) / half) / block


@inline
def sum_until(sums: Complexes, instant: float) -> complex:
    """The area up to ``instant``, in samples. Past either end, the last sample is held."""
    index = min(max(int(instant), 0), len(sums) - 2)
    return complex(sums[index] + (sums[index + 1] - sums[index]) * (instant - index))
