"""Training both models on one set of samples."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import equinox as eqx
import numpy as np

from airthrift.backscatter.formats.samples import RESPONSE_SIZE, Sample
from airthrift.backscatter.model import Architecture, Model
from airthrift.backscatter.neural.inference import NETWORK_PREFIX
from airthrift.backscatter.neural.inputs import GOODPUT, POWER_UP, Scaling
from airthrift.backscatter.neural.losses import MONOTONICITY_WEIGHT, Batch, joint_loss
from airthrift.backscatter.neural.network import build_network
from airthrift.backscatter.training.curve_fitting import fit_goodput_model
from airthrift.learning.training import fit
from airthrift.learning.weights import to_tensors
from airthrift.progress import Progress, silent

_BATCH = 64
_LEARNING_RATE, _WEIGHT_DECAY = 1e-2, 1e-2
_RESPONSE_DROPOUT = 0.2


@dataclass(frozen=True)
class Recipe:
    """How the network is trained. ``monotone`` adds the paper's two penalties."""

    architecture: Architecture = field(default_factory=Architecture)
    monotone: bool = True
    steps: int = 3000
    seed: int = 0


def train_model(
    samples: Sequence[Sample],
    reference_dbm: float | None,
    recipe: Recipe,
    progress: Progress = silent,
) -> Model:
    """Fit airthrift's curves and train RAScatter's network."""
    scaling = Scaling.of(samples)
    inputs = np.stack([scaling.inputs(each.channel, each.reads_per_s) for each in samples])
    amplitudes = np.array([each.amplitude for each in samples], dtype=np.float32)
    encodings = np.array([each.encoding for each in samples], dtype=np.int32)
    penalty = np.float32(MONOTONICITY_WEIGHT if recipe.monotone else 0.0)
    random = np.random.default_rng(recipe.seed)

    def draw_batch(_: int) -> Batch:
        rows = random.integers(len(samples), size=_BATCH)
        batch = inputs[rows]
        # Commercial readers give no channel response, so the network must cope without one.
        batch[random.random(_BATCH) < _RESPONSE_DROPOUT, :RESPONSE_SIZE] = 0.0
        anywhere = batch.copy()
        anywhere[:, [GOODPUT, POWER_UP]] += random.normal(0.0, 0.5, (_BATCH, 2))
        return Batch(batch, amplitudes[rows], encodings[rows], anywhere, penalty)

    untrained = _build(recipe.architecture, np.uint32(recipe.seed))
    network, _ = fit(
        untrained, joint_loss, draw_batch, recipe.steps, _LEARNING_RATE, _WEIGHT_DECAY, progress
    )
    tensors = {"scaling.means": scaling.means, "scaling.spreads": scaling.spreads}
    tensors |= to_tensors(network, NETWORK_PREFIX)
    return Model.assemble(fit_goodput_model(samples), tensors, recipe.architecture, reference_dbm)


_build = eqx.filter_jit(build_network)
