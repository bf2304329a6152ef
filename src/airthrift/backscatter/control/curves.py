"""airthrift's trained model: the amplitude that a goodput needs, monotone by construction.

Amplitude is a turn-on floor plus a slope times goodput. Floor and slope are piecewise linear in
the link's weakness, and built from increments that cannot be negative. So neither more goodput
nor a weaker link can ever ask for less power.
"""

from dataclasses import dataclass

import numpy as np

from airthrift.arrays import Floats
from airthrift.backscatter.link import Channel
from airthrift.radio.units import amplitude_to_db

MIN_AMPLITUDE = 1e-3
_RANGE_MARGIN = 1.25


@dataclass(frozen=True)
class Curve:
    """Floor and slope at ascending ``knots`` of weakness.

    ``trained`` is the weakest and strongest link seen, and ``spread`` the relative error there.
    """

    knots: Floats
    floors: Floats
    slopes: Floats
    trained: tuple[float, float]
    spread: float

    def line(self, weakness: float | Floats) -> tuple[Floats, Floats]:
        """The floor and the slope. Outside the knots both rules err towards enough power.

        A stronger link is treated as the strongest known. For a weaker one the slope grows in
        proportion, as the time to recharge does.
        """
        stretch = np.maximum(weakness / self.knots[-1], 1.0)
        floor = np.asarray(np.interp(weakness, self.knots, self.floors))
        return floor, np.interp(weakness, self.knots, self.slopes) * stretch

    def amplitude(self, weakness: float | Floats, reads_per_s: float | Floats) -> Floats:
        floor, slope = self.line(weakness)
        return np.asarray(np.clip(floor + slope * reads_per_s, MIN_AMPLITUDE, 1.0))

    def covers(self, weakness: float) -> bool:
        return self.trained[0] / _RANGE_MARGIN <= weakness <= self.trained[1] * _RANGE_MARGIN


def weaknesses(channel: Channel) -> dict[str, float]:
    """The usable measures of a probed link's weakness, best first. Both grow with distance."""
    found = {}
    if 1e-6 <= channel.power_up_s <= 1e3:
        found["power_up"] = channel.power_up_s
    if -150.0 <= channel.rssi_dbm <= 100.0:
        found["rssi"] = 10.0 ** (-channel.rssi_dbm / 40.0)
    return found | {"none": 1.0}


def reply_level_db(channel: Channel, amplitude: float) -> float:
    """The RSSI to expect at ``amplitude``, from a probe at amplitude 1 (0 dBm if unmeasured)."""
    probed_dbm = channel.rssi_dbm if "rssi" in weaknesses(channel) else 0.0
    return probed_dbm + amplitude_to_db(amplitude)


@dataclass(frozen=True)
class GoodputModel:
    """A curve for each measure of weakness that the samples had, and a rule for the encoding.

    Encoding k + 1 or slower is best below the reply level ``slower_below_db[k]``.
    """

    curves: dict[str, Curve]
    slower_below_db: Floats

    def curve_for(self, channel: Channel) -> tuple[Curve, float]:
        """The best curve that ``channel`` has the input for, and that input."""
        found = weaknesses(channel).items()
        return next((self.curves[name], value) for name, value in found if name in self.curves)

    def covers(self, channel: Channel) -> bool:
        """Whether the model was trained on links like this one."""
        curve, weakness = self.curve_for(channel)
        blind = curve is self.curves["none"] and len(self.curves) > 1
        return curve.covers(weakness) and not blind

    def predict(self, channel: Channel, reads_per_s: float) -> tuple[float, int]:
        """The median amplitude and the encoding that reach ``reads_per_s``."""
        curve, weakness = self.curve_for(channel)
        amplitude = float(curve.amplitude(weakness, reads_per_s))
        return amplitude, int((reply_level_db(channel, amplitude) < self.slower_below_db).sum())
