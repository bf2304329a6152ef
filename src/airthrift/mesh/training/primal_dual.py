"""Algorithm 1 of Wang et al.: unsupervised primal-dual training on sampled channels.

The weights ascend the Lagrangian and the multipliers descend it. Each training network has its own
multipliers: one for each link's capacity, and one for each pair of links that interfere.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.special import expit

from airthrift.arrays import Bools, Floats, Integers
from airthrift.learning.training import Loss, Trainer
from airthrift.mesh.learned.features import describe
from airthrift.mesh.learned.graph import HetGraph, side_by_side
from airthrift.mesh.learned.hetgnn import HetShape, LinkData
from airthrift.mesh.learned.models import Design, Net
from airthrift.mesh.learned.padding import pad
from airthrift.mesh.learned.scoring import link_data, run, typical_capacity
from airthrift.mesh.simulation import Scenario
from airthrift.mesh.simulation.step import advance
from airthrift.mesh.simulation.world import World
from airthrift.mesh.training.batches import Batcher

DEFAULT_STEPS = 180
SLOTS_A_LESSON = 8
TOLERANCE = 1e-3
"""The mean violation at which a multiplier stops growing."""

DUAL_RATES = {"capacity": 8.0, "interference": 0.15}

_ROOM = (192, 768, 192, 1024)
_FIRST_ENTROPY = 0.06
"""A bonus for undecided links, which fades out. Without it, the first guesses freeze."""


class Slot(NamedTuple):
    """One slot of a batch of networks, with the multipliers that apply to it."""

    graph: HetGraph
    load: LinkData
    excess: jax.Array | Floats
    """By how much each link's data exceeds its sampled capacity."""
    capacity_price: jax.Array | Floats
    interference_price: jax.Array | Floats


def lagrangian(chances: jax.Array, slot: Slot) -> jax.Array:
    """Eq. 24, with violations as costs."""
    one, other = slot.graph.conflicts
    gain = chances @ (slot.load.data - slot.capacity_price * slot.excess)
    return gain - (chances[one] * chances[other]) @ slot.interference_price


def dual_step(multipliers: Floats, violations: Floats, rate: float) -> Floats:
    """Eq. 28 to 30: a multiplier grows while its constraint is broken, and is never negative."""
    return np.maximum(multipliers + rate * (violations - TOLERANCE), 0.0)


class PrimalDualCourse:
    """A lesson is a few slots of a few networks under the raw policy, with an update in each."""

    def __init__(self, scenarios: Sequence[Scenario], shape: HetShape) -> None:
        self.design = Design("paper", shape)
        self.learning_rate = 4e-3
        self.loss: Loss[Net] = _loss
        self._scenarios = [
            replace(each, conditions=replace(each.conditions, slots=SLOTS_A_LESSON))
            for each in scenarios
        ]
        self._graphs = [describe(scenario.problem) for scenario in scenarios]
        self._batcher = Batcher(self._graphs, _ROOM)
        starts = np.cumsum([(0, 0), *(graph.sizes[2:] for graph in self._graphs)], axis=0)
        self._starts = dict(zip(DUAL_RATES, starts.T, strict=True))
        self.multipliers: dict[str, Floats] = {
            name: np.zeros(first[-1], np.float32) for name, first in self._starts.items()
        }

    def teach(
        self, trainer: Trainer[Net], rate: float, done: float, random: np.random.Generator
    ) -> dict[str, float]:
        chosen = self._batcher.fitting(random.permutation(len(self._graphs)))
        scenarios = [self._scenarios[number] for number in chosen]
        graph = side_by_side([self._graphs[number] for number in chosen], self._batcher.room)
        worlds = [each.loaded_world(int(random.integers(2**32))) for each in scenarios]
        places = {name: self._places(name, chosen) for name in DUAL_RATES}
        means = [each.levels.mean(axis=1) for each in scenarios]
        units = [typical_capacity(s.problem, m) for s, m in zip(scenarios, means, strict=True)]
        unit, expected = np.repeat(units, list(map(len, means))), np.concatenate(means)
        losses = []
        for _ in range(SLOTS_A_LESSON):
            data, sampled = _next_slot(worlds) / unit
            slot = self._slot(
                graph, link_data(graph, data, expected / unit), data - sampled, places
            )
            chances = expit(run(trainer.model, graph, slot.load)[:, 0]) * (slot.load.data > 0)
            _schedule(worlds, random.random(len(chances)) < chances)
            entropy = np.float32(_FIRST_ENTROPY * (1 - done))
            losses.append(trainer.step((slot, entropy), rate) / len(worlds))
            self._update_multipliers(slot, chances, places)
        _next_slot(worlds)
        return {"loss: minus the Lagrangian": float(np.mean(losses)), **self._figures(worlds)}

    def _places(self, name: str, chosen: Integers) -> Integers:
        starts = self._starts[name]
        return np.concatenate([np.arange(starts[number], starts[number + 1]) for number in chosen])

    def _slot(
        self, graph: HetGraph, load: LinkData, excess: Floats, places: dict[str, Integers]
    ) -> Slot:
        *_, links, conflicts = graph.sizes
        return Slot(
            graph,
            load,
            pad(excess.clip(min=0), links),
            pad(self.multipliers["capacity"][places["capacity"]], links),
            pad(self.multipliers["interference"][places["interference"]], conflicts),
        )

    def _update_multipliers(self, slot: Slot, chances: Floats, places: dict[str, Integers]) -> None:
        one, other = map(np.asarray, slot.graph.conflicts)
        broken = {"capacity": chances * slot.excess, "interference": chances[one] * chances[other]}
        for name, own in places.items():
            values, violations = self.multipliers[name], np.asarray(broken[name])[: len(own)]
            values[own] = dual_step(values[own], violations, DUAL_RATES[name])

    def _figures(self, worlds: list[World]) -> dict[str, float]:
        runs, slots = np.concatenate([world.run for world in worlds]), len(worlds) * SLOTS_A_LESSON
        return {
            "throughput: packets a slot": sum(w.nodes["delivered"].sum() for w in worlds) / slots,
            "capacity violation: packets a slot": runs["excess"].sum() / slots,
            "interference violation: pairs a slot": runs["conflicts"].sum() / 2 / slots,
            **{
                f"multiplier: {name}, mean": float(values.sum() / max(len(values), 1))
                for name, values in self.multipliers.items()
            },
        }


def _next_slot(worlds: list[World]) -> Floats:
    """Each link's data and its sampled capacity."""
    for world in worlds:
        advance(world)
    return np.hstack([[world.turn.queue, world.turn.capacity] for world in worlds])


def _schedule(worlds: list[World], selected: Bools) -> None:
    ends = np.cumsum([len(world.links) for world in worlds])
    for world, own in zip(worlds, np.split(selected, ends), strict=False):
        world.turn.selected[:] = own


def _loss(net: Net, batch: tuple[Slot, jax.Array]) -> jax.Array:
    slot, entropy_weight = batch
    scores = net(slot.graph, slot.load)[:, 0]  # type: ignore[arg-type,call-arg]
    has_data, chances = slot.load.data > 0, jax.nn.sigmoid(scores)  # Eq. 5
    entropy = jnp.sum(has_data * (jax.nn.softplus(scores) - chances * scores))
    return -lagrangian(chances * has_data, slot) - entropy_weight * entropy
