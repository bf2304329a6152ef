"""The study file, and the runs that it stands for."""

import hashlib
import json
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from itertools import product
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from airthrift.errors import InputError
from airthrift.files.documents import validate
from airthrift.files.plugins import is_plugin
from airthrift.files.toml import read_toml
from airthrift.study.tasks import bind

MAX_RUNS = 200_000

_Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Experiment(BaseModel):
    """One task over one grid. In ``grid`` a list is an axis, and any other value is fixed."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: str
    task: str
    seeds: (
        Annotated[int, Field(gt=0, le=MAX_RUNS)] | Annotated[list[_Seed], Field(min_length=1)]
    ) = 1
    grid: dict[str, JsonValue] = {}
    measures: list[str] = []
    """The results to report; by default all."""
    note: str = ""

    @property
    def axes(self) -> dict[str, list[Any]]:
        """The values of each parameter, with the seeds last."""
        seeds = list(range(self.seeds)) if isinstance(self.seeds, int) else self.seeds
        grid = {**self.grid, "seed": seeds}
        return {name: value if isinstance(value, list) else [value] for name, value in grid.items()}


class _Document(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    title: str | None = None
    experiment: Annotated[list[Experiment], Field(min_length=1)]


@dataclass(frozen=True)
class Run:
    """One call of a task."""

    key: str
    """Equal for runs with equal results: it covers the release, and the files that they name."""
    experiment: str
    parameters: dict[str, Any]
    """As the study file has them."""
    task: str
    arguments: dict[str, Any]
    """The parameters, with each file's name made absolute."""


@dataclass(frozen=True)
class Study:
    """What a study file holds."""

    path: Path
    title: str
    experiments: tuple[Experiment, ...]

    @cached_property
    def runs(self) -> tuple[Run, ...]:
        """Every run, checked against its task, in the order of the results."""
        return tuple(run for each in self.experiments for run in _runs(each, self.path))


def read_study(path: str | Path) -> Study:
    """Read a file with one experiment at its top level, or several as ``[[experiment]]``."""
    path, data = Path(path), read_toml(path)
    heading = {key: data.pop(key) for key in ("version", "title") if key in data}
    if "experiment" not in data:
        data = {"experiment": [validate(Experiment, {"name": path.stem, **data}, path)]}
    document = validate(_Document, heading | data, path)
    experiments = tuple(document.experiment)
    if len({each.name for each in experiments}) < len(experiments):
        raise InputError(f"{path}: two experiments have the same name")
    for each in experiments:
        _check_axes(each, path)
    runs = sum(math.prod(map(len, each.axes.values())) for each in experiments)
    if runs > MAX_RUNS:
        raise InputError(f"{path}: {runs:,} runs are over the limit of {MAX_RUNS:,} in a study")
    return Study(path, document.title or path.stem, experiments)


def _check_axes(experiment: Experiment, path: Path) -> None:
    if "seed" in experiment.grid:
        raise InputError(f"{path}: {experiment.name}: write seeds = N or [...] above the grid")
    for name, values in experiment.axes.items():
        if not values or len(set(map(json.dumps, values))) < len(values):
            raise InputError(f"{path}: {experiment.name}: {name} is empty or repeats a value")


def _runs(experiment: Experiment, path: Path) -> Iterator[Run]:
    @cache
    def locate(parameter: str, text: str) -> tuple[str, str]:
        return _located(parameter, text, path.parent)

    task, task_content = locate("task", experiment.task)
    axes, release = experiment.axes, version("airthrift")
    for values in product(*axes.values()):
        parameters = dict(zip(axes, values, strict=True))
        files = {
            name: locate(name, value)
            for name, value in parameters.items()
            if isinstance(value, str)
        }
        arguments = parameters | {name: absolute for name, (absolute, _) in files.items()}
        if parameters["seed"] == axes["seed"][0]:
            bind(task, arguments, f"{path}: {experiment.name}")
        identity = [
            release,
            task_content,
            parameters | {name: content for name, (_, content) in files.items()},
        ]
        key = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
        yield Run(key, experiment.name, parameters, task, arguments)


def _located(parameter: str, text: str, folder: Path) -> tuple[str, str]:
    """Text that names a file or a model's folder: with its full path, and with a digest of it."""
    name = text.rpartition(":")[0] if is_plugin(text) and ":" in text else text
    for file in _files_meant(parameter, name):
        with suppress(OSError, ValueError), (folder / file).open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
            return str((folder / name).resolve()) + text[len(name) :], f"{text} {digest}"
    return text, text


def _files_meant(parameter: str, name: str) -> list[PurePath]:
    """Where its content may lie. A word such as "office" is built in, whatever files lie about."""
    path = PurePath(name)
    if parameter == "scheduler":
        from airthrift.mesh.schedulers.registry import MODEL_FILE, NAMES  # loads Numba

        return [] if name in NAMES else [path, path / MODEL_FILE]
    return [path] if path.suffix or parameter in ("file", "model") else []
