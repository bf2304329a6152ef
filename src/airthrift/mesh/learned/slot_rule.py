"""What each link computes in each slot under ``hetgnn``: a score from the queues around it.

The graph network runs once, when the routes are set, and gives every link its own coefficients.
In a slot, the links that conflict exchange their queue lengths, and each takes one dot product,
which is little enough for a mote. Local greedy turns the scores into links that never conflict.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from airthrift.arrays import Floats, Indices
from airthrift.compiled import bare_kernel, inline, part
from airthrift.mesh.learned.crowding import utilisation
from airthrift.mesh.problem import Policy, Problem
from airthrift.mesh.simulation.policies import CompiledPolicy
from airthrift.mesh.simulation.radios import spare_radios
from airthrift.mesh.simulation.step import advance
from airthrift.mesh.simulation.world import Turn, World
from airthrift.mesh.solvers.greedy import GreedyWorkspace, greedy_workspace, local_greedy

TERMS = 11

_PRICE_WEIGHT = 8.0
_PATIENCE_SLOTS = 20.0
"""Each so many slots of work in a queue add 1 to its score."""

_HIGHEST_SCORE = 300.0
_AMPLE_CAPACITY = 1e6
_FILL_WEIGHT = 12.0
"""A link that would leave its slot partly empty stands back."""


class Rule(NamedTuple):
    """The coefficients of one network's links, and room to work."""

    decoder: GreedyWorkspace
    indptr: Indices
    indices: Indices
    next_hop: Indices
    pressure: Floats
    prior: Floats
    coefficients: Floats
    terms: Floats
    bids: Floats
    rescue_slots: float = math.inf
    """Past so many slots of work, queue length soon outweighs all else."""

    @classmethod
    def of(cls, problem: Problem, coefficients: Floats) -> Self:
        """``coefficients`` has ``TERMS`` a link.

        Zeros leave a prior that favours long queues, links near a sink, and crowded links.
        """
        conflicts, routes = problem.conflicts, problem.routes
        busy = utilisation(problem)
        low_speed_hops = routes.low_depth.clip(min=1)
        return cls(
            greedy_workspace(conflicts.indptr, conflicts.indices),
            conflicts.indptr,
            conflicts.indices,
            routes.next_hop,
            busy.pressure,
            np.log(routes.hops.mean_quality / low_speed_hops**2) + _PRICE_WEIGHT * busy.price,
            np.array(coefficients, np.float64),
            np.zeros((len(routes), TERMS)),
            np.zeros(len(routes)),
        )


@dataclass(frozen=True, eq=False)
class SlotRule:
    """The scheduler of one network, given its links' coefficients."""

    coefficients: Floats
    rescue_slots: float = math.inf

    def start(self, problem: Problem, seed: int) -> Policy:
        rule = Rule.of(problem, self.coefficients)._replace(rescue_slots=self.rescue_slots)
        return CompiledPolicy(rule, choose, _run, lambda _: rule.bids)


@bare_kernel
def choose(rule: Rule, turn: Turn) -> None:
    """Fill ``turn.selected``, and leave each bidding link's terms in the rule."""
    for link in range(len(turn.weight)):
        rule.bids[link] = _bid(rule, turn, link) if turn.weight[link] > 0 else 0.0
    local_greedy(rule.decoder, rule.bids, turn.selected)


@part
def _bid(rule: Rule, turn: Turn, link: int) -> float:
    capacity = min(max(turn.capacity[link], 1.0), _AMPLE_CAPACITY)
    work = max(turn.queue[link], 1) / capacity
    _fill_terms(rule, turn, link, work, capacity)
    health = min(turn.health[link], 1.0)  # a failing link must not hold the channel
    score = rule.prior[link] + health * work / _PATIENCE_SLOTS
    score += _FILL_WEIGHT * min(work - 1, 0.0) + max(health * work - rule.rescue_slots, 0.0)
    for term in range(TERMS):
        score += rule.coefficients[link, term] * rule.terms[link, term]
    bid: float = capacity * health**2 * math.sqrt(work)
    return bid * math.exp(min(max(score, -_HIGHEST_SCORE), _HIGHEST_SCORE))


@part
def _fill_terms(rule: Rule, turn: Turn, link: int, work: float, capacity: float) -> None:
    """From the queues of the link, its next two hops, its feeders and its rivals."""
    following = rule.next_hop[link]
    beyond = rule.next_hop[following] if following >= 0 else -1
    ahead = further = feeding = around = 0
    pressed = waiting = 0.0
    for edge in range(rule.indptr[link], rule.indptr[link + 1]):
        other = rule.indices[edge]
        queue = turn.queue[other]
        if queue > 0:
            ahead += queue * (other == following)
            further += queue * (other == beyond)
            feeding += queue * (rule.next_hop[other] == link)
            around += queue
            pressed += queue * rule.pressure[other]
            waiting += rule.pressure[other]
    terms = rule.terms
    terms[link, 0] = 2.0
    terms[link, 1] = _saturate(max(work - 1, 0.0))
    terms[link, 2] = _saturate(max(work - 1, 0.0) / 6)
    terms[link, 3] = _saturate(ahead / capacity)
    terms[link, 4] = _saturate(further / capacity)
    terms[link, 5] = _saturate(feeding / capacity)
    # These are seldom near 0. Centred, they are learned apart from the constant much sooner.
    terms[link, 6] = _saturate(around / capacity / 6) - 1
    terms[link, 7] = _saturate(pressed / capacity / 2) - 1
    terms[link, 8] = _saturate(pressed / capacity / 12) - 0.5
    terms[link, 9] = _saturate(waiting / 3) - 1
    terms[link, 10] = 4 * min(work - 1, 0.0)


@part
def _saturate(packets: float) -> float:
    return 2 * packets / (packets + 1)


@inline
def answer(rule: Rule, world: World) -> None:
    """Choose for the world's present turn."""
    choose(rule, world.turn)
    spare_radios(world, world.turn.selected, rule.bids)


@bare_kernel
def _run(rule: Rule, world: World) -> int:
    while advance(world):
        answer(rule, world)
    return 0
