"""Short ways to set up and run a scenario."""

from dataclasses import dataclass

import numpy as np

from airthrift import mesh
from airthrift.mesh.simulation.outcome import Outcome
from airthrift.mesh.simulation.policies import drive
from airthrift.mesh.simulation.traffic import Arrivals
from airthrift.mesh.simulation.world import with_arrivals


def problem_of(network, **options):
    return mesh.Problem(network, mesh.shortest_routes(network), **options)


def generated(seed=0, **deployment):
    return problem_of(mesh.generate(mesh.Deployment(**deployment), seed))


def run(problem, scheduler="greedy", seed=0, **conditions):
    chosen = mesh.scheduler_named(scheduler) if isinstance(scheduler, str) else scheduler
    return mesh.Scenario.of(problem, mesh.Conditions(**conditions)).run(chosen, seed)


def run_packets(problem, senders, scheduler=None, **conditions):
    """Run with one packet at each of ``senders`` in slot 0, and no others."""
    scenario = mesh.Scenario.of(problem, mesh.Conditions(**conditions))
    names = problem.network.names(problem.routes.hops.tx)
    arrivals = Arrivals(np.zeros(len(senders), int), np.array([*map(names.index, senders)]))
    world = with_arrivals(scenario.world(0), arrivals, scenario.conditions.slots)
    drive((scheduler or mesh.scheduler_named("greedy")).start(problem, 0), world)
    return Outcome.of(world)


@dataclass
class Scripted:
    """A scheduler that is just a function of the state, so it runs in the Python loop."""

    choose: object

    def start(self, problem, seed):
        return self.choose


EVERYONE = Scripted(lambda state: np.flatnonzero(state.weight))
