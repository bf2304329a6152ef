"""Path loss and Shannon capacity."""

import numpy as np
from numpy.typing import NDArray

from airthrift.radio.units import THERMAL_NOISE_DBM_PER_HZ, Value, from_db, to_db


def dual_slope_loss_db(
    distance_m: NDArray[np.float64],
    loss_at_1_m_db: float,
    breakpoint_m: float,
    near_exponent: float = 2.0,
    far_exponent: float = 4.0,
) -> NDArray[np.float64]:
    """Path loss that steepens past a breakpoint (Wang et al., Eq. 32), flat within 1 m."""
    distance_m = np.maximum(distance_m, 1.0)
    near_db = near_exponent * to_db(np.minimum(distance_m, breakpoint_m))
    far_db = far_exponent * to_db(np.maximum(distance_m / breakpoint_m, 1.0))
    return loss_at_1_m_db + near_db + far_db


def thermal_noise_dbm(bandwidth_hz: float) -> float:
    """Noise power in a band at room temperature."""
    return THERMAL_NOISE_DBM_PER_HZ + to_db(bandwidth_hz)


def shannon_capacity_bps(snr_db: Value, bandwidth_hz: Value) -> Value:
    """C = B log2(1 + SNR) (Wang et al., Eq. 33)."""
    bits_per_hz: Value = np.log2(1.0 + from_db(snr_db))
    return bandwidth_hz * bits_per_hz
