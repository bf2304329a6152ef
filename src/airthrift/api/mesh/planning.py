"""``mesh plan``."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from airthrift.api.outputs import protect, write_with_report
from airthrift.checks import require_choice
from airthrift.errors import InputError
from airthrift.files.documents import dump_rows
from airthrift.mesh import planning, replanning, slotframe
from airthrift.mesh.failures import FailurePoint, single_points_of_failure
from airthrift.mesh.formats import read_network
from airthrift.mesh.network import Network, usable_arcs
from airthrift.mesh.problem import Scheduler
from airthrift.mesh.slotframe import Plan, PlanOptions, plan_json
from airthrift.progress import Progress, silent

Options = PlanOptions | Mapping[str, Any] | None
"""All the options, or by name those that differ from the defaults."""


@dataclass(frozen=True)
class Planned:
    """A verified plan, the network that it is for, and how it differs from a previous plan."""

    network: Network
    plan: Plan
    changes: replanning.Changes | None = None

    @cached_property
    def failure_points(self) -> tuple[FailurePoint, ...]:
        """The nodes without which others reach no sink, the worst first."""
        return single_points_of_failure(self.network, usable_arcs(self.network, self.plan.hopping))

    @cached_property
    def _document(self) -> dict[str, Any]:
        document = plan_json.to_document(self.plan)
        document["single_points_of_failure"] = [asdict(each) for each in self.failure_points]
        return document | ({"changes": self.changes.to_json()} if self.changes else {})

    def to_json(self) -> dict[str, Any]:
        """The content of the plan file."""
        return self._document

    def write(self, folder: str | Path, report: str | None = None) -> None:
        """Write ``plan.json``, and the usual report or the one given as ``report.html``."""
        from airthrift.report.mesh_plan import plan_report

        report = report or plan_report(
            self.network, self.plan, failure_points=self.failure_points, changes=self.changes
        )
        write_with_report(folder, plan_json.FILE_NAME, dump_rows(self.to_json()), report)


def chosen_options(options: Options, defaults: PlanOptions | None = None) -> PlanOptions:
    """``options``, completed from ``defaults``."""
    if isinstance(options, PlanOptions):
        return options
    chosen = dict(options or {})
    for name in chosen:
        require_choice("an option", name, [field.name for field in fields(PlanOptions)])
    if chosen.keys() & {"channels", "hopping"}:  # each of the two implies the other
        chosen = {"channels": None, "hopping": None} | chosen
    return replace(defaults or PlanOptions(), **chosen)


def plan(
    file: str | Path,
    options: Options = None,
    *,
    sinks: Iterable[str] = (),
    range_m: float | None = None,
    interference_range_m: float | None = None,
    previous: str | Path | None = None,
    stretch: float = replanning.STRETCH,
    scheduler: str | Scheduler | None = None,
    output: str | Path | None = None,
    progress: Progress = silent,
) -> Planned:
    """Plan the network in ``file`` and, given ``output``, write the plan and its report there.

    With a ``previous`` plan file, few cells change, and its sinks and options are the defaults.
    """
    protect(file, output, plan_json.FILE_NAME)
    progress("reading", 0.0)
    if previous is None:
        network = read_network(
            file, sinks=sinks, range_m=range_m, interference_range_m=interference_range_m
        )
        new = planning.plan(
            network, chosen_options(options), scheduler=_scheduler(scheduler), progress=progress
        )
        result = Planned(network, new)
    elif scheduler is None:
        old = slotframe.read_plan(previous)
        network = _read_like(old, file, sinks, range_m, interference_range_m)
        chosen = chosen_options(options, replanning.options_of(old))
        new = replanning.replan(network, old, chosen, stretch=stretch, progress=progress)
        result = Planned(network, new, replanning.changes_between(old, new))
    else:
        raise InputError("--from keeps cells where they are, so it takes no --scheduler")
    if output is not None:
        progress("writing", 0.0)
        result.write(output)
    return result


def _scheduler(scheduler: str | Scheduler | None) -> Scheduler | None:
    if not isinstance(scheduler, str):
        return scheduler
    from airthrift.mesh.schedulers.registry import scheduler_named

    return scheduler_named(scheduler)


def _read_like(
    previous: Plan,
    file: str | Path,
    sinks: Iterable[str],
    range_m: float | None,
    interference_range_m: float | None,
) -> Network:
    """Read a network as the previous plan's was read, except where the caller says otherwise."""
    network = read_network(
        file,
        sinks=sinks,
        range_m=previous.range_m if range_m is None else range_m,
        interference_range_m=interference_range_m,
    )
    if interference_range_m is None and previous.interference_range_m and network.has_positions:
        widest_m = max(previous.interference_range_m, network.interference_range_m or 0)
        network = replace(network, interference_range_m=widest_m)
    if network.sinks_overridden or (network.is_sink.any() and not previous.sinks_overridden):
        return network
    surviving = (sink for sink in previous.sinks if sink in network.index)
    return replace(network.with_sinks(surviving), sinks_overridden=True)
