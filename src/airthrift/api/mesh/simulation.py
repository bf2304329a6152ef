"""``mesh simulate``."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from airthrift.api.mesh.scenarios import (
    Settings,
    common_setting,
    notices_of,
    read_scenario,
    setting_of,
)
from airthrift.api.mesh.setup import Setup
from airthrift.api.outputs import protect, write_with_report
from airthrift.errors import InputError
from airthrift.files.documents import dump_rows
from airthrift.mesh import comparison
from airthrift.mesh.formats import read_network
from airthrift.mesh.network import Network
from airthrift.mesh.problem import Scheduler
from airthrift.mesh.schedulers.registry import scheduler_named
from airthrift.mesh.simulation import Outcome
from airthrift.progress import Progress, silent

RESULT_FILE = "simulation.json"
DEFAULT_SCHEDULER = "hetgnn"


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
        write_with_report(folder, RESULT_FILE, dump_rows(self.to_json()), report)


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
    protect(file, output, RESULT_FILE)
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


def _run(
    file: str | Path,
    scheduler: str | Scheduler,
    setup: Setup | None,
    settings: Settings,
    seed: int,
    progress: Progress,
) -> Simulated:
    name = scheduler if isinstance(scheduler, str) else type(scheduler).__name__
    scenario = read_scenario(file, setup, settings, seed, progress)
    chosen = scheduler_named(scheduler) if isinstance(scheduler, str) else scheduler
    outcome = scenario.run(chosen, seed, progress)
    notices = notices_of(scenario, comparison.Comparison({name: [outcome]}))
    return Simulated(scenario.problem.network, name, setting_of(scenario, seed), outcome, notices)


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
    setting = common_setting(network, conditions, plan.channels, seed) | {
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
