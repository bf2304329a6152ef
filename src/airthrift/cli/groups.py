"""Options that several commands share, declared once as the fields of a dataclass."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass argument, and hand ``command`` the instances."""
    own = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(parameter.annotation).parameters
        for name, parameter in own.items()
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation)
    }

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        instances = {
            name: own[name].annotation(**{field: arguments.pop(field) for field in fields})
            for name, fields in groups.items()
        }
        command(**instances, **arguments)

    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, parameter in own.items()
        for each in (groups[name].values() if name in groups else [parameter])
    ]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
