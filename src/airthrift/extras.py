"""Libraries that only some users need."""

import importlib.util

from airthrift.errors import InputError


def require_extra(extra: str, module: str, purpose: str) -> None:
    """Say how to install ``extra`` if its ``module`` is absent."""
    if importlib.util.find_spec(module) is None:
        raise InputError(
            f"{purpose} needs the {extra} extra; in a clone of airthrift, run: "
            f'pip install ".[{extra}]"'
        )
