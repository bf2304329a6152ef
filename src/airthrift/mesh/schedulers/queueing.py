"""Schedulers that weigh links by their queues, and solve each slot exactly."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from airthrift.arrays import Floats, Indices
from airthrift.compiled import bare_kernel, inline
from airthrift.mesh.problem import Policy, Problem
from airthrift.mesh.schedulers.weighted import solve_exactly
from airthrift.mesh.simulation.policies import CompiledPolicy
from airthrift.mesh.simulation.radios import spare_radios
from airthrift.mesh.simulation.step import advance, queue_weight
from airthrift.mesh.simulation.world import Turn, World
from airthrift.mesh.solvers.exact import ExactWorkspace, exact_workspace


@dataclass(frozen=True)
class MaxWeight:
    """Maximise the sum of queue length times expected packets moved (Tassiulas and Ephremides)."""

    def start(self, problem: Problem, seed: int) -> Policy:
        return _policy(problem, np.ones(len(problem.routes)), 1.0, False)


@dataclass(frozen=True)
class Backpressure:
    """As :class:`MaxWeight`, on the lead of a queue over the next one. With no lead, it waits."""

    def start(self, problem: Problem, seed: int) -> Policy:
        return _policy(problem, np.ones(len(problem.routes)), 1.0, True)


@dataclass(frozen=True)
class NearSink:
    """Hand-made for delay: queue ** ``queue_power`` / hops to the sink ** ``depth_power``."""

    queue_power: float = 0.5
    depth_power: float = 2.0

    def start(self, problem: Problem, seed: int) -> Policy:
        favour = problem.routes.depth.astype(np.float64) ** -self.depth_power
        return _policy(problem, favour, self.queue_power, False)


class _Rule(NamedTuple):
    space: ExactWorkspace
    factor: Floats
    queue_power: float
    subtracted: Indices
    """The link whose queue counts against each link's own, or -1."""
    weights: Floats


def _policy(problem: Problem, favour: Floats, queue_power: float, is_difference: bool) -> Policy:
    routes = problem.routes
    rule = _Rule(
        exact_workspace(problem.conflicts.indptr, problem.conflicts.indices),
        favour * routes.hops.mean_quality,
        float(queue_power),
        routes.next_hop if is_difference else np.full(len(routes), -1, np.int32),
        np.zeros(len(routes)),
    )
    return CompiledPolicy(rule, _choose, _run, lambda _: rule.weights)


@inline
def _solve(rule: _Rule, turn: Turn) -> bool:
    for link in range(len(turn.queue)):
        rule.weights[link] = 0.0
        if turn.weight[link] > 0:
            queue, following = turn.queue[link], rule.subtracted[link]
            lead = max(queue - (turn.queue[following] if following >= 0 else 0), 0)
            pressure = lead**rule.queue_power * rule.factor[link]
            rule.weights[link] = queue_weight(turn, link, pressure)
    reweighed = Turn(turn.queue, turn.capacity, rule.weights, turn.health, turn.selected)
    return solve_exactly(rule.space, reweighed)


@bare_kernel
def _choose(rule: _Rule, turn: Turn) -> None:
    _solve(rule, turn)


@bare_kernel
def _run(rule: _Rule, world: World) -> int:
    unproved = 0
    while advance(world):
        unproved += not _solve(rule, world.turn)
        spare_radios(world, world.turn.selected, rule.weights)
    return unproved
