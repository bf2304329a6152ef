"""Decibels and watts. Each function takes a number or an array."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value", float, NDArray[np.float64])

SPEED_OF_LIGHT_M_PER_S = 299_792_458.0
THERMAL_NOISE_DBM_PER_HZ = -174.0


def from_db(level_db: Value) -> Value:
    """A power ratio from decibels."""
    ratio: Value = 10.0 ** (level_db / 10.0)
    return ratio


def to_db(ratio: Value) -> Value:
    """Decibels from a power ratio."""
    level_db: Value = 10.0 * np.log10(ratio)
    return level_db


def dbm_to_w(power_dbm: Value) -> Value:
    """Watts from dBm."""
    return from_db(power_dbm - 30.0)
