"""The paper's network with one part changed, trained and then tested in other rooms."""

from functools import lru_cache

import equinox as eqx
import jax.numpy as jnp
import numpy as np

from airthrift.backscatter.comparison.oracle import Stage
from airthrift.backscatter.comparison.trials import DURATION_S, Contest, Row
from airthrift.backscatter.model import Architecture, Model, shipped_model
from airthrift.backscatter.neural.inference import load_network
from airthrift.backscatter.neural.inputs import GOODPUT, POWER_UP
from airthrift.backscatter.neural.losses import slopes
from airthrift.backscatter.neural.rascatter import RascatterController, Tuning
from airthrift.backscatter.physics.scenario import load_scenario
from airthrift.backscatter.readers.simulated import POWERS_DBM
from airthrift.backscatter.training.evaluation import error_rows, network_predictor, pooled
from airthrift.backscatter.training.fitting import Recipe, train_model
from airthrift.backscatter.training.shipped import simulated_samples
from airthrift.learning.weights import count_weights

_TEST_SAMPLES = 600
_LOOP_ROOMS, _LOOP_OBJECTIVE = 6, 0.6


def ablation(
    seed: int,
    samples: int = 800,
    conv_layers: int = 2,
    dense_layers: int = 3,
    weighting: bool = True,
    modular: bool = True,
    monotone: bool = True,
    steps: int = Recipe.steps,
) -> Row:
    """Train one network from ``seed``; test its predictions, its monotonicity and its loop."""
    shape = Architecture(conv_layers, dense_layers, weighting, modular)
    model = _trained(Recipe(shape, monotone, steps, seed), samples)
    unseen = simulated_samples(_TEST_SAMPLES, first_seed=0)
    network, scaling = load_network(model)
    inputs = np.stack([scaling.inputs(each.channel, each.reads_per_s) for each in unseen])
    # Objectives and delays are paired anew, as they are when a user asks for any goodput.
    for column in GOODPUT, POWER_UP:
        inputs[:, column] = np.random.default_rng(column).permutation(inputs[:, column])
    by_goodput, by_delay = (np.asarray(_slopes(network, jnp.asarray(inputs))) < 0).mean(axis=0)
    loops = [_run("office", _LOOP_OBJECTIVE, room, model, Tuning()) for room in range(_LOOP_ROOMS)]
    return (
        {"seed": seed, "samples": samples, **vars(shape), "monotone": monotone}
        | pooled(error_rows("network", network_predictor(model), unseen))
        | {"goodput_violations": float(by_goodput), "delay_violations": float(by_delay)}
        | {"weights": count_weights(network), "score": float(np.mean([r["score"] for r in loops]))}
    )


def tuned_trial(scenario: str, objective: float, seed: int, tuning: Tuning) -> Row:
    """The shipped ``rascatter`` with other constants."""
    row = _run(scenario, objective, seed, shipped_model(), tuning)
    return row | {"goodput_error": abs(row["goodput_ratio"] - 1.0)}


def _run(scenario: str, objective: float, seed: int, model: Model, tuning: Tuning) -> Row:
    contest = Contest.of(Stage(load_scenario(scenario), seed, DURATION_S), objective)
    controller = RascatterController(contest.stage.reader().capabilities, model, seed, tuning)
    return contest.measure(controller) | {"refinements": controller.refinements}


@lru_cache(maxsize=8)
def _trained(recipe: Recipe, samples: int) -> Model:
    return train_model(simulated_samples(samples), POWERS_DBM[-1], recipe)


_slopes = eqx.filter_jit(slopes)
