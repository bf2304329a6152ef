"""The modular network of the paper's Fig. 8, and the monolithic one that it is compared with."""

import math
from abc import abstractmethod
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from airthrift.backscatter.formats.samples import RESPONSE_SIZE
from airthrift.backscatter.link import ENCODINGS, RESPONSE_SHAPE
from airthrift.backscatter.model import Architecture
from airthrift.backscatter.neural.inputs import GOODPUT, INPUT_SIZE
from airthrift.learning.weights import count_weights

_KERNEL, _FILTERS = (2, 3), 2
_METRICS = GOODPUT - RESPONSE_SIZE
_FEATURES, _WIDTH = 8, 10


class Output(NamedTuple):
    """A Gaussian over the transmit amplitude, and the log-probability of each encoding."""

    mean: Array
    deviation: Array
    log_rates: Array


class Network(eqx.Module):
    """One example's ``INPUT_SIZE`` inputs to its ``Output``."""

    @abstractmethod
    def __call__(self, inputs: Array) -> Output: ...


class Convolution(eqx.Module):
    """A 2 x 3 convolution over time and frequency, without padding in frequency.

    It is a product with shifted copies, which XLA differentiates far faster at this size.
    """

    mix: eqx.nn.Linear

    def __init__(self, channels: int, key: Array) -> None:
        self.mix = eqx.nn.Linear(channels * math.prod(_KERNEL), _FILTERS, key=key)

    def __call__(self, image: Array) -> Array:
        """``image`` is channels by time by frequency. Time wraps round, so depth is not limited."""
        bins = image.shape[2] - _KERNEL[1] + 1
        shifted = [
            jnp.roll(image, -window, axis=1)[:, :, start : start + bins]
            for window in range(_KERNEL[0])
            for start in range(_KERNEL[1])
        ]
        mixed = jnp.tensordot(self.mix.weight, jnp.concatenate(shifted), axes=1)
        return jax.nn.leaky_relu(mixed + jnp.asarray(self.mix.bias)[:, None, None])


class FeatureWeighting(eqx.Module):
    """Section IV-B: a representation D, weighted by the softmax of scaled scores S.

    The residual path adds D itself, so that a feature of low weight still gets a gradient.
    """

    encode: eqx.nn.Linear
    score: eqx.nn.Linear | None

    def __init__(self, raw_size: int, weighted: bool, key: Array) -> None:
        first, second = jax.random.split(key)
        self.encode = eqx.nn.Linear(raw_size, _FEATURES, key=first)
        self.score = eqx.nn.Linear(raw_size, _FEATURES, key=second) if weighted else None

    def __call__(self, raw: Array) -> Array:
        encoded = self.encode(raw)
        if self.score is None:
            return encoded
        weights = jax.nn.softmax(self.score(raw) / math.sqrt(_FEATURES))
        return encoded + _FEATURES * weights * encoded


class ModularNetwork(Network):
    """CNN, feature weighting, then the power sub-network, whose output feeds the rate one."""

    convolutions: list[Convolution]
    weighting: FeatureWeighting
    power: eqx.nn.MLP
    rate: eqx.nn.MLP

    def __init__(self, shape: Architecture, key: Array) -> None:
        weighting, power, rate, *keys = jax.random.split(key, 3 + shape.conv_layers)
        self.convolutions = [
            Convolution(_FILTERS if depth else 1, each) for depth, each in enumerate(keys)
        ]
        self.weighting = FeatureWeighting(_FILTERS + _METRICS, shape.weighting, weighting)
        self.power = _dense(_FEATURES + 1, 2, _WIDTH, shape.dense_layers, power)
        self.rate = _dense(_FEATURES + 2, len(ENCODINGS), _WIDTH, shape.dense_layers, rate)

    def __call__(self, inputs: Array) -> Output:
        image = inputs[:RESPONSE_SIZE].reshape(1, *RESPONSE_SHAPE)
        for convolution in self.convolutions:
            image = convolution(image)
        raw = jnp.concatenate([image.mean(axis=(1, 2)), inputs[RESPONSE_SIZE:GOODPUT]])
        features = self.weighting(raw)
        mean, deviation = _gaussian(self.power(jnp.append(features, inputs[GOODPUT])))
        scores = self.rate(jnp.append(features, jnp.stack([jnp.log(mean), deviation / mean])))
        return Output(mean, deviation, jax.nn.log_softmax(scores))


class MonolithicNetwork(Network):
    """One dense stack from all inputs to all outputs, with about ``weights`` weights."""

    stack: eqx.nn.MLP

    def __init__(self, weights: int, depth: int, key: Array) -> None:
        outputs = 2 + len(ENCODINGS)

        def size(width: int) -> int:
            return (INPUT_SIZE + 1) * width + (width + 1) * ((depth - 1) * width + outputs)

        width = min(range(1, 100), key=lambda width: abs(size(width) - weights))
        self.stack = _dense(INPUT_SIZE, outputs, width, depth, key)

    def __call__(self, inputs: Array) -> Output:
        raw = self.stack(inputs)
        return Output(*_gaussian(raw), jax.nn.log_softmax(raw[2:]))


def build_network(shape: Architecture, seed: int | np.uint32) -> Network:
    """An untrained network. A monolithic one is as large as the modular one of its shape."""
    key = jax.random.key(seed, impl="unsafe_rbg")
    modular = ModularNetwork(shape, key)
    if shape.modular:
        return modular
    return MonolithicNetwork(count_weights(modular), shape.dense_layers, key)


def _dense(inputs: int, outputs: int, width: int, depth: int, key: Array) -> eqx.nn.MLP:
    return eqx.nn.MLP(inputs, outputs, width, depth, activation=jax.nn.leaky_relu, key=key)


def _gaussian(raw: Array) -> tuple[Array, Array]:
    """The mean lies within the reader's range, and the deviation is a share of it."""
    mean = 1e-3 + (1.0 - 1e-3) * jax.nn.sigmoid(raw[0])
    return mean, mean * (0.005 + jax.nn.sigmoid(raw[1] - 2.0))
