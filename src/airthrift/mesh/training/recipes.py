"""What to train on, and for how long, for each objective."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import get_args

from airthrift.checks import require_choice, require_within
from airthrift.errors import InputError
from airthrift.mesh.learned.models import Objective, shipped_model
from airthrift.mesh.problem import Problem
from airthrift.mesh.simulation import Conditions
from airthrift.mesh.training import primal_dual
from airthrift.mesh.training.curriculum import mixed_exercises
from airthrift.mesh.training.delay import DelayCourse
from airthrift.mesh.training.independent_sets import FEW_ROUNDS, IndependentSetCourse
from airthrift.mesh.training.loop import Course, Trained, run_course
from airthrift.mesh.training.paper_setting import (
    architecture_named,
    paper_scenario,
    training_deployments,
)
from airthrift.progress import Progress, silent

MAX_STEPS = 1_000_000
MAX_ROUNDS = 256

_DELAY_NETWORKS = 600
_DELAY_STEPS = 700
_SHALLOW_STEPS, _DEEP_STEPS = 10_000, 2_500
_TUNING = 0.25
"""Tuning a shipped model takes this share of the steps and of the learning rate."""

_SHIPPED = {"delay": ["hetgnn"], "paper": ["hetgnn-paper"], "independent-set": ["gnn", "gnn-3"]}


@dataclass(frozen=True)
class Recipe:
    """The defaults give the shipped ``hetgnn``."""

    objective: Objective = "delay"
    architecture: str = "hetgnn"
    """For the paper's objective: its model, one of its baselines, or an ablation."""
    rounds: int = 32
    """For independent sets: the rounds of messages."""
    load: float = 0.9
    """For delay on one's own networks: the load to train at."""
    steps: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("the objective", self.objective, get_args(Objective))
        for name, objective in [("architecture", "paper"), ("rounds", "independent-set")]:
            if self.objective != objective and getattr(self, name) != getattr(Recipe, name):
                raise InputError(f"--{name} is for --objective {objective}")
        require_within("rounds", self.rounds, 2, MAX_ROUNDS)
        require_within("steps", self.steps, 1, MAX_STEPS)


def train(
    recipe: Recipe,
    problems: Sequence[Problem] = (),
    checkpoint: Path | None = None,
    progress: Progress = silent,
) -> Trained:
    """Train on generated networks, or tune the shipped model of that design to ``problems``."""
    progress("preparing networks", 0.0)
    course, steps = _course(recipe, problems)
    shipped = map(shipped_model, _SHIPPED[recipe.objective] if problems else [])
    start = next((model.net for model in shipped if model.design == course.design), None)
    if start is not None:
        steps, course.learning_rate = round(_TUNING * steps), _TUNING * course.learning_rate
    settings = {"networks": _digest(problems) if problems else "generated", "load": recipe.load}
    return run_course(
        course,
        recipe.steps or steps,
        recipe.seed,
        start=start,
        settings=settings,
        checkpoint=checkpoint,
        progress=progress,
    )


def _course(recipe: Recipe, problems: Sequence[Problem]) -> tuple[Course, int]:
    if recipe.objective == "independent-set":
        steps = _SHALLOW_STEPS if recipe.rounds <= FEW_ROUNDS else _DEEP_STEPS
        return IndependentSetCourse(recipe.rounds, [each.conflicts for each in problems]), steps
    if recipe.objective == "paper":
        shape = architecture_named(recipe.architecture)
        own = [paper_scenario(problem) for problem in problems]
        course = primal_dual.PrimalDualCourse(own or training_deployments(recipe.seed), shape)
        return course, primal_dual.DEFAULT_STEPS
    exercises = [(problem, Conditions(recipe.load)) for problem in problems]
    return DelayCourse(exercises or mixed_exercises(_DELAY_NETWORKS, recipe.seed)), _DELAY_STEPS


def _digest(problems: Sequence[Problem]) -> str:
    """Tells a checkpoint of these networks from one of others."""
    digest = hashlib.sha256()
    for problem in problems:
        hops = problem.routes.hops
        for array in (*asdict(hops).values(), problem.conflicts.indices, problem.network.traffic):
            digest.update(array.tobytes())
        digest.update(str(problem.channels).encode())
    return digest.hexdigest()[:16]
