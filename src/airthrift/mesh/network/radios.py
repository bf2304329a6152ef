"""Link budgets for generated deployments."""

from dataclasses import dataclass

import numpy as np

from airthrift.arrays import Bools, Floats
from airthrift.radio.propagation import dual_slope_loss_db, thermal_noise_dbm


@dataclass(frozen=True)
class Radio:
    """A low-speed radio in its environment, and the bandwidth of the high-speed one beside it."""

    name: str
    power_dbm: float
    loss_at_1_m_db: float
    breakpoint_m: float
    far_exponent: float
    bandwidth_hz: float
    noise_figure_db: float
    range_m: float
    """Where there is a required SNR, this only sets the scale of a generated deployment."""
    required_snr_db: float | None = None
    """A packet arrives above this SNR. ``None`` is the paper's disc: all arrive within range."""
    shadowing_db: float = 4.0
    """The standard deviation of the log-normal shadowing, drawn anew each slot."""
    high_bandwidth_hz: float = 100e6

    def bandwidths_hz(self, high: Bools) -> Floats:
        """The bandwidth of each link."""
        return np.where(high, self.high_bandwidth_hz, self.bandwidth_hz)

    def snr_db(self, distance_m: Floats, high: bool = False) -> Floats:
        """The median signal-to-noise ratio at each distance."""
        loss_db = dual_slope_loss_db(
            distance_m, self.loss_at_1_m_db, self.breakpoint_m, far_exponent=self.far_exponent
        )
        noise_dbm = thermal_noise_dbm(self.high_bandwidth_hz if high else self.bandwidth_hz)
        return self.power_dbm - loss_db - noise_dbm - self.noise_figure_db


RADIOS = {
    radio.name: radio
    for radio in [
        Radio("paper", 0.0, 39.0, 60.0, 4.0, 20e6, 0.0, range_m=25.0),
        Radio("802.15.4", 0.0, 40.2, 8.0, 3.3, 2e6, 11.0, range_m=60.0, required_snr_db=5.0),
        Radio("wi-sun", 13.0, 31.7, 10.0, 3.5, 200e3, 8.0, range_m=330.0, required_snr_db=13.0),
    ]
}
