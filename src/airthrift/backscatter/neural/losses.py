"""The paper's losses: joint (IV-A), monotonicity (IV-C) and online (V)."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.scipy.stats import norm

from airthrift.backscatter.neural.inputs import GOODPUT, POWER_UP
from airthrift.backscatter.neural.network import Network, Output

RATE_WEIGHT = 0.1
LIKELIHOOD_WEIGHT = 0.02
MONOTONICITY_WEIGHT = 1.0
POWER_WEIGHT = 0.02


class Batch(NamedTuple):
    """Labelled examples, and more inputs (``anywhere``) at which to check monotonicity."""

    inputs: Any
    amplitudes: Any
    encodings: Any
    anywhere: Any
    monotonicity_weight: Any


class Window(NamedTuple):
    """Recent intervals: the inputs, the amplitude and encoding sent, and |G - G0| / G0."""

    inputs: Any
    amplitudes: Any
    encodings: Any
    errors: Any


def joint_loss(network: Network, batch: Batch) -> Array:
    """Relative amplitude error, cross-entropy, a likelihood for the deviation, and P1 + P2."""
    output = jax.vmap(network)(batch.inputs)
    power = jnp.abs(output.mean - batch.amplitudes) / batch.amplitudes
    # With the mean held fixed, the likelihood calibrates the deviation and nothing else.
    mean = jax.lax.stop_gradient(output.mean)
    likelihood = norm.logpdf(batch.amplitudes, mean, output.deviation)
    fit = power - RATE_WEIGHT * _log_rate(output, batch.encodings) - LIKELIHOOD_WEIGHT * likelihood
    violations = jax.nn.relu(-slopes(network, batch.anywhere)).sum(axis=1)
    loss: Array = fit.mean() + batch.monotonicity_weight * violations.mean()
    return loss


def slopes(network: Network, inputs: Array) -> Array:
    """The derivatives of log amplitude by goodput and by power-up delay, examples by 2."""

    def log_amplitude(pair: Array, example: Array) -> Array:
        changed = jnp.concatenate(
            [example[:POWER_UP], pair[1:], example[POWER_UP + 1 : GOODPUT], pair[:1]]
        )
        return jnp.log(network(changed).mean)

    pairs = jnp.stack([inputs[:, GOODPUT], inputs[:, POWER_UP]], axis=1)
    derivatives: Array = jax.vmap(jax.grad(log_amplitude))(pairs, inputs)
    return derivatives


def online_loss(network: Network, window: Window) -> Array:
    """Make the decisions that missed the goodput most less likely, and favour low power.

    The window's mean error is subtracted. Without that baseline every decision is pushed away
    from, and the deviation grows without end.
    """
    output = jax.vmap(network)(window.inputs)
    log_likelihood = _log_rate(output, window.encodings)
    log_likelihood += norm.logpdf(window.amplitudes, output.mean, output.deviation)
    errors = window.errors - window.errors.mean()
    loss: Array = (log_likelihood * errors + POWER_WEIGHT * output.mean**2).sum()
    return loss


def _log_rate(output: Output, encodings: Array) -> Array:
    return jnp.take_along_axis(output.log_rates, encodings[:, None], axis=1)[:, 0]
