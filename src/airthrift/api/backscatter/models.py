"""``backscatter collect``, ``train``, ``evaluate`` and ``predict``."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from airthrift.api.backscatter.reading import reading
from airthrift.backscatter.formats.sample_files import read_samples
from airthrift.backscatter.formats.samples import (
    Sample,
    SampleSet,
    by_position,
    merge,
    write_samples,
)
from airthrift.backscatter.link import ENCODINGS, PowerLimits, Reader
from airthrift.backscatter.model import Model, read_model, shipped_model
from airthrift.backscatter.training import evaluation
from airthrift.backscatter.training.selection import informative
from airthrift.errors import CheckError, InputError
from airthrift.progress import Progress, silent

MAX_LEVELS, MAX_DWELL_S, MAX_ROUNDS, MAX_STEPS = 1000, 600.0, 10_000, 10**6
_MAX_FOLDS = 10


@dataclass(frozen=True)
class _Result:
    notices: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"notices": [*self.notices]}


@dataclass(frozen=True)
class Collection(_Result):
    """``sweep`` holds each sample's position, power, encoding and goodput."""

    source: str
    samples: int
    sweep: list[dict[str, Any]]
    output: str | None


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


def collect(
    reader: str | Reader,
    output: str | Path | None = None,
    *,
    levels: int = 16,
    dwell_s: float | None = None,
    rounds: int = 1,
    limits: PowerLimits | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Collection:
    """Sweep a reader's power, finding the best rate at each level, then close the reader.

    ``dwell_s`` is the time at each power and rate: by default 0.5 s, or 5 s for tags that store
    energy. Each round is a new position: in the simulator, a new room. What has been measured is
    saved even if the sweep is interrupted.
    """
    from airthrift.backscatter.training.sweep import sweep  # loads Numba

    _require("levels", levels, 2, MAX_LEVELS)
    _require("rounds", rounds, 1, MAX_ROUNDS if isinstance(reader, str) else 1)
    _require("dwell_s", 1.0 if dwell_s is None else dwell_s, 0.01, MAX_DWELL_S)
    samples: list[Sample] = []
    try:
        for number in range(rounds):
            with reading(reader, limits, seed + number) as opened:
                able = opened.capabilities
                each_s = dwell_s or (5.0 if able.measures_power_up else 0.5)
                for sample in sweep(opened, str(seed + number), levels, each_s, progress):
                    samples.append(sample)
    finally:
        if samples and output is not None:
            write_samples(output, SampleSet(str(reader), tuple(samples), able.max_power_dbm))
    if not samples:
        raise CheckError("no tag was read at any power; move one closer to the antenna")
    rows = [
        {
            "position": each.position,
            "power_dbm": round(able.max_power_dbm + 20.0 * math.log10(each.amplitude), 2),
            "encoding": ENCODINGS[each.encoding],
            "reads_per_s": each.reads_per_s,
        }
        for each in samples
    ]
    return Collection((), able.source, len(samples), rows, None if output is None else str(output))


def train(
    data: str | Path | Sequence[str | Path],
    output: str | Path | None = None,
    *,
    steps: int = 3000,
    seed: int = 0,
    progress: Progress = silent,
) -> Training:
    """Fit airthrift's curves and train RAScatter's network on one or more sets of samples."""
    _require("steps", steps, 1, MAX_STEPS)
    merged = merge(
        [read_samples(path) for path in ([data] if isinstance(data, str | Path) else data)]
    )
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
    _require("steps", steps, 1, MAX_STEPS)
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


def _require(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be from {low:g} to {high:,g}, not {value:g}")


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
