"""Training ``hetgnn`` for the mean delay over many slots.

By Little's law that is the mean backlog. Rollouts give its slope in each link's coefficients,
which goes back through the graph network. Lagrange multipliers hold two constraints: overdue
packets stay rare, so that the mean is not bought by starving a node; and no training network does
clearly worse than under ``greedy`` or the untrained rule, so that it is not bought with the rare,
awkward networks.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from airthrift.arrays import Floats, Integers
from airthrift.learning.training import Loss, Trainer
from airthrift.mesh.learned.crowding import utilisation
from airthrift.mesh.learned.features import describe
from airthrift.mesh.learned.graph import HetGraph, side_by_side
from airthrift.mesh.learned.hetgnn import HetShape, LinkData
from airthrift.mesh.learned.models import Design, Net
from airthrift.mesh.learned.padding import pad
from airthrift.mesh.learned.scoring import mean_load, run
from airthrift.mesh.learned.slot_rule import TERMS, Rule, SlotRule
from airthrift.mesh.problem import Problem
from airthrift.mesh.schedulers.weighted import Greedy
from airthrift.mesh.simulation import Conditions, Scenario
from airthrift.mesh.training.batches import Batcher
from airthrift.mesh.training.curriculum import Exercise
from airthrift.mesh.training.rollouts import probe

OVERDUE_DELAYS = 8
"""A packet is overdue at this many times the mean delay under ``greedy``."""

OVERDUE_SHARE = 0.02
"""The most overdue queues allowed, as a share of the backlog."""

_ROOM = (256, 1024, 256, 2048)
_MOST_NETWORKS = 8
_EPISODE_SLOTS = 2_500
_OVERDUE_RATE, _NETWORK_RATE, _HIGHEST_MULTIPLIER = 0.3, 30.0, 30.0
_RATIO_BOUND = 1.03
_LONGEST_SLOPE = 0.1
"""A rare pile-up must not outweigh all the other episodes."""

_SHRINKAGE = 2e-5
"""Holds the coefficients that no decision depends on near the prior."""


@dataclass(frozen=True, eq=False)
class _Example:
    """What only an episode needs is worked out when the network is first drawn."""

    problem: Problem
    conditions: Conditions

    @cached_property
    def graph(self) -> HetGraph:
        return describe(self.problem)

    @cached_property
    def utilisation(self) -> Floats:
        return utilisation(self.problem).own

    @cached_property
    def _prepared(self) -> tuple[Scenario, Rule, int]:
        """The scenario of an episode, the untrained rule, and the age of an overdue packet."""
        scenario = Scenario.of(self.problem, self.conditions)
        return (
            replace(scenario, conditions=replace(self.conditions, slots=_EPISODE_SLOTS)),
            Rule.of(self.problem, np.zeros((len(self.problem.routes), TERMS))),
            round(OVERDUE_DELAYS * scenario.run(Greedy()).mean_delay_slots),
        )

    def episode(self, coefficients: Floats, price: float, seed: int) -> tuple[Floats, float, float]:
        """The slope, the backlog over the reference's, and the overdue share."""
        scenario, untrained, overdue_age = self._prepared
        rule = untrained._replace(coefficients=coefficients)
        slope, backlog, overdue = probe(scenario, rule, overdue_age, price, seed)
        rivals = Greedy(), SlotRule(np.zeros_like(coefficients))
        outcomes = (scenario.run(rival, seed) for rival in rivals)
        reference = min(each.mean_backlog + each.throughput for each in outcomes)  # as slots open
        slope /= max(_LONGEST_SLOPE, float(np.linalg.norm(slope)))
        return (slope, backlog / reference, overdue / backlog) if backlog else (slope, 1.0, 0.0)


class DelayCourse:
    """Episodes from empty queues, on a few of the given networks at each step."""

    def __init__(self, exercises: Sequence[Exercise]) -> None:
        self.design = Design("delay", HetShape(layers=2, width=24, outputs=TERMS))
        self.learning_rate = 4e-3
        self.loss: Loss[Net] = _loss
        self.multipliers: dict[str, Floats] = {
            "overdue": np.zeros(1, np.float32),
            "networks": np.zeros(len(exercises), np.float32),
        }
        self._examples = [_Example(*exercise) for exercise in exercises]
        self._batcher = Batcher([example.graph for example in self._examples], _ROOM)

    def teach(
        self, trainer: Trainer[Net], rate: float, done: float, random: np.random.Generator
    ) -> dict[str, float]:
        # A network's multiplier weighs it by how often it is drawn, which adds no noise.
        odds = 1.0 + self.multipliers["networks"].astype(np.float64)
        chosen = self._batcher.fitting(
            random.choice(len(odds), _MOST_NETWORKS, p=odds / odds.sum())
        )
        batch = [self._examples[number] for number in chosen]
        graph = side_by_side([example.graph for example in batch], self._batcher.room)
        load = mean_load(graph, np.concatenate([example.utilisation for example in batch]))
        ends = np.cumsum([len(example.utilisation) for example in batch])
        coefficients = np.split(run(trainer.model, graph, load), ends)
        price, seed = float(self.multipliers["overdue"][0]), int(random.integers(2**32))
        episodes = [
            example.episode(own, price, seed + place)
            for place, (example, own) in enumerate(zip(batch, coefficients, strict=False))
        ]
        slopes, ratios, shares = zip(*episodes, strict=True)
        trainer.step((graph, load, pad(np.concatenate(slopes), len(graph.links.tx))), rate)
        self._ascend("overdue", 0, _OVERDUE_RATE * (np.mean(shares) - OVERDUE_SHARE))
        self._ascend("networks", chosen, _NETWORK_RATE * (np.array(ratios) - _RATIO_BOUND))
        return {
            "loss: backlog over the better of greedy and the prior": float(np.mean(ratios)),
            "constraint: overdue share": float(np.mean(shares)),
            "multiplier: overdue": price,
            "multiplier: networks, mean": float(self.multipliers["networks"].mean()),
        }

    def _ascend(self, name: str, places: int | Integers, step: ArrayLike) -> None:
        values = self.multipliers[name]
        values[places] = np.clip(values[places] + np.asarray(step), 0, _HIGHEST_MULTIPLIER)


def _loss(net: Net, batch: tuple[HetGraph, LinkData, jax.Array]) -> jax.Array:
    graph, load, slope = batch
    coefficients = net(graph, load)  # type: ignore[arg-type,call-arg]
    return jnp.sum(coefficients * slope + _SHRINKAGE * (slope != 0) * coefficients**2)
