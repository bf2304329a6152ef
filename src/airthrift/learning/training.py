"""Gradient descent on any Equinox module or tree of arrays."""

import math
from collections.abc import Callable
from typing import Any, Generic

import equinox as eqx
import jax
import numpy as np
import optax

from airthrift.errors import CheckError
from airthrift.learning.weights import Model
from airthrift.progress import Progress, silent

Loss = Callable[[Model, Any], jax.Array]
"""A scalar from the model and a batch. Each new function object is compiled anew."""

_WARM_UP_SHARE = 0.05
_ADAM = optax.flatten(optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam()))


class Trainer(Generic[Model]):
    """AdamW with clipped gradients, one step at a time, for loops with a logic of their own."""

    def __init__(self, model: Model, loss: Loss[Model], weight_decay: float = 0.0) -> None:
        self.model = model
        self._loss = loss
        self._weight_decay = np.float32(weight_decay)
        self._state = _start(model)

    def step(self, batch: object, learning_rate: float) -> float:
        """Descend once and return the loss. A step that is not finite changes nothing."""
        model, state, loss = _descend(
            self.model,
            self._state,
            batch,
            self._loss,
            np.float32(learning_rate),
            self._weight_decay,
        )
        value = float(loss)
        if math.isfinite(value):
            self.model, self._state = model, state
        return value


def fit(
    model: Model,
    loss: Loss[Model],
    draw_batch: Callable[[int], object],
    steps: int,
    learning_rate: float,
    weight_decay: float = 0.0,
    progress: Progress = silent,
    label: str = "training",
) -> tuple[Model, list[float]]:
    """Train with a warm-up and a cosine decay, and return the model and each step's loss.

    ``draw_batch`` gets the step's number and returns a tree of arrays, with any random key or
    noise that the loss needs. Each new set of shapes is compiled once.
    """
    trainer = Trainer(model, loss, weight_decay)
    losses = []
    for step in range(steps):
        done = (step + 1) / steps
        scale = min(done / _WARM_UP_SHARE, 1.0) * (1.0 + math.cos(math.pi * step / steps)) / 2.0
        losses.append(trainer.step(draw_batch(step), learning_rate * scale))
        progress(label, done)
    if losses and not np.isfinite(losses).any():
        raise CheckError(f"{label} failed: the loss was never finite")
    return trainer.model, losses


@eqx.filter_jit
def _start(model: object) -> Any:
    return _ADAM.init(eqx.filter(model, eqx.is_inexact_array))


@eqx.filter_jit
def _descend(
    model: Model, state: Any, batch: object, loss: Loss[Model], rate: Any, decay: Any
) -> tuple[Model, Any, jax.Array]:
    value, gradients = eqx.filter_value_and_grad(loss)(model, batch)
    directions, state = _ADAM.update(gradients, state)
    weights = eqx.filter(model, eqx.is_inexact_array)
    updates = jax.tree.map(lambda way, weight: -rate * (way + decay * weight), directions, weights)
    # Zero times the norm is NaN exactly when a gradient is not finite.
    return eqx.apply_updates(model, updates), state, value + 0.0 * optax.tree.norm(gradients)
