"""Running sums of a reply's samples, which give the area between any two instants at once."""

import cmath

import numpy as np

from airthrift.arrays import Complexes
from airthrift.backscatter.phy.modulator import Samples
from airthrift.compiled import inline, kernel, part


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


@kernel
def without_wander(sums: Complexes, reach: int, margin: int) -> Complexes:
    """Running sums from which the mean within ``reach`` of each sample has been taken.

    This removes a second reader's beat, or an oscillator's slow phase noise. The ``margin`` at
    each end, where a command's edge still rings, enters no mean.
    """
    reach = min(reach, (len(sums) - 1) // 2 - margin)
    if reach < 1:
        return sums
    steady, removed = np.empty_like(sums), 0j
    for index in range(len(sums)):
        steady[index] = sums[index] - removed
        centre = min(max(index, margin + reach), len(sums) - 1 - margin - reach)
        removed += scaled(sums[centre + reach] - sums[centre - reach], 0.5 / reach)
    return steady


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


@part
def scaled(value: complex, factor: float) -> complex:
    """``value * factor``, which Numba would compile as a product of two complex numbers."""
    return complex(value.real * factor, value.imag * factor)


@part
def sum_until(sums: Complexes, instant: float) -> complex:
    """The area up to ``instant``, in samples. Past either end, the last sample is held."""
    index = np.uint64(min(max(int(instant), 0), len(sums) - 2))
    before = sums[index]
    return complex(before + scaled(sums[index + np.uint64(1)] - before, instant - float(index)))
