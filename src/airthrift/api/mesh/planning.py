"""``mesh plan`` and ``mesh verify``."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from airthrift.files.atomic import write_file
from airthrift.files.documents import dump_rows
from airthrift.mesh import planning, slotframe
from airthrift.mesh.formats import read_network
from airthrift.mesh.interference import Rule
from airthrift.mesh.network import Network
from airthrift.mesh.problem import Scheduler
from airthrift.mesh.slotframe import Plan, PlanOptions, plan_json
from airthrift.progress import Progress, silent

REPORT_FILE = "report.html"


@dataclass(frozen=True)
class Planned:
    """A verified plan, and the network that it is for."""

    network: Network
    plan: Plan

    @cached_property
    def _document(self) -> dict[str, Any]:
        return plan_json.to_document(self.plan)

    def to_json(self) -> dict[str, Any]:
        """The content of the plan file."""
        return self._document

    def write(self, folder: str | Path) -> None:
        """Write ``plan.json`` and ``report.html``."""
        from airthrift.report.mesh_plan import plan_report

        report = plan_report(self.network, self.plan)
        write_file(Path(folder) / plan_json.FILE_NAME, dump_rows(self.to_json()))
        write_file(Path(folder) / REPORT_FILE, report)


def plan(
    file: str | Path,
    options: PlanOptions | None = None,
    *,
    sinks: Iterable[str] = (),
    range_m: float | None = None,
    interference_range_m: float | None = None,
    scheduler: str | Scheduler | None = None,
    output: str | Path | None = None,
    progress: Progress = silent,
) -> Planned:
    """Plan the network in ``file`` and, given ``output``, write the plan and its report there."""
    progress("reading", 0.0)
    network = read_network(
        file, sinks=sinks, range_m=range_m, interference_range_m=interference_range_m
    )
    if isinstance(scheduler, str):
        from airthrift.mesh.schedulers.registry import scheduler_named

        scheduler = scheduler_named(scheduler)
    result = Planned(
        network, planning.plan(network, options, scheduler=scheduler, progress=progress)
    )
    if output is not None:
        progress("writing", 0.0)
        result.write(output)
    return result


@dataclass(frozen=True)
class Verdict:
    """What is wrong with a plan; nothing, if it is safe to deploy."""

    faults: tuple[str, ...]
    cells: int

    @property
    def valid(self) -> bool:
        """Whether the plan passed every check."""
        return not self.faults

    def to_json(self) -> dict[str, Any]:
        """The verdict as plain data."""
        return {"valid": self.valid, "faults": list(self.faults), "cells": self.cells}


def verify(
    file: str | Path,
    plan_file: str | Path,
    *,
    range_m: float | None = None,
    interference_range_m: float | None = None,
    interference: Rule | None = None,
) -> Verdict:
    """Check a plan against a network. The ranges and the rule default to those in the plan."""
    stored = slotframe.read_plan(plan_file)
    stored = replace(
        stored,
        range_m=stored.range_m if range_m is None else range_m,
        interference_range_m=interference_range_m or stored.interference_range_m,
        interference=interference or stored.interference,
    )
    network = read_network(file, range_m=stored.range_m)
    # A sink that the network lacks is a fault of the plan, which the verifier reports.
    network = network.with_sinks(sink for sink in stored.sinks if sink in network.index)
    return Verdict(tuple(slotframe.verify(network, stored)), len(stored.cells))
