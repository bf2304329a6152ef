"""One mesh run from a study's parameters, on a file or else on a network drawn from the seed."""

from dataclasses import dataclass

from airthrift.mesh import planning
from airthrift.mesh.deployment import Deployment, generate
from airthrift.mesh.formats import read_network
from airthrift.mesh.interference import Rule
from airthrift.mesh.network import Network
from airthrift.mesh.problem import Problem
from airthrift.mesh.routing import Metric, shortest_routes
from airthrift.mesh.schedulers.registry import scheduler_named
from airthrift.mesh.simulation import Conditions, Scenario
from airthrift.mesh.slotframe import PlanOptions
from airthrift.mesh.slotframe.figures import node_figures


@dataclass(frozen=True)
class Source(Deployment):
    """A ``file`` and the id of its ``sink`` (or a list of them), in place of a deployment."""

    file: str | None = None
    sink: str | int | list[str | int] | None = None

    def network(self, seed: int) -> Network:
        """Read the file, or draw the deployment."""
        if self.file is None:
            return generate(self, seed)
        sinks = self.sink if isinstance(self.sink, list) else [self.sink]
        ids = [str(sink) for sink in sinks if sink is not None]
        return read_network(self.file, sinks=ids, range_m=self.range_m)


def plan(source: Source, options: PlanOptions, scheduler: str | None = None) -> dict[str, float]:
    """The figures of one plan."""
    chosen = scheduler_named(scheduler) if scheduler else None
    result = planning.plan(source.network(options.seed), options, scheduler=chosen)
    figures = node_figures(result)
    return {
        "data_slots": result.data_slots,
        "lower_bound": result.lower_bound,
        "mean_latency_s": figures.mean_latency_s,
        "max_duty_cycle": figures.max_duty_cycle,
        "length": result.length,
        "cells": len(result.cells),
        "packets_per_s": result.packets_per_s,
        "at_risk": len(result.at_risk),
        "unreachable": len(result.unreachable),
    }


def simulate(
    source: Source,
    conditions: Conditions,
    seed: int,
    scheduler: str = "greedy",
    channels: int = 1,
    interference: Rule = "acknowledged",
    metric: Metric = "etx",
) -> dict[str, float]:
    """The measures of one simulation."""
    network = source.network(seed)
    problem = Problem(network, shortest_routes(network, metric), interference, channels)
    return Scenario.of(problem, conditions, seed).run(scheduler_named(scheduler), seed).measures()
