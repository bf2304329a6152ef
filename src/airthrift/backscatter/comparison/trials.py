"""One controller in one room, as a flat row. Equal parameters give equal rows."""

from bisect import bisect_left
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

from airthrift.backscatter import controllers
from airthrift.backscatter.closed_loop import hold
from airthrift.backscatter.comparison.oracle import Stage, oracle
from airthrift.backscatter.control.baselines import FixedPower
from airthrift.backscatter.control.energy import RF_ONLY, ReaderProfile, load_profile
from airthrift.backscatter.ledger import Summary
from airthrift.backscatter.link import MAX_LATENCY_S, Controller, Goal
from airthrift.backscatter.model import Model, read_model
from airthrift.backscatter.physics.scenario import load_scenario
from airthrift.backscatter.readers.simulated import POWERS_DBM
from airthrift.checks import require_within

Row = dict[str, Any]

_LOWERED = ("mobirate-lowered", "blink-lowered")
NAMES = (*controllers.NAMES, *_LOWERED, "oracle")
DURATION_S = 120.0
_LEAST_BASELINE = 0.1


@dataclass(frozen=True)
class Contest:
    """What all controllers in one comparison share. The goal is a share of ``baseline``'s."""

    stage: Stage
    goal: Goal
    profile: ReaderProfile
    baseline: Summary

    @classmethod
    def of(
        cls,
        stage: Stage,
        objective: float,
        profile: ReaderProfile = RF_ONLY,
        latency_s: float = MAX_LATENCY_S,
    ) -> "Contest":
        require_within("the objective, a share such as 0.3,", objective, 0.01, 10)
        baseline = _baseline(stage, profile)
        target = objective * max(baseline.reads_per_s, _LEAST_BASELINE)
        return cls(stage, Goal(target, latency_s), profile, baseline)

    def controller(self, name: str, model: Model | None = None) -> Controller:
        """A new controller. The lowered ones and the oracle are tuned on this very room."""
        name, able = controllers.require_known(name, NAMES), self.stage.reader().capabilities
        if name == "oracle":
            return oracle(self.stage, self.goal, self.profile)[0].controller()
        if name not in _LOWERED:
            return controllers.make_controller(name, able, self.profile, model, self.stage.seed)

        def at(power_dbm: float) -> Controller:
            return FixedPower(power_dbm, controllers.rate_adapter(name.split("-")[0], able))

        step = bisect_left(POWERS_DBM, True, key=lambda dbm: self.run(at(dbm)).goodput_ratio >= 1)
        return at(POWERS_DBM[min(step, len(POWERS_DBM) - 1)])

    def run(self, controller: Controller) -> Summary:
        stage = self.stage
        return hold(stage.reader(), controller, self.goal, stage.duration_s, self.profile)

    def measure(self, controller: Controller) -> Row:
        """A run's summary, its score, and its gain in efficiency over MobiRate at full power."""
        summary = self.run(controller)
        _, best = oracle(self.stage, self.goal, self.profile)
        of_oracle = _efficiency_ratio(summary, best)
        row = asdict(summary) | {
            "target_reads_per_s": self.goal.reads_per_s,
            "efficiency_of_oracle": of_oracle,
            "score": min(of_oracle, 1.0) * min(summary.goodput_ratio, 1.0),
            "gain": _efficiency_ratio(summary, self.baseline),
            "mean_power_w": (summary.supply_energy_j or 0.0) / summary.duration_s,
            "tags_missed": max(self.baseline.tags_seen - summary.tags_seen, 0) + summary.tags_lost,
        }
        if self.profile == RF_ONLY:
            row |= {"supply_energy_j": None, "bits_per_supply_joule": None}
        return row


def trial(
    scenario: str,
    controller: str,
    objective: float,
    seed: int,
    duration_s: float = DURATION_S,
    reader_profile: str = "rf",
    max_latency_s: float = MAX_LATENCY_S,
    model: str | None = None,
) -> Row:
    """One run from plain parameters, which its row repeats."""
    stage = Stage(load_scenario(scenario), seed, duration_s)
    contest = Contest.of(stage, objective, load_profile(reader_profile), max_latency_s)
    row = contest.measure(contest.controller(controller, read_model(model) if model else None))
    names = {"scenario": scenario, "controller": controller, "reader_profile": reader_profile}
    return names | {"objective": objective, "seed": seed} | row


@lru_cache(maxsize=256)
def _baseline(stage: Stage, profile: ReaderProfile) -> Summary:
    reader = stage.reader()
    controller = controllers.make_controller("mobirate", reader.capabilities, profile)
    return hold(reader, controller, Goal(1.0), stage.duration_s, profile)


def _efficiency_ratio(summary: Summary, other: Summary) -> float:
    if not other.bits_per_supply_joule:
        return 0.0
    return (summary.bits_per_supply_joule or 0.0) / other.bits_per_supply_joule
