"""The loop that every mesh model is trained in, with checkpoints to resume from."""

import math
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import optax

from airthrift.arrays import Floats
from airthrift.errors import InputError
from airthrift.learning.training import Loss, Trainer
from airthrift.learning.weights import from_tensors, to_tensors
from airthrift.mesh.learned.models import Design, Model, Net, read_model_file
from airthrift.progress import Progress, silent

CHECKPOINT_EVERY_S = 5.0
_WARM_UP_PARTS = 20


class Course(Protocol):
    """One objective: its examples, its loss and its Lagrange multipliers."""

    design: Design
    learning_rate: float
    loss: Loss[Net]
    multipliers: dict[str, Floats]
    """All that a course remembers between lessons."""

    def teach(
        self, trainer: Trainer[Net], rate: float, done: float, random: np.random.Generator
    ) -> dict[str, float]:
        """Update the weights and the multipliers, and return the figures to plot."""


@dataclass(frozen=True, eq=False)
class Trained:
    """A model and how its training went."""

    model: Model
    history: dict[str, list[float]]
    """Each figure at each step."""
    resumed_at: int


def run_course(
    course: Course,
    steps: int,
    seed: int,
    *,
    start: Net | None = None,
    settings: Mapping[str, object] | None = None,
    checkpoint: Path | None = None,
    progress: Progress = silent,
) -> Trained:
    """Train. A run that resumes from its ``checkpoint`` ends with the same weights as a whole one.

    ``settings`` is whatever else decides the result; it is stored, and must match to resume.
    """
    trainer = _Resumable(course, start, {"steps": steps, "seed": seed, **(settings or {})}, seed)
    if checkpoint and checkpoint.exists():
        trainer.restore(checkpoint)
    resumed_at, saved_at = len(next(iter(trainer.history.values()), [])), -math.inf
    warm_up = steps // _WARM_UP_PARTS + 1
    schedule = optax.warmup_cosine_decay_schedule(0.0, course.learning_rate, warm_up, steps + 2)
    rates = np.asarray(schedule(np.arange(steps) + 1)).tolist()
    for step in range(resumed_at, steps):
        progress("training", step / steps)
        random = np.random.default_rng([seed, step])
        for name, value in course.teach(trainer, rates[step], step / steps, random).items():
            trainer.history.setdefault(name, []).append(float(value))
        if checkpoint and time.monotonic() - saved_at >= CHECKPOINT_EVERY_S:
            trainer.save(checkpoint)
            saved_at = time.monotonic()
    return Trained(trainer.trained_model(), trainer.history, resumed_at)


class _Resumable(Trainer[Net]):
    """A checkpoint is a model file that also has the optimiser, the multipliers and the history."""

    def __init__(
        self, course: Course, start: Net | None, settings: Mapping[str, object], seed: int
    ) -> None:
        super().__init__(start or course.design.build(seed), course.loss)
        self._course, self._settings = course, settings
        self.history: dict[str, list[float]] = {}

    def trained_model(self) -> Model:
        return Model(self._course.design, self.model, self._settings)

    def save(self, path: Path) -> None:
        state = to_tensors((self._state, self._course.multipliers), "state.")
        history = {
            f"history.{place:03}.{name}": np.array(values)
            for place, (name, values) in enumerate(self.history.items())
        }
        self.trained_model().save(path, {**state, **history})

    def restore(self, path: Path) -> None:
        file, course = read_model_file(path), self._course
        if file.metadata != {**asdict(course.design), "training": self._settings}:
            raise InputError(
                f"{path}: this checkpoint is of a run with other settings or networks. "
                "Repeat that command to finish it, delete the file, or choose another output"
            )
        self.model = from_tensors(self.model, file)
        self._state, multipliers = from_tensors((self._state, course.multipliers), file, "state.")
        course.multipliers = {name: np.array(values) for name, values in multipliers.items()}
        for key in sorted(key for key in file.tensors if key.startswith("history.")):
            self.history[key.split(".", 2)[2]] = file.tensors[key].tolist()
