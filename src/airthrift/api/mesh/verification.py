"""``mesh verify``."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from airthrift.mesh import slotframe
from airthrift.mesh.formats import read_network
from airthrift.mesh.interference import Rule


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
