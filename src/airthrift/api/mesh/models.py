"""``mesh train``."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from airthrift.api.mesh.setup import Setup
from airthrift.api.outputs import REPORT_FILE
from airthrift.files.atomic import write_file
from airthrift.learning.weights import count_weights
from airthrift.mesh.schedulers.registry import MODEL_FILE
from airthrift.mesh.training import recipes
from airthrift.mesh.training.loop import Trained
from airthrift.progress import Progress, silent

CHECKPOINT_FILE = "checkpoint.safetensors"

_SUMMARY_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """A finished training, and where its model is."""

    trained: Trained
    path: Path
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        """The design, and each figure's mean over the first and the last tenth of the steps."""
        model, figures = self.trained.model, {}
        for name, values in self.trained.history.items():
            part = max(1, round(_SUMMARY_SHARE * len(values)))
            figures[name] = {"first": np.mean(values[:part]), "last": np.mean(values[-part:])}
        return {
            "model": str(self.path),
            **asdict(model.design),
            **model.training,
            "weights": count_weights(model.net),
            "resumed_at_step": self.trained.resumed_at,
            "figures": figures,
        }


def train(
    files: Sequence[str | Path] = (),
    recipe: recipes.Recipe | None = None,
    setup: Setup | None = None,
    *,
    output: str | Path,
    progress: Progress = silent,
) -> TrainedModel:
    """Train on generated networks, or on those in ``files``.

    The folder ``output`` gets the model and a report. Until then it holds a checkpoint, from which
    the same call resumes.
    """
    from airthrift.report.mesh_training import training_report

    folder, files = Path(output), [files] if isinstance(files, str | Path) else files
    problems = [(setup or Setup()).problem(file) for file in files]
    trained = recipes.train(
        recipe or recipes.Recipe(), problems, folder / CHECKPOINT_FILE, progress
    )
    notices = tuple(notice for problem in problems for notice in problem.network.notices)
    result = TrainedModel(trained, trained.model.save(folder / MODEL_FILE), notices)
    write_file(folder / REPORT_FILE, training_report(result.to_json(), trained.history))
    (folder / CHECKPOINT_FILE).unlink(missing_ok=True)
    return result
