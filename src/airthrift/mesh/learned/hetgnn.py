"""The heterogeneous graph network of Wang et al. (Eq. 16 to 18).

Without types and meta-paths, the graph network is their homogeneous baseline.
"""

from dataclasses import dataclass
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from airthrift.mesh.learned import features
from airthrift.mesh.learned.graph import Features, HetGraph, Values
from airthrift.mesh.learned.layers import apply, normalise, scaled

_DATA_WIDTH = 4


@dataclass(frozen=True)
class HetShape:
    """The size of a :class:`HetGNN` or :class:`Cnn`, and which parts it has."""

    layers: int = 3
    width: int = 24
    outputs: int = 1
    typed: bool = True
    meta_paths: bool = True
    convolutional: bool = False

    def select(self, groups: Features) -> list[Values]:
        """The groups of features that the network may see."""
        allowed = (True, self.typed, self.meta_paths)
        return [group for group, is_allowed in zip(groups, allowed, strict=True) if is_allowed]

    def inputs(self, widths: tuple[int, int, int]) -> int:
        """The number of features, the slot's data included."""
        return widths[0] + self.typed * widths[1] + self.meta_paths * widths[2] + _DATA_WIDTH


class LinkData(NamedTuple):
    """The data waiting for each routing link and its expected capacity, in one unit near 1."""

    data: Values
    capacity: Values


class _Embeddings(NamedTuple):
    nodes: Array
    edges: Array
    links: Array


class _Layer(eqx.Module):
    by_edge_type: eqx.nn.Linear
    node: eqx.nn.Linear
    edge: eqx.nn.Linear
    route: eqx.nn.Linear | None
    rival: eqx.nn.Linear
    link: eqx.nn.MLP

    def __init__(self, shape: HetShape, key: Array) -> None:
        width, keys = shape.width, jax.random.split(key, 6)
        self.by_edge_type = eqx.nn.Linear((1 + shape.typed) * width, width, False, key=keys[0])
        self.node = eqx.nn.Linear(width, width, key=keys[1])
        self.edge = eqx.nn.Linear(2 * width, width, key=keys[2])
        self.route = eqx.nn.Linear(width, width, key=keys[3]) if shape.meta_paths else None
        self.rival = eqx.nn.Linear(width, 2 * width, key=keys[4])
        self.link = eqx.nn.MLP((5 + 2 * shape.meta_paths) * width, width, width, 1, key=keys[5])

    def __call__(self, graph: HetGraph, before: _Embeddings, typed: bool) -> _Embeddings:
        nodes = normalise(before.nodes + self._embed_nodes(graph, before, typed))
        edges = normalise(before.edges + self._embed_edges(graph, nodes, before.edges))
        own = [before.links, nodes[graph.links.tx], nodes[graph.links.rx], edges[graph.links.edge]]
        parts = [*own, self._hear_rivals(graph, before.links)]
        if self.route:
            parts += _embed_routes(graph, self.route, sum(own[1:], own[0]) / 2)
        links = normalise(before.links + apply(self.link, jnp.hstack(parts)))
        return _Embeddings(nodes, edges, links)

    def _embed_nodes(self, graph: HetGraph, before: _Embeddings, typed: bool) -> Array:
        """Eq. 16: a node adds up its edges, with one matrix for each type of edge."""
        edges, high = before.edges, graph.edges.high[:, None]
        by_type = jnp.hstack([edges * (1 - high), edges * high]) if typed else edges
        messages = apply(self.by_edge_type, by_type)
        total = jnp.zeros_like(before.nodes).at[graph.edges.one].add(messages)
        total = total.at[graph.edges.other].add(messages)
        heard = total * jax.lax.rsqrt(1 + graph.nodes.degree)[:, None]
        return jax.nn.relu(apply(self.node, before.nodes) + heard)

    def _embed_edges(self, graph: HetGraph, nodes: Array, edges: Array) -> Array:
        """Eq. 17: an edge adds up its two ends."""
        ends = nodes[graph.edges.one] + nodes[graph.edges.other]
        return jax.nn.relu(apply(self.edge, jnp.hstack([ends, edges])))

    def _hear_rivals(self, graph: HetGraph, links: Array) -> Array:
        """Each link compares itself with each link that it interferes with."""
        said, own = jnp.split(apply(self.rival, links), 2, axis=1)
        one, other = graph.conflicts
        total = jnp.zeros_like(links).at[one].add(jax.nn.relu(said[other] - own[one]))
        total = total.at[other].add(jax.nn.relu(said[one] - own[other]))
        return total * jax.lax.rsqrt(1 + graph.links.rivals)[:, None]


def _embed_routes(graph: HetGraph, layer: eqx.nn.Linear, steps: Array) -> list[Array]:
    """Eq. 18: for each link, the route that starts on it and the mean of those that cross it."""
    routes = jax.nn.relu(apply(layer, mean_along_routes(steps, graph.links.jumps, inward=False)))
    return [routes, mean_along_routes(routes, graph.links.jumps, inward=True)]


def mean_along_routes(values: Array, jumps: Values, *, inward: bool) -> Array:
    """The mean over each link and those that follow it or, ``inward``, those that feed it."""
    total = jnp.hstack([values, jnp.ones((len(values), 1))])
    for jump in jumps.T:
        exists = (jump >= 0)[:, None]
        total = total.at[jump].add(total * exists) if inward else total + total[jump] * exists
    return total[:, :-1] / total[:, -1:]


class HetGNN(eqx.Module):
    """Gives each routing link ``outputs`` numbers."""

    shape: HetShape = eqx.field(static=True)
    encoders: tuple[eqx.nn.Linear, ...]
    layers: tuple[_Layer, ...]
    read_out: eqx.nn.Linear

    def __init__(self, shape: HetShape, key: Array) -> None:
        keys = iter(jax.random.split(key, shape.layers + 4))
        widths = (features.NODE_WIDTHS, features.EDGE_WIDTHS, features.LINK_WIDTHS)
        self.shape = shape
        self.encoders = tuple(
            eqx.nn.Linear(shape.inputs(groups), shape.width, key=next(keys)) for groups in widths
        )
        self.layers = tuple(_Layer(shape, next(keys)) for _ in range(shape.layers))
        self.read_out = scaled(eqx.nn.Linear(shape.width, shape.outputs, key=next(keys)), 0.1)

    def __call__(self, graph: HetGraph, load: LinkData) -> Array:
        """Shape (routing links, outputs)."""
        data = data_features(load)
        on_nodes = jax.ops.segment_sum(data, graph.links.tx, graph.sizes[0])
        on_edges = jax.ops.segment_sum(data, graph.links.edge, graph.sizes[1])
        groups = graph.nodes.features, graph.edges.features, graph.links.features
        embeddings = _Embeddings(
            *(
                normalise(apply(encoder, jnp.hstack([*self.shape.select(fixed), varying])))
                for encoder, fixed, varying in zip(
                    self.encoders, groups, (on_nodes, on_edges, data), strict=True
                )
            )
        )
        for layer in self.layers:
            embeddings = layer(graph, embeddings, self.shape.typed)
        return apply(self.read_out, embeddings.links)


def data_features(load: LinkData) -> Array:
    fill = load.data / jnp.maximum(load.capacity, 1e-6)
    columns = [
        3 * jnp.log1p(load.data),
        jnp.log1p(load.capacity),
        2 * jnp.tanh(fill),
        jnp.tanh(6 * (fill - 1)) + 1,
    ]
    return jnp.stack(columns, axis=1)
