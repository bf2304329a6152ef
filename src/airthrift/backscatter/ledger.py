"""The account of what a run delivered and cost."""

import math
from dataclasses import dataclass

from airthrift.backscatter.control.energy import ReaderProfile
from airthrift.backscatter.link import Capabilities, Goal, Observation
from airthrift.radio.units import dbm_to_w

_GONE_AFTER_S = 1.0
_TOLERANCE = 0.97


@dataclass(frozen=True)
class Summary:
    """A run so far. Supply figures are None without a profile of the reader.

    ``best_reads_per_s`` is the goodput of an unbroken carrier at the permitted maximum, given
    when that falls short of the target. ``tags_lost`` counts tags that have fallen silent
    without being shown absent at that maximum.
    """

    duration_s: float
    reads: int
    reads_per_s: float
    goodput_ratio: float
    target_met: bool
    best_reads_per_s: float | None
    max_power_dbm: float | None
    duty_cycle: float
    rf_energy_j: float
    supply_energy_j: float | None
    bits_per_rf_joule: float
    bits_per_supply_joule: float | None
    mean_delay_s: float | None
    tags_seen: int
    tags_lost: int
    disconnected_s: float


class Ledger:
    """Adds up intervals, in memory that does not grow with their number."""

    def __init__(self, able: Capabilities, profile: ReaderProfile | None = None) -> None:
        self._able, self._profile = able, profile
        self.time_s = self._disconnected_s = 0.0
        self._reads = self._timed_reads = self._flat_out_reads = 0
        self._required = self._delay_s = self._flat_out_s = self._pause_j = 0.0
        self._carrier_s_by_power: dict[float, float] = {}
        # For each tag, when it was last heard: in link time, and in time spent at full power.
        self._last_heard_s: dict[str, tuple[float, float]] = {}
        self._goal: Goal | None = None
        self._peak_target = 0.0

    def add(self, goal: Goal, seen: Observation) -> None:
        reads, power_dbm = seen.total_reads, seen.setting.power_dbm
        self._goal, self._peak_target = goal, max(self._peak_target, goal.reads_per_s)
        self.time_s += seen.elapsed_s
        self._reads += reads
        self._required += goal.reads_per_s * seen.elapsed_s
        if seen.carrier_s > 0.0:
            by_power = self._carrier_s_by_power
            by_power[power_dbm] = by_power.get(power_dbm, 0.0) + seen.carrier_s
        if self._profile is not None:
            self._pause_j += self._profile.pause_j(seen)
        if not seen.connected:
            self._disconnected_s += seen.elapsed_s
        elif power_dbm >= self._able.max_power_dbm:
            self._flat_out_reads += reads
            self._flat_out_s += seen.carrier_s if seen.setting.pause_s else seen.elapsed_s
        if math.isfinite(seen.delay_s):
            self._delay_s += seen.delay_s * reads
            self._timed_reads += reads
        self._last_heard_s.update(dict.fromkeys(seen.reads, (self.time_s, self._flat_out_s)))

    def summary(self) -> Summary:
        by_power, time_s = self._carrier_s_by_power, self.time_s or math.inf
        bits = self._reads * self._able.bits_per_read
        rf_j = sum(dbm_to_w(power_dbm) * on_s for power_dbm, on_s in by_power.items())
        supply_j = None
        if self._profile is not None:
            draws_w = self._profile.transmitting_w(list(by_power))
            supply_j = self._pause_j + float(draws_w @ list(by_power.values()))
        ratio = self._reads / (self._required or math.inf)
        best = self._flat_out_reads / self._flat_out_s if self._flat_out_s else math.inf
        return Summary(
            duration_s=self.time_s,
            reads=self._reads,
            reads_per_s=self._reads / time_s,
            goodput_ratio=ratio,
            target_met=ratio >= _TOLERANCE,
            best_reads_per_s=best if ratio < _TOLERANCE and best < self._peak_target else None,
            max_power_dbm=max(by_power, default=None),
            duty_cycle=sum(by_power.values()) / time_s,
            rf_energy_j=rf_j,
            supply_energy_j=supply_j,
            bits_per_rf_joule=bits / (rf_j or math.inf),
            bits_per_supply_joule=None if supply_j is None else bits / (supply_j or math.inf),
            mean_delay_s=self._delay_s / self._timed_reads if self._timed_reads else None,
            tags_seen=len(self._last_heard_s),
            tags_lost=self._tags_lost(),
            disconnected_s=self._disconnected_s,
        )

    def _tags_lost(self) -> int:
        if self._goal is None:
            return 0
        # A run too short for the usual window is judged on its second half.
        short_s = max(self.time_s / 2.0, self._goal.max_latency_s + 1.0)
        window_s = min(self._goal.lost_after_s, short_s)
        return sum(
            self.time_s - heard_s > window_s and self._flat_out_s - flat_out_s < _GONE_AFTER_S
            for heard_s, flat_out_s in self._last_heard_s.values()
        )
