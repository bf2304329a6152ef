"""The least energy on which any constant power, rate and pause meets a goal, found by trying."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from airthrift.backscatter.closed_loop import hold
from airthrift.backscatter.control.energy import ReaderProfile
from airthrift.backscatter.control.planning import CYCLE_S
from airthrift.backscatter.control.rate_search import beats
from airthrift.backscatter.ledger import Summary
from airthrift.backscatter.link import Controller, Goal, Observation, Setting
from airthrift.backscatter.physics.scenario import Scenario
from airthrift.backscatter.readers.simulated import POWERS_DBM, RATES, SimulatedReader

_FINALISTS = 5
_ADJUSTMENTS = 5
_SHARES = (0.0, 0.2, 0.4, 0.6, 0.8)


@dataclass(frozen=True)
class Stage:
    """One simulated room for one length of time. Every controller meets the same channel."""

    scenario: Scenario
    seed: int
    duration_s: float

    def reader(self) -> SimulatedReader:
        return SimulatedReader(self.scenario, self.seed)


@dataclass(frozen=True)
class Choice:
    """One setting, or a ``share`` of the intervals at a second one, to fall between two steps."""

    setting: Setting
    other: Setting | None = None
    share: float = 0.0

    def controller(self) -> Controller:
        return _Alternating(self)


class _Alternating(Controller):
    def __init__(self, choice: Choice) -> None:
        self._choice, self._phase = choice, 0.0

    def decide(self, goal: Goal) -> Setting:
        turns, self._phase = divmod(self._phase + self._choice.share, 1.0)
        return self._choice.other if turns and self._choice.other else self._choice.setting

    def observe(self, observation: Observation) -> None:
        """It knows all that it needs to."""


@lru_cache(maxsize=256)
def oracle(stage: Stage, goal: Goal, profile: ReaderProfile) -> tuple[Choice, Summary]:
    """The best setting, with hindsight and with no probing to pay for, and its run.

    Every power and rate is first run unbroken. Those that promise the least energy are then run
    with pauses, short and long, and the lowest also in turn with the step below it.
    If nothing meets the goal, the most goodput wins.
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
    runs = list(_unbroken_runs(stage, goal, profile, min(enough, key=extra_w).setting))
    for seen in finalists[:_FINALISTS]:
        runs += _paused_runs(
            stage, goal, profile, seen.setting, required / max(seen.total_reads, 1)
        )
    runs.append(_run(stage, goal, profile, Choice(replace(most.setting, carrier_s=CYCLE_S))))

    def rank(run: tuple[Choice, Summary]) -> tuple[float, bool, float]:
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


def _unbroken_runs(
    stage: Stage, goal: Goal, profile: ReaderProfile, lowest: Setting
) -> Iterator[tuple[Choice, Summary]]:
    """The lowest power that is enough, with more and more intervals at the step below."""
    setting = replace(lowest, carrier_s=CYCLE_S)
    below_dbm = POWERS_DBM[max(POWERS_DBM.index(setting.power_dbm) - 1, 0)]
    for share in _SHARES:
        yield _run(
            stage, goal, profile, Choice(setting, replace(setting, power_dbm=below_dbm), share)
        )


def _paused_runs(
    stage: Stage, goal: Goal, profile: ReaderProfile, unbroken: Setting, first_duty: float
) -> Iterator[tuple[Choice, Summary]]:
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
            run = _run(stage, goal, profile, Choice(setting))
            yield run
            if 1.0 <= run[1].goodput_ratio < 1.02:
                break
            duty *= 1.005 / max(run[1].goodput_ratio, 0.5)


def _run(
    stage: Stage, goal: Goal, profile: ReaderProfile, choice: Choice
) -> tuple[Choice, Summary]:
    return choice, hold(stage.reader(), choice.controller(), goal, stage.duration_s, profile)
