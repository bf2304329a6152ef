"""A stored network, ready to answer."""

from functools import lru_cache, partial
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree

from airthrift.backscatter.model import Architecture, Model
from airthrift.backscatter.neural.inputs import INPUT_SIZE, Inputs, Scaling
from airthrift.backscatter.neural.network import Network, build_network
from airthrift.errors import InputError
from airthrift.learning.weights import from_tensors

NETWORK_PREFIX = "network."


def load_network(model: Model) -> tuple[Network, Scaling]:
    """The network in a model file, and the scaling of its inputs."""
    means, spreads = (model.file.tensors.get(f"scaling.{key}") for key in ("means", "spreads"))
    if means is None or spreads is None or not means.shape == spreads.shape == (INPUT_SIZE,):
        raise InputError(f"{model.file.source}: the model lacks the scaling of its inputs")
    if spreads.min() <= 0:
        raise InputError(f"{model.file.source}: the model is damaged: a spread is not positive")
    network = from_tensors(_skeleton(model.architecture), model.file, NETWORK_PREFIX)
    return network, Scaling(means, spreads)


class Predictor:
    """One compiled call with two arguments, since passing each layer would cost more than it."""

    def __init__(self, network: Network, shape: Architecture) -> None:
        self._forward = _compiled(shape)
        self._weights = _flatten(network)

    def __call__(self, inputs: Inputs) -> list[float]:
        """The amplitude's mean and deviation, then each encoding's probability."""
        outputs: list[float] = np.asarray(self._forward(self._weights, inputs)).tolist()
        return outputs


@eqx.filter_jit
def _flatten(network: Network) -> jax.Array:
    return ravel_pytree(eqx.filter(network, eqx.is_array))[0]


@lru_cache
def _skeleton(shape: Architecture) -> Network:
    skeleton: Network = eqx.filter_eval_shape(partial(build_network, shape, 0))
    return skeleton


@lru_cache
def _compiled(shape: Architecture) -> Any:
    shapes, rest = eqx.partition(_skeleton(shape), lambda leaf: hasattr(leaf, "shape"))

    def forward(weights: jax.Array, inputs: jax.Array) -> jax.Array:
        _, unflatten = ravel_pytree(jax.tree.map(lambda leaf: jnp.zeros(leaf.shape), shapes))
        mean, deviation, log_rates = eqx.combine(unflatten(weights), rest)(inputs)
        return jnp.append(jnp.stack([mean, deviation]), jnp.exp(log_rates))

    return jax.jit(forward)
