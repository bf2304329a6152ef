"""``mesh simulate`` and ``mesh compare``."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np

from airthrift.api.mesh.setup import Setup
from airthrift.errors import InputError
from airthrift.files.atomic import write_file
from airthrift.files.documents import dump_rows
from airthrift.mesh import comparison
from airthrift.mesh.formats import read_network
from airthrift.mesh.network import Network
from airthrift.mesh.problem import Scheduler
from airthrift.mesh.schedulers.registry import scheduler_named
from airthrift.mesh.simulation import Conditions, Outcome, Scenario, Traffic
from airthrift.progress import Progress, silent

DEFAULT_SCHEDULER = "hetgnn"
COMPARED = ("maxweight", "backpressure", "greedy", "csma", "near-sink", "hetgnn")


class Settings(TypedDict, total=False):
    """The fields of :class:`airthrift.mesh.Conditions`, each of which may be left out."""

    load: float
    slots: int
    traffic: Traffic
    buffer: int | None
    retries: int | None
    wait_limit: int | None
    fading: float | None


@dataclass(frozen=True, eq=False)
class Simulated:
    """One run of a scheduler or a plan."""

    network: Network
    scheduler: str
    setting: dict[str, Any]
    outcome: Outcome
    notices: tuple[str, ...]

    def node_rows(self) -> list[dict[str, Any]]:
        """What became of each sending node's own packets."""
        senders = np.flatnonzero(self.outcome.nodes.offered)
        columns = {name: values[senders] for name, values in asdict(self.outcome.nodes).items()}
        columns["delivery"] = columns["delivered"] / columns["offered"]
        rows = zip(*(values.tolist() for values in columns.values()), strict=True)
        return [
            {"id": name, **dict(zip(columns, row, strict=True))}
            for name, row in zip(self.network.names(senders), rows, strict=True)
        ]

    def to_json(self) -> dict[str, Any]:
        """The setting, the measures and a row for each node."""
        measures = self.outcome.measures()
        return {"scheduler": self.scheduler, **self.setting, **measures, "nodes": self.node_rows()}

    def write(self, folder: str | Path) -> None:
        """Write ``simulation.json`` and ``report.html``."""
        from airthrift.report.mesh_simulation import simulation_report

        single = comparison.Comparison({self.scheduler: [self.outcome]})
        report = simulation_report(self.network, self.setting, single, self.notices)
        write_file(Path(folder) / "simulation.json", dump_rows(self.to_json()))
        write_file(Path(folder) / "report.html", report)


def simulate(
    file: str | Path,
    scheduler: str | Scheduler | None = None,
    setup: Setup | None = None,
    *,
    plan: str | Path | None = None,
    drop_late: bool = False,
    seed: int = 0,
    output: str | Path | None = None,
    progress: Progress = silent,
    **settings: Unpack[Settings],
) -> Simulated:
    """Run a scheduler (``hetgnn`` by default) or a saved ``plan`` on the network in ``file``."""
    setup = setup or Setup()
    if plan is not None:
        _refuse_what_a_plan_fixes(scheduler, setup, settings)
        result = _replay(file, plan, setup, drop_late, settings, seed, progress)
    elif drop_late:
        raise InputError("--drop-late is for a plan; give one with --plan")
    else:
        result = _run(file, scheduler or DEFAULT_SCHEDULER, setup, settings, seed, progress)
    if output is not None:
        result.write(output)
    return result


@dataclass(frozen=True, eq=False)
class Compared:
    """Several runs of several schedulers."""

    network: Network
    setting: dict[str, Any]
    comparison: comparison.Comparison
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        """For each scheduler, the mean of each measure and, under ``ci95``, its half-width."""
        schedulers = {
            name: {
                **{key: mean for key, (mean, _) in summary.items()},
                "ci95": {key: None if math.isnan(ci) else ci for key, (_, ci) in summary.items()},
            }
            for name, summary in self.comparison.summary.items()
        }
        return {**self.setting, "baseline": self.comparison.baseline, "schedulers": schedulers}

    def write(self, folder: str | Path) -> None:
        """Write ``comparison.json`` and ``report.html``."""
        from airthrift.report.mesh_simulation import simulation_report

        report = simulation_report(self.network, self.setting, self.comparison, self.notices)
        write_file(Path(folder) / "comparison.json", dump_rows(self.to_json()))
        write_file(Path(folder) / "report.html", report)


def compare(
    file: str | Path,
    schedulers: Sequence[str] | Mapping[str, Scheduler] | None = None,
    setup: Setup | None = None,
    *,
    runs: int = 10,
    seed: int = 0,
    output: str | Path | None = None,
    progress: Progress = silent,
    **settings: Unpack[Settings],
) -> Compared:
    """Run each scheduler on the same random numbers. The first is the baseline."""
    if not isinstance(schedulers, Mapping):
        schedulers = {name: scheduler_named(name) for name in schedulers or COMPARED}
    scenario = _scenario(file, setup, settings, seed, progress)
    compared = comparison.compare(scenario, schedulers, runs, seed, progress)
    setting = _setting(scenario, seed) | {"runs": runs}
    result = Compared(scenario.problem.network, setting, compared, _notices(scenario, compared))
    if output is not None:
        result.write(output)
    return result


def _run(
    file: str | Path,
    scheduler: str | Scheduler,
    setup: Setup | None,
    settings: Settings,
    seed: int,
    progress: Progress,
) -> Simulated:
    name = scheduler if isinstance(scheduler, str) else type(scheduler).__name__
    scenario = _scenario(file, setup, settings, seed, progress)
    chosen = scheduler_named(scheduler) if isinstance(scheduler, str) else scheduler
    outcome = scenario.run(chosen, seed, progress)
    notices = _notices(scenario, comparison.Comparison({name: [outcome]}))
    return Simulated(scenario.problem.network, name, _setting(scenario, seed), outcome, notices)


def _replay(
    file: str | Path,
    plan_file: str | Path,
    setup: Setup,
    drop_late: bool,
    settings: Settings,
    seed: int,
    progress: Progress,
) -> Simulated:
    from airthrift.mesh.simulation.replay import plan_conditions, replay
    from airthrift.mesh.slotframe import read_plan

    plan = read_plan(plan_file)
    if setup.sinks and set(setup.sinks) != set(plan.sinks):
        raise InputError(f"{plan_file}: the plan is for other sinks; leave out --sink")
    network = read_network(
        file,
        sinks=plan.sinks,
        range_m=setup.range_m or plan.range_m,
        interference_range_m=setup.interference_range_m or plan.interference_range_m,
    )
    conditions = replace(plan_conditions(plan), **settings)
    outcome = replay(network, plan, conditions, drop_late=drop_late, seed=seed, progress=progress)
    setting = _common_setting(network, conditions, plan.channels, seed) | {
        "frames": conditions.slots / plan.length,
        "unreachable": list(plan.unreachable),
        "at_risk": list(plan.at_risk),
    }
    return Simulated(network, "plan", setting, outcome, network.notices)


def _refuse_what_a_plan_fixes(scheduler: object, setup: Setup, settings: Settings) -> None:
    given = ["scheduler"] if scheduler else []
    given += [name for name in settings if name not in ("slots", "buffer", "retries")]
    given += [
        name
        for name in ("channels", "interference", "routes", "metric")
        if getattr(setup, name) != getattr(Setup, name)
    ]
    if given:
        option = given[0].replace("_", "-")
        raise InputError(f"a plan has its own cells, routes and traffic; leave out --{option}")


def _scenario(
    file: str | Path, setup: Setup | None, settings: Settings, seed: int, progress: Progress
) -> Scenario:
    conditions = Conditions(**settings)
    progress("reading", 0.0)
    problem = (setup or Setup()).problem(file)
    progress("finding load 1", 0.0)
    return Scenario.of(problem, conditions, seed)


def _common_setting(
    network: Network, conditions: Conditions, channels: int, seed: int
) -> dict[str, Any]:
    return {
        "basis": "simulated" if network.trace is None else "replayed",
        "slots": conditions.slots,
        "channels": channels,
        "buffer": conditions.buffer_packets,
        "retries": conditions.retries,
        "seed": seed,
    }


def _setting(scenario: Scenario, seed: int) -> dict[str, Any]:
    problem, conditions = scenario.problem, scenario.conditions
    return _common_setting(problem.network, conditions, problem.channels, seed) | {
        "load": conditions.load,
        "traffic": conditions.traffic,
        "fading": conditions.fading,
        "load_1_packets_per_slot": float(scenario.rates.sum() / conditions.load),
        "load_1_proved": bool(scenario.capacity.is_proved),
        "unreachable": list(problem.network.names(problem.routes.unreachable)),
    }


def _notices(scenario: Scenario, compared: comparison.Comparison) -> tuple[str, ...]:
    notices = list(scenario.problem.network.notices)
    if cut_off := len(scenario.problem.routes.unreachable):
        notices.append(f"{cut_off} nodes have no route to a sink, and offer no packets")
    if not scenario.capacity.is_proved:
        notices.append("load 1 is what the most crowded regions sustain; it is not proved exact")
    for name, runs in compared.outcomes.items():
        if unproved := sum(run.unproved_choices for run in runs):
            notices.append(f"{name} took the best set it found, unproved, in {unproved} choices")
    return tuple(notices)
