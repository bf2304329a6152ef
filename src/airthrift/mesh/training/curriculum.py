"""The generated networks that models are trained on."""

import numpy as np

from airthrift.mesh.deployment import Deployment, generate
from airthrift.mesh.problem import Problem
from airthrift.mesh.routing import shortest_routes
from airthrift.mesh.simulation import Conditions

Exercise = tuple[Problem, Conditions]

MAX_NODES = 100

FIRST_SEED = 2**32
"""Training networks have seeds from here on, beyond any that a command or benchmark accepts."""


def mixed_exercises(count: int, seed: int) -> list[Exercise]:
    """Networks of 20 to ``MAX_NODES`` nodes, of many kinds, under heavy load."""
    random = np.random.default_rng([seed, FIRST_SEED])
    return [_draw_exercise(random) for _ in range(count)]


def _draw_exercise(random: np.random.Generator) -> Exercise:
    nodes = round(20 * (MAX_NODES / 20) ** random.random() ** 0.8)
    sinks = 2 if nodes > 60 and random.random() < 0.2 else 1
    multi_link = round(nodes * random.choice([0.0, 0.05, 0.17], p=[0.55, 0.15, 0.3]))
    is_lossy = random.random() < 0.06
    deployment = Deployment(
        nodes - sinks - multi_link,
        multi_link,
        sinks,
        radio="802.15.4" if is_lossy else "paper",
        side_m=None if is_lossy else 100 * np.sqrt(nodes / 30) * random.uniform(0.65, 1.1),
    )
    network = generate(deployment, FIRST_SEED + int(random.integers(FIRST_SEED)))
    problem = Problem(
        network,
        shortest_routes(network),
        "receiver" if random.random() < 0.1 else "acknowledged",
        int(random.choice([1, 2, 4], p=[0.72, 0.14, 0.14])),
    )
    conditions = Conditions(
        load=random.uniform(0.87, 0.95),
        traffic="bursty" if random.random() < 0.06 else "poisson",
        fading=random.uniform(2, 8) if random.random() < 0.08 and not is_lossy else None,
    )
    return problem, conditions
