"""The least energy on which any constant power, rate and pause meets a goal, found by trying."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from airthrift.backscatter.closed_loop import Summary, hold
from airthrift.backscatter.control.baselines import Constant
from airthrift.backscatter.control.energy import ReaderProfile
from airthrift.backscatter.control.planning import CYCLE_S
from airthrift.backscatter.control.rate_search import beats
from airthrift.backscatter.link import Goal, Observation, Setting
from airthrift.backscatter.physics.scenario import Scenario
from airthrift.backscatter.readers.simulated import POWERS_DBM, RATES, SimulatedReader

_FINALISTS = 5
_ADJUSTMENTS = 5


@dataclass(frozen=True)
class Stage:
    """One simulated room for one length of time. Every controller meets the same channel."""

    scenario: Scenario
    seed: int
    duration_s: float

    def reader(self) -> SimulatedReader:
        return SimulatedReader(self.scenario, self.seed)


@lru_cache(maxsize=256)
def oracle(stage: Stage, goal: Goal, profile: ReaderProfile) -> tuple[Setting, Summary]:
    """The best setting, with hindsight and with no probing to pay for, and its run.

    Every power and rate is first run unbroken. Those that promise the least energy are then run
    with pauses, short and long. If nothing meets the goal, the most goodput wins.
    """
    unbroken = survey(stage)
    most = max(unbroken, key=lambda seen: seen.total_reads)
    visible = len(most.reads) if goal.every_tag else 0
    required = goal.reads_per_s * stage.duration_s
    enough = [seen for seen in unbroken if seen.total_reads >= required]
    enough = [seen for seen in enough if len(seen.reads) >= visible] or [most]

    def extra_w(seen: Observation) -> float:
        return float(profile.transmitting_w(seen.setting.power_dbm)) - profile.resting_w

    finalists = sorted(enough, key=lambda seen: extra_w(seen) / max(seen.total_reads, 1))
    runs = [_run(stage, goal, profile, min(enough, key=extra_w).setting)]
    for seen in finalists[:_FINALISTS]:
        runs += _paused_runs(
            stage, goal, profile, seen.setting, required / max(seen.total_reads, 1)
        )
    runs.append(_run(stage, goal, profile, most.setting))

    def rank(run: tuple[Setting, Summary]) -> tuple[float, bool, float]:
        summary = run[1]
        loses = goal.every_tag and (summary.tags_seen < visible or summary.tags_lost > 0)
        return -min(summary.goodput_ratio, 1.0), loses, summary.supply_energy_j or 0.0

    return min(runs, key=rank)


@lru_cache(maxsize=64)
def survey(stage: Stage) -> list[Observation]:
    """An unbroken run at each power and rate, but for those that provably cannot be best."""
    runs: list[Observation] = []
    for power_dbm in reversed(POWERS_DBM):
        level: list[Observation] = []
        for rate in RATES:
            if not any(beats(seen, rate) for seen in level):
                level.append(stage.reader().read(Setting(power_dbm, rate, stage.duration_s)))
        runs += level
        if not any(seen.total_reads for seen in level):
            break
    return runs


def _paused_runs(
    stage: Stage, goal: Goal, profile: ReaderProfile, unbroken: Setting, first_duty: float
) -> Iterator[tuple[Setting, Summary]]:
    """Adjust the duty cycle until the goal is just met, with short cycles and the longest."""
    latency_s = goal.max_latency_s
    for longest in (False, True):
        duty = first_duty
        for _ in range(_ADJUSTMENTS):
            if duty >= 1.0:
                break
            cycle_s = latency_s / (1.0 - duty) if longest else min(CYCLE_S, latency_s)
            carrier_s = max(duty * cycle_s, stage.reader().capabilities.min_carrier_s)
            pause_s = min(carrier_s * (1.0 / duty - 1.0), latency_s)
            sleep = profile.sleep_pays(pause_s)
            setting = Setting(unbroken.power_dbm, unbroken.rate, carrier_s, pause_s, sleep)
            run = _run(stage, goal, profile, setting)
            yield run
            if 1.0 <= run[1].goodput_ratio < 1.02:
                break
            duty *= 1.005 / max(run[1].goodput_ratio, 0.5)


def _run(
    stage: Stage, goal: Goal, profile: ReaderProfile, setting: Setting
) -> tuple[Setting, Summary]:
    if not setting.pause_s:
        setting = Setting(setting.power_dbm, setting.rate, CYCLE_S)
    return setting, hold(stage.reader(), Constant(setting), goal, stage.duration_s, profile)
