"""The TOML files in which users describe scenarios, readers and studies."""

import re
import tomllib
from pathlib import Path
from typing import Any

from airthrift.errors import InputError
from airthrift.files.text import read_text

MAX_TOML_BYTES = 2**20

_DEEP_KEY = re.compile(r"(?:\.[^.,\n]+){100}")
"""The parser's time grows with the square of a key's parts."""


def read_toml(path: str | Path) -> dict[str, Any]:
    """The top-level table of a TOML file."""
    text = read_text(path, MAX_TOML_BYTES)
    if _DEEP_KEY.search(text):
        raise InputError(f"{path}: a key is nested deeper than the limit of 100 levels")
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
