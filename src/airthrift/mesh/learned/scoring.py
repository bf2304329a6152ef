"""Running the networks. Each is compiled once for a range of sizes."""

import equinox as eqx
import jax
import numpy as np

from airthrift.arrays import Floats, Indices, Integers
from airthrift.mesh.learned.conflict_net import ConflictGraph
from airthrift.mesh.learned.graph import HetGraph
from airthrift.mesh.learned.hetgnn import LinkData
from airthrift.mesh.learned.models import Net, shipped_model
from airthrift.mesh.learned.padding import pad, padded_length
from airthrift.mesh.problem import Problem

_AMPLE_CAPACITY = 10.0
"""In units of a typical low-speed link. The networks are shown no more than this."""


def score_conflicts(
    indptr: Integers | Indices, indices: Indices, weights: Floats, net: Net | None = None
) -> Floats:
    """Priorities for local greedy: positive where the weight is, and zero elsewhere.

    The default network is the shipped ``gnn``; ``gnn-3`` needs only three rounds.
    """
    priorities, is_bidding = np.zeros(len(weights)), weights > 0
    if not is_bidding.any():
        return priorities
    one = np.repeat(np.arange(len(weights), dtype=np.int32), np.diff(indptr))
    kept = (one < indices) & is_bidding[one] & is_bidding[indices]
    number, count = np.cumsum(is_bidding, dtype=np.int32) - 1, int(is_bidding.sum())
    first, second = number[one[kept]], number[indices[kept]]
    # Edges are given some room by the vertices, which leaves fewer pairs of sizes to compile.
    size = padded_length(count), padded_length(max(len(first), 2 * count))
    graph = ConflictGraph.of(first, second, weights[is_bidding], size)
    priorities[is_bidding] = positive(run(net or shipped_model("gnn").net, graph)[:count])
    return priorities


def positive(scores: Floats) -> Floats:
    """Scores made positive, in the same order."""
    return np.exp(np.arcsinh(np.nan_to_num(scores)))


def run(net: Net, *inputs: object) -> Floats:
    """A network's output, spare rows included."""
    return np.asarray(_forward(net, *inputs), np.float64)


def link_data(graph: HetGraph, data: Floats, capacity: Floats) -> LinkData:
    """Data and capacities, in units of a typical low-speed link's capacity, padded as ``graph``."""
    length = len(graph.links.tx)
    return LinkData(pad(data, length), pad(np.minimum(capacity, _AMPLE_CAPACITY), length))


def typical_capacity(problem: Problem, capacity: Floats) -> float:
    """The mean capacity of the low-speed links, and at least 1."""
    low = capacity[~problem.routes.hops.high]
    return max(float(low.mean()), 1.0) if len(low) else 1.0


def mean_load(graph: HetGraph, own_utilisation: Floats) -> LinkData:
    """What the delay model takes as each link's data: its mean share of the bottleneck nearby."""
    return link_data(graph, own_utilisation, np.ones(len(own_utilisation)))


@eqx.filter_jit
def _forward(net: Net, *inputs: object) -> jax.Array:
    return net(*inputs)  # type: ignore[arg-type]
