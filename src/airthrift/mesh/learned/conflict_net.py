"""A recurrent network that scores the vertices of a bare conflict graph.

In each round a vertex broadcasts one short vector. What it tells a neighbour is that vector with
the neighbour's own last message taken back out, as in belief propagation, which keeps a claim from
echoing. Both ends of an edge can work this out, so one broadcast serves all neighbours.

Each vertex measures weights against the heaviest in its neighbourhood. Nothing global is needed,
and multiplying all weights by a constant changes no score.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from airthrift.arrays import Floats, Indices, Integers
from airthrift.mesh.learned.layers import apply, normalise, scaled
from airthrift.mesh.learned.padding import pad

_FEATURES, _RIVALS_WEIGHT = 7, 2
_GRADIENT_KEPT = 0.95
_LIGHTEST = 1e-12
"""Of the heaviest weight. Ratios of weights then stay within the range of float32."""


@dataclass(frozen=True)
class ConflictShape:
    """The size of a :class:`ConflictNet`."""

    rounds: int = 32
    """Exchanges between neighbours, the first of which carries only weight and degree."""
    width: int = 16
    message: int = 4
    """Numbers that a vertex broadcasts in a round."""

    @property
    def bytes_per_node(self) -> int:
        """What one vertex broadcasts in all, as float32, before the local greedy decoder."""
        return 4 * (2 + (self.rounds - 1) * self.message)


class ConflictGraph(NamedTuple):
    """A padded graph. Each edge is listed once; spare edges join the last, spare vertex."""

    first: Array
    second: Array
    weights: Array
    unit: Array
    """The heaviest weight among a vertex and its neighbours."""
    edge_unit: Array
    features: Array

    @classmethod
    def of(
        cls,
        first: Indices | Integers,
        second: Indices | Integers,
        weights: Floats,
        size: tuple[int, int],
    ) -> Self:
        """Run the first round on positive weights, and pad to ``size`` vertices and edges."""
        vertices, edges = size
        weights = np.maximum(weights / weights.max(), _LIGHTEST)
        own, other = np.array([np.append(first, second), np.append(second, first)], np.int64)
        unit = weights.copy()
        np.maximum.at(unit, own, weights[other])
        degree = np.bincount(own, minlength=len(weights))

        def total(values: Floats) -> Floats:
            return np.bincount(own, values, len(weights)).astype(np.float64)

        features = [
            2 * weights / unit,
            np.log1p(degree),
            np.log1p(total(weights[other]) / unit),
            np.log1p(total((weights / degree.clip(1))[other]) / unit),
            np.log1p(total(1 / degree[other])),
            np.log1p(total(1.0 * (weights[other] > weights[own]))),
            np.log1p(total(np.maximum(weights[other] - weights[own], 0) / degree[other]) / unit),
        ]
        arrays = (
            pad(first, edges, vertices - 1),
            pad(second, edges, vertices - 1),
            pad(weights, vertices),
            pad(unit, vertices, 1),
            pad(np.minimum(unit[first], unit[second]), edges, 1),
            pad(np.column_stack(features) - 1, vertices),
        )
        return cls(*jax.device_put(arrays))


class _Round(NamedTuple):
    """The few parameters that differ from round to round."""

    bias: Array
    damping: Array
    reinforcement: Array
    log_softness: Array


class _Memory(NamedTuple):
    state: Array
    claim: Array
    to_second: Array
    to_first: Array


class ConflictNet(eqx.Module):
    """Scores each vertex; the higher, the sooner local greedy takes it.

    Its first weights make it reinforced belief propagation, and training learns corrections.
    """

    shape: ConflictShape = eqx.field(static=True)
    encode: eqx.nn.MLP
    update: eqx.nn.MLP
    speak: eqx.nn.Linear
    decide: eqx.nn.Linear
    echo: Array
    schedule: _Round

    def __init__(self, shape: ConflictShape, key: Array) -> None:
        width, message, rounds = shape.width, shape.message, shape.rounds - 1
        keys = jax.random.split(key, 4)
        self.shape = shape
        self.encode = eqx.nn.MLP(_FEATURES, width, 2 * width, 1, key=keys[0])
        self.update = eqx.nn.MLP(width + 2 * message + 1, width, 2 * width, 1, key=keys[1])
        self.speak = scaled(eqx.nn.Linear(width, message, key=keys[2]), 0.02)
        self.decide = scaled(eqx.nn.Linear(width + message, 1, key=keys[3]), 0.02)
        self.echo = jnp.linspace(1.0, 0.0, message)
        elapsed = jnp.linspace(0.0, 1.0, rounds)[:, None] * jnp.ones(message)
        self.schedule = _Round(
            bias=jnp.zeros((rounds, width)),
            damping=0 * elapsed,
            reinforcement=0.5 * elapsed,
            log_softness=jnp.log(0.5 - 0.34 * elapsed),
        )

    def __call__(self, graph: ConflictGraph) -> Array:
        """One score a vertex, spare ones included."""
        state = normalise(apply(self.encode, graph.features))
        guess = graph.weights / graph.unit - 0.3 * (graph.features[:, _RIVALS_WEIGHT] + 1)
        silence = jnp.zeros((len(graph.first), self.shape.message))
        memory, _ = jax.lax.scan(
            lambda memory, step: (self._exchange(graph, _fade_gradient(memory), step), None),
            _Memory(state, guess[:, None] + apply(self.speak, state), silence, silence),
            self.schedule,
        )
        claim = _squash(4 * memory.claim)
        return claim[:, 0] + apply(self.decide, jnp.hstack([memory.state, claim]))[:, 0]

    def _exchange(self, graph: ConflictGraph, memory: _Memory, step: _Round) -> _Memory:
        unit, own = graph.unit[:, None], (graph.weights / graph.unit)[:, None]
        broadcast, rate = memory.claim * unit, jax.nn.sigmoid(step.damping)
        softness = jnp.exp(step.log_softness) * graph.edge_unit[:, None]

        def message(sender: Array, previous: Array, returned: Array) -> Array:
            said = broadcast.at[sender].get(mode="promise_in_bounds") + self.echo * returned
            return previous + rate * (_soft_relu(said, softness) - previous)

        to_second = message(graph.first, memory.to_second, memory.to_first)
        to_first = message(graph.second, memory.to_first, memory.to_second)
        heard = jnp.zeros_like(broadcast).at[graph.second].add(to_second, mode="promise_in_bounds")
        heard = heard.at[graph.first].add(to_first, mode="promise_in_bounds") / unit
        inputs = jnp.hstack([memory.state, _squash(2 * (own - heard)), _squash(memory.claim), own])
        state = normalise(memory.state + step.bias + apply(self.update, inputs))
        claim = own - heard + step.reinforcement * memory.claim + apply(self.speak, state)
        return _Memory(state, claim, to_second, to_first)


def _fade_gradient(memory: _Memory) -> _Memory:
    """The same values. Over many rounds, undamped gradients explode."""
    faded: _Memory = jax.tree.map(
        lambda part: _GRADIENT_KEPT * part + jax.lax.stop_gradient((1 - _GRADIENT_KEPT) * part),
        memory,
    )
    return faded


def _soft_relu(values: Array, softness: Array) -> Array:
    return jax.nn.relu(values) + softness / 4 * jax.nn.relu(1 - jnp.abs(values) / softness) ** 2


def _squash(values: Array) -> Array:
    return 2 * values * jax.lax.rsqrt(4 + values**2)
