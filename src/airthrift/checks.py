"""Checks of a user's arguments, in the same words everywhere."""

import math
from collections.abc import Collection

from airthrift.errors import InputError


def require_within(name: str, value: float | None, low: float, high: float = math.inf) -> None:
    """Refuse a number outside ``low`` to ``high``, or NaN. ``None`` is a value left out."""
    if value is not None and not low <= value <= high:
        span = f"{low:,.12g} or more" if high == math.inf else f"from {low:,.12g} to {high:,.12g}"
        raise InputError(f"{name} must be {span}, not {value}")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse a word that is not among ``choices``."""
    if value not in choices:
        raise InputError(f"{name} is one of {', '.join(choices)}, not {value!r}")
