"""Small pieces that all the networks use."""

from collections.abc import Callable
from typing import TypeVar

import jax
import jax.numpy as jnp
from jax import Array

Layer = TypeVar("Layer")


def apply(layer: Callable[[Array], Array], rows: Array) -> Array:
    """A layer written for one example, applied to each row."""
    return jax.vmap(layer)(rows)


def normalise(rows: Array) -> Array:
    """Each row with a root mean square of 1, without which deep networks collapse in training."""
    return rows * jax.lax.rsqrt(jnp.mean(rows**2, axis=1, keepdims=True) + 1e-5)


def scaled(layer: Layer, factor: float) -> Layer:
    """A layer with smaller first weights, so that training starts near what surrounds it."""
    smaller: Layer = jax.tree.map(lambda weights: factor * weights, layer)
    return smaller
