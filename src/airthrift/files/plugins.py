"""A user's own class or function, named as ``FILE.py:NAME``."""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from airthrift.errors import InputError
from airthrift.files.text import read_text


def is_plugin(name: str) -> bool:
    """Whether ``name`` points into a Python file rather than at something built in."""
    return name.endswith(".py") or ".py:" in name


def load_plugin(reference: str) -> Any:
    """Run the file, once for each content, and return what it defines under the name."""
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"{reference}: name what to take from the file, as in {reference}:MyClass")
    module = _module(Path(file).resolve())
    if not callable(found := getattr(module, name, None)):
        defined = [
            key
            for key, value in vars(module).items()
            if getattr(value, "__module__", None) == module.__name__
        ]
        raise InputError(f"{file}: defines no {name}, only {', '.join(defined) or 'nothing'}")
    return found


def load_class(reference: str, arguments: Sequence[str], methods: Sequence[str]) -> Any:
    """Load a class that is made from ``arguments`` and has ``methods``, such as "run(a, b)"."""
    kind = load_plugin(reference)
    for method in methods:
        if not callable(getattr(kind, method.partition("(")[0], None)):
            raise InputError(f"{reference}: it must be a class with a method {method}")
    try:
        inspect.signature(kind).bind(*arguments)
    except TypeError as error:
        call = f"{kind.__name__}({', '.join(arguments)})"
        raise InputError(f"{reference}: it must be made as {call} ({error})") from None
    return kind


def _module(path: Path) -> ModuleType:
    source = read_text(path)
    name = "airthrift_plugin_" + hashlib.sha256(f"{path}{source}".encode()).hexdigest()[:16]
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)  # dataclasses look their module up here
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except Exception as error:
            del sys.modules[name]
            lines = [
                f.lineno
                for f in traceback.extract_tb(error.__traceback__)
                if f.filename == str(path)
            ]
            place = f", line {lines[-1]}" if lines else ""
            raise InputError(f"{path}{place}: {type(error).__name__}: {error}") from error
    return sys.modules[name]
