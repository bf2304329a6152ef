"""Looks at full power: the first search for tags, and the rescans that find new ones."""

import math
from collections import Counter
from dataclasses import replace

from airthrift.backscatter.link import Capabilities, Channel, Goal, Observation, Setting

_PROBE_S, _SHORT_PROBE_S, _SCAN_S = 1.0, 0.05, 0.1
_GARBLED = 3  # one lost reply at the edge of a probe says little
_MAX_PROBES, _SLOW_FOLLOW_UPS = 3, 6
_WARM_UPS_DB, _WARM_UP_READS = (-11.0, -9.0, -6.0, -4.0), 4.0
_PATIENCE_S, _SLOW_PATIENCE_S, _TIRED_S = 2.0, 12.0, 20.0
_ENERGY_SHARE = 0.005
_SOONEST_S, _LATEST_S = 10.0, 60.0
_LONGEST_RESCAN = 16


class Search:
    """Probing at full power until a tag replies and the channel has been measured.

    An empty store takes several times as long to fill as it later takes to refill. With
    ``warm_up`` that first charge starts at lower powers, for as long as a few reads would take.
    """

    def __init__(self, able: Capabilities, warm_up: bool = False) -> None:
        self._able = able
        self._warm_ups_db = list(_WARM_UPS_DB) if warm_up else []
        self._silent_s = self._carrier_s = 0.0
        self._answered = self._garbled = 0
        self._reads: Counter[str] = Counter()

    @property
    def rate_index(self) -> int:
        """A slower rate may be the only one heard, so garbled replies or silence try the next."""
        patience_s = _SLOW_PATIENCE_S if self._able.measures_power_up else _PATIENCE_S
        return (int(self._silent_s / patience_s) + self._garbled // _GARBLED) % len(
            self._able.rates
        )

    def setting(self, goal: Goal) -> Setting:
        """A tag that stores energy needs long probes. An empty field is looked at less often."""
        able, rate = self._able, self._able.rates[self.rate_index]
        if self._warm_ups_db:
            power_dbm = able.power_at_most(able.max_power_dbm + self._warm_ups_db[0])
            carrier_s = max(min(_WARM_UP_READS / goal.reads_per_s, _PROBE_S), able.min_carrier_s)
            return Setting(power_dbm, rate, carrier_s)
        carrier_s = max(_PROBE_S if able.measures_power_up else _SHORT_PROBE_S, able.min_carrier_s)
        pause_s = min(3.0 * carrier_s, goal.max_latency_s) if self._silent_s > _TIRED_S else 0.0
        return Setting(able.max_power_dbm, rate, carrier_s, pause_s, probe=True)

    def conclude(self, seen: Observation) -> Observation | None:
        """Take in an interval. Once the search is over, return its answered probes as one."""
        if self._warm_ups_db:
            self._warm_ups_db = [] if seen.total_reads else self._warm_ups_db[1:]
            return None
        if not seen.total_reads:
            if self._answered:  # between two bursts of a slow tag
                self._carrier_s += seen.carrier_s
            else:
                self._silent_s += seen.elapsed_s
                self._garbled += seen.channel.loss == 1.0
            if self._carrier_s > _TIRED_S:  # it has left
                self._answered, self._carrier_s, self._reads = 0, 0.0, Counter()
            return None
        self._answered += 1
        self._carrier_s += seen.carrier_s
        self._reads.update(seen.reads)
        if not is_measured(seen.channel, self._able) and self._answered < _MAX_PROBES:
            return None
        # The probe may have ended on the burst that measured the delay, without the wait for it.
        waited_s = seen.channel.power_up_s if 0.0 < seen.channel.power_up_s < _TIRED_S else 0.0
        return replace(seen, carrier_s=max(self._carrier_s, waited_s), reads=+self._reads)


def is_measured(channel: Channel, able: Capabilities) -> bool:
    """Whether a probe that was answered has given all that the reader can measure."""
    return math.isfinite(channel.power_up_s) or not able.measures_power_up


class Rescans:
    """When to look for new tags: as often as a small share of the energy pays for."""

    def __init__(self, able: Capabilities, full_power_w: float) -> None:
        self._unit_s = max(_SCAN_S, able.min_carrier_s)
        self._full_power_w = full_power_w
        self._count = 1
        self._since_s = self._spent_j = 0.0
        self._slow_tags = able.measures_power_up
        self._follow_ups = 0

    @property
    def carrier_s(self) -> float:
        """Lengths go 1, 2, 1, 4, 1, 2, 1, 8: a tag that is slow to charge is found in the end."""
        if self._follow_ups and self._slow_tags:
            return _PROBE_S
        return self._unit_s * min(self._count & -self._count, _LONGEST_RESCAN)

    @property
    def due(self) -> bool:
        affordable = self._spent_j * _ENERGY_SHARE >= self.carrier_s * self._full_power_w
        return self._follow_ups > 0 or self._since_s >= (_SOONEST_S if affordable else _LATEST_S)

    @property
    def overdue(self) -> bool:
        """Whether to scan even though that delivers more reads than the target asks for."""
        return self._since_s >= _LATEST_S or (self._follow_ups > 0 and self._slow_tags)

    def wait(self, elapsed_s: float, spent_j: float) -> None:
        self._since_s += elapsed_s
        self._spent_j += spent_j

    def done(self, found_more: bool) -> None:
        """A scan that found new tags may have missed others, so more follow at once."""
        if found_more:
            self._follow_ups = _SLOW_FOLLOW_UPS if self._slow_tags else 1
            # In a crowd of tags that store energy, some are likely to be barely within reach.
            self._unit_s = max(self._unit_s, _PROBE_S * self._slow_tags)
        elif self._follow_ups:
            self._follow_ups -= 1
        elif self._since_s:
            self._count += 1
        self._since_s = self._spent_j = 0.0
