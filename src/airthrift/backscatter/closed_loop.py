"""Any controller driving any reader, and the account of what that delivered and cost."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from airthrift.backscatter.control.energy import ReaderProfile
from airthrift.backscatter.link import Capabilities, Controller, Goal, Observation, Reader, Setting
from airthrift.radio.units import dbm_to_w

_GONE_AFTER_S = 1.0
_TOLERANCE = 0.97


def drive(
    reader: Reader, controller: Controller, goal_at: Callable[[float], Goal], duration_s: float
) -> Iterator[tuple[Goal, Observation]]:
    """Run for ``duration_s`` of link time, yielding each interval with the goal that it served."""
    able = reader.capabilities
    now_s = 0.0
    while now_s == 0.0 or duration_s - now_s >= able.min_carrier_s:
        goal = goal_at(now_s)
        setting = _permitted(controller.decide(goal), able, goal, duration_s - now_s)
        seen = reader.read(setting)
        controller.observe(seen)
        if not seen.plausible:
            seen = Observation(setting, setting.carrier_s, setting.pause_s, connected=False)
        now_s += seen.elapsed_s
        yield goal, seen


def _permitted(setting: Setting, able: Capabilities, goal: Goal, remaining_s: float) -> Setting:
    """Hold any controller to the reader's steps, the latency limit and the end of the run."""
    power_dbm = able.powers_dbm[able.step_at_most(setting.power_dbm)]
    carrier_s = setting.carrier_s if 0.0 < setting.carrier_s < math.inf else able.min_carrier_s
    pause_s = min(setting.pause_s, goal.max_latency_s) if setting.pause_s > 0.0 else 0.0
    if carrier_s + pause_s > remaining_s:
        # Shortening both parts alike keeps the last cycle's goodput on target.
        carrier_s = max(carrier_s * remaining_s / (carrier_s + pause_s), able.min_carrier_s)
        pause_s = min(max(remaining_s - carrier_s, 0.0), pause_s)
    if (power_dbm, carrier_s, pause_s) == (setting.power_dbm, setting.carrier_s, setting.pause_s):
        return setting
    return replace(setting, power_dbm=power_dbm, carrier_s=carrier_s, pause_s=pause_s)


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


def hold(
    reader: Reader,
    controller: Controller,
    goal: Goal,
    duration_s: float,
    profile: ReaderProfile | None = None,
) -> Summary:
    """Run one fixed goal from start to end."""
    ledger = Ledger(reader.capabilities, profile)
    for _, seen in drive(reader, controller, lambda _: goal, duration_s):
        ledger.add(goal, seen)
    return ledger.summary()
