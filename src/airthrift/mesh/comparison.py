"""Schedulers side by side, each meeting the same arrivals, fading and losses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from airthrift.checks import require_within
from airthrift.errors import InputError
from airthrift.mesh.problem import Scheduler
from airthrift.mesh.simulation import Outcome, Scenario
from airthrift.progress import Progress, silent
from airthrift.statistics import Estimate, estimate

MAX_RUNS = 1_000


class _Column(NamedTuple):
    title: str
    measure: str
    style: str
    shows_interval: bool = False


_CHANGE = _Column("change", "delay_change", ".1%", True)
_COLUMNS = (
    _Column("throughput", "throughput", ".4f", True),
    _Column("mean delay", "mean_delay_slots", ".2f", True),
    _CHANGE,
    _Column("p99", "p99_delay_slots", ".0f"),
    _Column("slowest node", "worst_node_delay_slots", ".1f"),
    _Column("backlog", "mean_backlog", ".1f"),
    _Column("dropped", "dropped", ".0f"),
    _Column("fairness", "fairness", ".4f"),
    _Column("interfering", "interference_violation", ".3f"),
    _Column("over capacity", "capacity_violation", ".2f"),
)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each scheduler's runs. The first scheduler is the baseline."""

    outcomes: Mapping[str, Sequence[Outcome]]

    @property
    def baseline(self) -> str:
        """The scheduler that ``delay_change`` is measured against."""
        return next(iter(self.outcomes))

    @cached_property
    def summary(self) -> dict[str, dict[str, Estimate]]:
        """Each scheduler's measures, and ``delay_change``, which is paired run by run."""
        return {name: self._summarise(runs) for name, runs in self.outcomes.items()}

    def table(self) -> list[list[str]]:
        """The main measures as text: a row of titles, then a row for each scheduler."""
        columns = [column for column in _COLUMNS if len(self.outcomes) > 1 or column != _CHANGE]
        rows = [
            [name, *(_cell(summary[column.measure], column) for column in columns)]
            for name, summary in self.summary.items()
        ]
        return [["scheduler", *(column.title for column in columns)], *rows]

    def _summarise(self, runs: Sequence[Outcome]) -> dict[str, Estimate]:
        rows = [run.measures() for run in runs]
        summary = {name: estimate(row[name] for row in rows) for name in rows[0]}
        baseline = np.array([run.mean_delay_slots for run in self.outcomes[self.baseline]])
        gaps = np.array([run.mean_delay_slots for run in runs]) - baseline
        return summary | {"delay_change": estimate(gaps / (baseline.mean() or 1.0))}


def compare(
    scenario: Scenario,
    schedulers: Mapping[str, Scheduler],
    runs: int = 10,
    seed: int = 0,
    progress: Progress = silent,
) -> Comparison:
    """Run every scheduler on the same ``runs`` seeds."""
    require_within("runs", runs, 1, MAX_RUNS)
    if not schedulers:
        raise InputError("there is no scheduler to compare")
    seeds = np.random.default_rng(seed).integers(2**32, size=runs).tolist()
    outcomes: dict[str, list[Outcome]] = {name: [] for name in schedulers}
    for place, (name, scheduler) in enumerate(schedulers.items()):
        for number, run_seed in enumerate(seeds):
            progress(f"simulating {name}", (place + number / runs) / len(schedulers))
            outcomes[name].append(scenario.run(scheduler, run_seed))
    return Comparison(outcomes)


def _cell(value: Estimate, column: _Column) -> str:
    return format(value if column.shows_interval and value.half_width else value.mean, column.style)
