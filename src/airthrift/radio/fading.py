"""Multipath as a sum of rays, which makes fading in space, time and frequency consistent."""

import numpy as np
from numpy.typing import NDArray

from airthrift.radio.units import SPEED_OF_LIGHT_M_PER_S


def ray_field(
    length_m: NDArray[np.float64], frequency_hz: float | NDArray[np.float64]
) -> NDArray[np.complex128]:
    """The complex amplitude of a free-space path between isotropic antennas (Friis).

    It levels off within a quarter of a wavelength, where the far-field law would diverge.
    """
    wavelengths = length_m * frequency_hz / SPEED_OF_LIGHT_M_PER_S
    spreading = 4.0 * np.pi * np.maximum(wavelengths, 0.25)
    return np.asarray(np.exp(-2j * np.pi * wavelengths) / spreading, np.complex128)
