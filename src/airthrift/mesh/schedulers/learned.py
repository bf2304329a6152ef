"""Schedulers that run a trained model. Each decodes its scores with local greedy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from airthrift.arrays import Bools, Floats, Integers
from airthrift.mesh.learned.crowding import utilisation
from airthrift.mesh.learned.features import describe
from airthrift.mesh.learned.graph import side_by_side
from airthrift.mesh.learned.models import Model, Net
from airthrift.mesh.learned.scoring import (
    link_data,
    mean_load,
    positive,
    run,
    score_conflicts,
    typical_capacity,
)
from airthrift.mesh.learned.slot_rule import SlotRule
from airthrift.mesh.problem import Policy, Problem, Scheduler, SlotState
from airthrift.mesh.simulation.policies import sparing
from airthrift.mesh.solvers.greedy import greedy_workspace, local_greedy

_RESCUE_SLOTS = 300.0
"""Training never sees overload, in which the learned priorities alone would starve far nodes."""


def scheduler_of(model: Model) -> Scheduler:
    """The collision-free scheduler that suits what the model was trained for."""
    kinds = {"delay": DelayScheduler, "paper": PaperScheduler, "independent-set": ConflictScheduler}
    scheduler: Scheduler = kinds[model.design.objective](model.net)
    return scheduler


@dataclass(frozen=True, eq=False)
class DelayScheduler:
    """``hetgnn``: the network runs once, and each slot runs the rule that it gave each link."""

    net: Net

    def start(self, problem: Problem, seed: int) -> Policy:
        graph = side_by_side([describe(problem)])
        coefficients = run(self.net, graph, mean_load(graph, utilisation(problem).own))
        return SlotRule(coefficients[: len(problem.routes)], _RESCUE_SLOTS).start(problem, seed)


@dataclass(frozen=True, eq=False)
class ConflictScheduler:
    """``gnn``: a heavy set for the driver's weights, from the bare conflict graph."""

    net: Net

    def start(self, problem: Problem, seed: int) -> Policy:
        decode, graph = _decoder(problem), problem.conflicts
        return lambda state: sparing(
            state,
            decode(score_conflicts(graph.indptr, graph.indices, state.weight, self.net)),
            state.weight,
        )


@dataclass(frozen=True, eq=False)
class PaperScheduler:
    """``hetgnn-paper``: the whole network runs in every slot, on that slot's data."""

    net: Net
    is_raw: bool = False
    """Schedule each link whose probability is over a half, as in the paper. This can collide."""

    def start(self, problem: Problem, seed: int) -> Policy:
        graph, decode = side_by_side([describe(problem)]), _decoder(problem)

        def choose(state: SlotState) -> Integers:
            unit = typical_capacity(problem, state.capacity)
            load = link_data(graph, state.queue / unit, state.capacity / unit)
            scores = run(self.net, graph, load)[: len(state.queue), 0]
            if self.is_raw:
                return np.flatnonzero((scores > 0) & (state.weight > 0))
            ranks = positive(scores) * (state.weight > 0)
            return sparing(state, decode(ranks), ranks)

        return choose


def _decoder(problem: Problem) -> Callable[[Floats], Bools]:
    space = greedy_workspace(problem.conflicts.indptr, problem.conflicts.indices)
    selected = np.zeros(len(problem.routes), np.bool_)

    def decode(priorities: Floats) -> Bools:
        local_greedy(space, priorities, selected)
        return selected

    return decode
