"""The convolutional baseline of Wang et al."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import Array

from airthrift.mesh.learned import features
from airthrift.mesh.learned.graph import HetGraph
from airthrift.mesh.learned.hetgnn import HetShape, LinkData, data_features
from airthrift.mesh.learned.layers import apply, normalise, scaled

_KERNEL_SIZE = 7


class Cnn(eqx.Module):
    """Convolutions along the list of routing links, ordered outward from the sinks.

    It sees each link's features, but not the graph.
    """

    shape: HetShape = eqx.field(static=True)
    encoder: eqx.nn.MLP
    filters: tuple[eqx.nn.Linear, ...]
    read_out: eqx.nn.Linear

    def __init__(self, shape: HetShape, key: Array) -> None:
        keys, width = iter(jax.random.split(key, shape.layers + 2)), shape.width
        self.shape = shape
        inputs = shape.inputs(features.LINK_WIDTHS)
        self.encoder = eqx.nn.MLP(inputs, width, width, 1, key=next(keys))
        self.filters = tuple(
            eqx.nn.Linear(_KERNEL_SIZE * width, width, key=next(keys)) for _ in range(shape.layers)
        )
        self.read_out = scaled(eqx.nn.Linear(width, shape.outputs, key=next(keys)), 0.1)

    def __call__(self, graph: HetGraph, load: LinkData) -> Array:
        """Shape (routing links, outputs)."""
        inputs = jnp.hstack([*self.shape.select(graph.links.features), data_features(load)])
        links, network = normalise(apply(self.encoder, inputs)), graph.links.network
        offsets = range(-(_KERNEL_SIZE // 2), _KERNEL_SIZE // 2 + 1)
        for weights in self.filters:
            # The list of each network in a batch is padded with zeros, as if it were alone.
            window = [
                jnp.roll(links, offset, 0) * (jnp.roll(network, offset) == network)[:, None]
                for offset in offsets
            ]
            links = normalise(links + jax.nn.relu(apply(weights, jnp.hstack(window))))
        return apply(self.read_out, links)
