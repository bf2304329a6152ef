"""Tasks by name, and calling one with a run's flat parameters.

A task is a function that takes ``seed`` and returns a flat dictionary, or a list of them. Where
an argument is a dataclass, its fields are parameters.
"""

import dataclasses
import inspect
import math
import pkgutil
import typing
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from airthrift.errors import InputError
from airthrift.files.documents import validate
from airthrift.files.plugins import is_plugin, load_plugin

Row = dict[str, Any]

TASKS = {
    "mesh.plan": "airthrift.study.mesh_tasks:plan",
    "mesh.simulate": "airthrift.study.mesh_tasks:simulate",
    "mesh.paper": "airthrift.mesh.training.reproduction:reproduce",
    "backscatter.compare": "airthrift.backscatter.comparison.trials:trial",
    "backscatter.relocation": "airthrift.backscatter.comparison.relocation:relocation",
    "backscatter.ablation": "airthrift.backscatter.comparison.ablation:ablation",
    "backscatter.tuning": "airthrift.backscatter.comparison.ablation:tuned_trial",
}


def perform(task: str, parameters: Mapping[str, Any]) -> tuple[list[Row], str | None]:
    """The rows of one run, or the reason why it failed. This is what a worker calls."""
    try:
        result = bind(task, parameters, task)()
        rows = [result] if isinstance(result, Mapping) else result
        return [{str(name): _cell(name, row[name]) for name in row} for row in rows], None
    except (Exception, SystemExit) as error:
        return [], f"{type(error).__name__}: {error}"


def bind(task: str, parameters: Mapping[str, Any], source: str) -> Callable[[], Any]:
    """The call that ``parameters`` stand for, once their names and types have been checked."""
    if task not in TASKS and not is_plugin(task):
        raise InputError(f"{source}: the task is {', '.join(TASKS)} or FILE.py:NAME, not {task!r}")
    function = load_plugin(task) if is_plugin(task) else pkgutil.resolve_name(TASKS[task])
    types, known = typing.get_type_hints(function), {"seed"}
    arguments: dict[str, Any] = {}
    for name, argument in inspect.signature(function).parameters.items():
        kind = types.get(name, Any)
        if argument.kind is argument.VAR_KEYWORD:
            arguments |= {
                key: parameters[key] for key in parameters.keys() - known - arguments.keys()
            }
            arguments["seed"] = parameters["seed"]
            known |= parameters.keys()
        elif isinstance(kind, type) and dataclasses.is_dataclass(kind):
            fields = {field.name for field in dataclasses.fields(kind)}
            known |= fields
            arguments[name] = validate(
                kind, {key: parameters[key] for key in fields & parameters.keys()}, source
            )
        elif name in parameters:
            arguments[name] = validate(kind, parameters[name], f"{source}: {name}")
        elif argument.default is argument.empty:
            raise InputError(f"{source}: the grid needs a value for {name}")
        known.add(name)
    if unknown := sorted(parameters.keys() - known):
        raise InputError(
            f"{source}: {unknown[0]} is no parameter of the task, which takes "
            f"{', '.join(sorted(known - {'seed'}))}"
        )
    return partial(function, **arguments)


def _cell(name: str, value: Any) -> str | float | None:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, int | float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str):
        return value
    raise TypeError(f"the result {name} is a {type(value).__name__}, not a number or text")
