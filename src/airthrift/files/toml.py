"""The TOML files in which users describe scenarios, readers and studies."""

import tomllib
from pathlib import Path
from typing import Any

from airthrift.errors import InputError
from airthrift.files.text import read_text

MAX_TOML_BYTES = 2**20


def read_toml(path: str | Path) -> dict[str, Any]:
    """The top-level table of a TOML file."""
    try:
        return tomllib.loads(read_text(path, MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
