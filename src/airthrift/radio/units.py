"""Decibels and watts. Each function takes a number or an array."""

import math
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value", float, NDArray[np.float64])

SPEED_OF_LIGHT_M_PER_S = 299_792_458.0
THERMAL_NOISE_DBM_PER_HZ = -174.0
DIPOLE_GAIN_DBI = 2.15


def from_db(level_db: Value) -> Value:
    """A power ratio from decibels."""
    ratio: Value = 10.0 ** (level_db / 10.0)
    return ratio


def to_db(ratio: Value) -> Value:
    """Decibels from a power ratio."""
    return 10.0 * (np.log10(ratio) if isinstance(ratio, np.ndarray) else math.log10(ratio))


def dbm_to_w(power_dbm: Value) -> Value:
    """Watts from dBm."""
    return from_db(power_dbm - 30.0)


def amplitude_from_db(level_db: Value) -> Value:
    """An amplitude ratio from decibels."""
    return from_db(level_db / 2.0)


def amplitude_to_db(ratio: Value) -> Value:
    """Decibels from an amplitude ratio."""
    return 2.0 * to_db(ratio)
