"""``backscatter train``, ``evaluate`` and ``predict``."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from airthrift.api.outputs import protect
from airthrift.backscatter.formats.sample_files import read_samples
from airthrift.backscatter.formats.samples import (
    Sample,
    SampleSet,
    by_position,
    merge,
)
from airthrift.backscatter.link import ENCODINGS
from airthrift.backscatter.model import Model, read_model, shipped_model
from airthrift.backscatter.training import evaluation
from airthrift.backscatter.training.selection import informative
from airthrift.checks import require_within
from airthrift.errors import InputError
from airthrift.progress import Progress, silent

MAX_STEPS = 10**6
_MAX_FOLDS = 10


@dataclass(frozen=True)
class _Result:
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"notices": [*self.notices]}


@dataclass(frozen=True)
class Training(_Result):
    """``errors`` are each predictor's on the training samples themselves."""

    samples: int
    positions: int
    errors: dict[str, dict[str, float]]
    output: str | None


@dataclass(frozen=True)
class Evaluation(_Result):
    """Each predictor's ``errors`` over all samples, and those of each of the ``positions``."""

    held_out: bool
    errors: dict[str, dict[str, float]]
    positions: list[dict[str, Any]]


@dataclass(frozen=True)
class Predictions(_Result):
    """For each sample: its name, the amplitude, and the rate as an index and by name."""

    predictions: list[dict[str, Any]]


def train(
    data: str | Path | Sequence[str | Path],
    output: str | Path | None = None,
    *,
    steps: int = 3000,
    seed: int = 0,
    progress: Progress = silent,
) -> Training:
    """Fit airthrift's curves and train RAScatter's network on one or more sets of samples."""
    require_within("steps", steps, 1, MAX_STEPS)
    paths = [data] if isinstance(data, str | Path) else data
    for path in paths:
        protect(path, output)
    merged = merge([read_samples(path) for path in paths])
    samples = informative(merged.samples)
    model = _train(merged, samples, steps, seed, progress)
    if output is not None:
        model.save(output)
    notices = list(merged.notices)
    if unused := len(merged.samples) - len(samples):
        notices.append(f"{unused} samples were left out: no reads, a worse rate, or spare power")
    errors = _pooled(_error_rows(model, samples))
    saved = None if output is None else str(output)
    return Training(tuple(notices), len(samples), len(by_position(samples)), errors, saved)


def evaluate(
    model: str | Path | None,
    data: str | Path,
    *,
    steps: int = 3000,
    seed: int = 0,
    progress: Progress = silent,
) -> Evaluation:
    """Test a model on samples. With no model, hold out each position and train on the others.

    Over ten positions are held out in ten groups.
    """
    require_within("steps", steps, 1, MAX_STEPS)
    trained = None if model is None else _open_model(model)
    merged = read_samples(data)
    samples = informative(merged.samples)
    if not samples:
        raise InputError(f"{data}: no sample has any reads")
    if trained is not None:
        rows = _error_rows(trained, samples)
        return Evaluation(merged.notices, False, _pooled(rows), rows)
    positions = sorted(by_position(samples), key=lambda name: (len(name), name))
    if len(positions) < 2:
        raise InputError(f"{data}: holding a position out takes at least two positions")
    rows, folds = [], min(len(positions), _MAX_FOLDS)
    for fold in range(folds):
        progress("holding out each position", fold / folds)
        held = set(positions[fold::folds])
        rest = [each for each in samples if each.position not in held]
        unseen = [each for each in samples if each.position in held]
        rows += _error_rows(_train(merged, rest, steps, seed, silent), unseen)
        rows += evaluation.error_rows("line", evaluation.line_predictor(rest), unseen)
    return Evaluation(merged.notices, True, _pooled(rows), rows)


def predict(model: str | Path, data: str | Path, *, network: bool = False) -> Predictions:
    """The median amplitude and the rate that reach each sample's goodput; its labels are unread.

    The prediction is airthrift's, or with ``network`` that of RAScatter's network.
    """
    trained, unlabelled = _open_model(model), read_samples(data, labelled=False)
    curves = trained.curves
    answer = (
        evaluation.network_predictor(trained) if network else evaluation.curve_predictor(curves)
    )
    rows = []
    for sample in unlabelled.samples:
        amplitude, rate = answer(sample)
        if not 0.0 < amplitude <= 1.0:
            raise InputError(f"{model}: the model is damaged: it predicts {amplitude:g}")
        row = {"sample": sample.name, "amplitude": amplitude, "rate": rate}
        rows.append(row | {"encoding": ENCODINGS[rate], "in_range": curves.covers(sample.channel)})
    notices = unlabelled.notices
    if outside := sum(not row["in_range"] for row in rows):
        notices += (f"{outside} samples lie outside the model's training range",)
    return Predictions(notices, rows)


def _open_model(model: str | Path) -> Model:
    return shipped_model() if model == "shipped" else read_model(model)


def _train(
    data: SampleSet, samples: list[Sample], steps: int, seed: int, progress: Progress
) -> Model:
    if not samples:
        raise InputError(f"{data.source}: no sample has any reads")
    from airthrift.backscatter.training.fitting import Recipe, train_model  # loads JAX

    return train_model(samples, data.reference_dbm, Recipe(steps=steps, seed=seed), progress)


def _error_rows(model: Model, samples: list[Sample]) -> list[dict[str, Any]]:
    rows = evaluation.error_rows("airthrift", evaluation.curve_predictor(model.curves), samples)
    return rows + evaluation.error_rows("rascatter", evaluation.network_predictor(model), samples)


def _pooled(rows: list[dict[str, Any]]) -> dict[str, dict[str, float]]:
    names = dict.fromkeys(row["predictor"] for row in rows)
    return {
        name: evaluation.pooled([row for row in rows if row["predictor"] == name]) for name in names
    }
