"""What to expect of a tag when it is first heard."""

from typing import NamedTuple

from airthrift.backscatter.control.curves import GoodputModel
from airthrift.backscatter.link import Observation
from airthrift.radio.units import amplitude_to_db

_SLOW_POWER_UP_S = 0.01
_BUSY_READS_PER_S = 100.0
# A probe may include the first, long charge, and then counts far less than the steady goodput.
_PLAUSIBLE = (0.25, 10.0)


class Guess(NamedTuple):
    """``harvests`` is the probability that the tag is of that kind. The rest may be unknown:
    its scale if it harvests, and its turn-on if it harvests or if it is sharp."""

    harvests: float
    scale: float | None = None
    harvesting_dbm: float | None = None
    sharp_dbm: float | None = None


def first_guess(probe: Observation, model: GoodputModel | None) -> Guess:
    """Use the model only within its training range, and only where it fits the count of reads."""
    counted = probe.total_reads / probe.carrier_s
    slow = probe.channel.power_up_s > _SLOW_POWER_UP_S
    guess = Guess(0.999 if slow else 0.05 if counted > _BUSY_READS_PER_S else 0.5)
    if model is None or not counted or not model.covers(probe.channel):
        return guess
    curve, weakness = model.curve_for(probe.channel)
    floor, slope = (max(float(value), 1e-9) for value in curve.line(weakness))
    fits = _PLAUSIBLE[0] < (1.0 - floor) / slope * len(probe.reads) / counted < _PLAUSIBLE[1]
    if fits and floor > 1e-3:
        guess = guess._replace(scale=floor / slope)
    if len(probe.reads) > 1:  # the channel is then an average over the tags
        return guess

    def dbm(amplitude: float) -> float:
        return probe.setting.power_dbm + amplitude_to_db(amplitude)

    needed = floor + slope * counted
    return guess._replace(
        harvesting_dbm=dbm(floor) if guess.scale else None,
        sharp_dbm=dbm(needed) if needed < 1.0 else None,
    )
