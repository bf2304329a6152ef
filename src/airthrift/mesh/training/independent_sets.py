"""Training the conflict-graph network on the weight of what local greedy picks from its scores.

The decoder has no gradient, so the scores are jittered and decoded many times, and move towards
the jitters that did better. No optimum is ever computed.
"""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from airthrift.arrays import Floats, Integers
from airthrift.compiled import kernel
from airthrift.learning.training import Loss, Trainer
from airthrift.mesh.learned.conflict_net import ConflictGraph, ConflictShape
from airthrift.mesh.learned.models import Design, Net
from airthrift.mesh.learned.padding import pad
from airthrift.mesh.learned.scoring import positive, run
from airthrift.mesh.solvers.greedy import GreedyWorkspace, greedy, greedy_workspace
from airthrift.mesh.training import random_graphs

MAX_VERTICES = 100

_FAMILIES = (
    *[(random_graphs.erdos_renyi, 20)] * 3,
    *[(random_graphs.barabasi_albert, 36)] * 2,
    (random_graphs.geometric, 20),
)
"""Each with its highest mean degree."""

_BATCH = (512, 2560)
_PART_VERTICES = 70  # even a clique of so many fits into a batch
_JITTERS = 64
FEW_ROUNDS = 8
_SCORE_PENALTY = 0.003
"""Scores that outgrow the jitter would stop learning."""


class IndependentSetCourse:
    """Fresh random weights at every step, on random graphs or on parts of one's own."""

    def __init__(self, rounds: int, own_graphs: Sequence[sparse.csr_array] = ()) -> None:
        self._own_graphs = own_graphs
        is_shallow = rounds <= FEW_ROUNDS
        shape = ConflictShape(rounds, 32, 8) if is_shallow else ConflictShape(rounds, 16, 4)
        self.design = Design("independent-set", shape)
        self.learning_rate = 3e-3 if is_shallow else 3e-4
        self.loss: Loss[Net] = _loss
        self.multipliers: dict[str, Floats] = {}

    def teach(
        self, trainer: Trainer[Net], rate: float, done: float, random: np.random.Generator
    ) -> dict[str, float]:
        first, second, weights, member_of = _draw_batch(self._own_graphs, random)
        count, graph = len(weights), ConflictGraph.of(first, second, weights, _BATCH)
        ends = np.append(first, second), np.append(second, first)
        conflicts = sparse.csr_array((np.ones(2 * len(first)), ends), shape=(count, count))
        space = greedy_workspace(conflicts.indptr, conflicts.indices)
        scores = run(trainer.model, graph)[:count]
        jitter = (1 - done / 2) * random.standard_normal((_JITTERS // 2, count))
        jitter = np.vstack([jitter, -jitter])
        tried = np.vstack([positive(scores + jitter), positive(scores), weights])
        *results, unjittered, by_weight = _decoded_weights(space, tried, weights, member_of)
        advantage = (results - np.mean(results, axis=0))[:, member_of]
        trainer.step((graph, pad((advantage * jitter).mean(axis=0), _BATCH[0])), rate)
        return {"loss: greedy's weight over ours": float(np.mean(by_weight / unjittered))}


def _loss(net: Net, batch: tuple[ConflictGraph, jax.Array]) -> jax.Array:
    graph, ascent = batch
    scores = net(graph)  # type: ignore[arg-type,call-arg]
    penalty = _SCORE_PENALTY * (graph.weights > 0) * scores**2
    return jnp.sum(penalty - scores * ascent)


def _draw_batch(
    own_graphs: Sequence[sparse.csr_array], random: np.random.Generator
) -> tuple[Integers, Integers, Floats, Integers]:
    """The edges' ends, the weights and each vertex's graph, for as many graphs as fit."""
    graphs, vertices, edges = [], 0, 0
    for number in range(_BATCH[0] // MAX_VERTICES):
        size, first, second = _draw_part(own_graphs, random) if own_graphs else _draw_graph(random)
        if edges + len(first) > _BATCH[1]:
            break
        weights = random_graphs.draw_weights(size, random)
        graphs.append(
            (first + vertices, second + vertices, weights / weights.mean(), np.full(size, number))
        )
        vertices, edges = vertices + size, edges + len(first)
    first, second, weights, member_of = map(np.concatenate, zip(*graphs, strict=True))
    return first, second, weights, member_of


def _draw_graph(random: np.random.Generator) -> tuple[int, Integers, Integers]:
    family, densest = _FAMILIES[random.integers(len(_FAMILIES))]
    size = int(random.integers(MAX_VERTICES * 4 // 5, MAX_VERTICES + 1))
    return size, *random_graphs.draw_edges(family, size, random.uniform(2, densest), random)


def _draw_part(
    graphs: Sequence[sparse.csr_array], random: np.random.Generator
) -> tuple[int, Integers, Integers]:
    """The surroundings of a random vertex."""
    graph = graphs[int(random.integers(len(graphs)))]
    centre = random.integers(graph.shape[0])
    part = breadth_first_order(graph, centre, return_predecessors=False)[:_PART_VERTICES]
    first, second = sparse.triu(graph[part][:, part]).nonzero()
    return len(part), first, second


@kernel
def _decoded_weights(
    space: GreedyWorkspace, priorities: Floats, weights: Floats, member_of: Integers
) -> Floats:
    """For each row of priorities, the weight of the set chosen in each graph."""
    totals = np.zeros((len(priorities), member_of[-1] + 1))
    selected = np.zeros(len(weights), np.bool_)
    for row in range(len(priorities)):
        greedy(space, priorities[row], selected)
        for vertex in range(len(weights)):
            totals[row, member_of[vertex]] += weights[vertex] * selected[vertex]
    return totals
