"""The files of an export, and the templates that they come from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import jinja2

from airthrift.errors import InputError
from airthrift.files.atomic import write_file

MARK = "Written by airthrift mesh export"
"""Stands in each file that has a name which a user's own project may have too."""


@dataclass(frozen=True)
class Bundle:
    """Text files by their relative paths."""

    firmware: str
    """What the files are written for, with its version."""
    files: Mapping[str, str]
    notices: tuple[str, ...] = ()

    def write(self, folder: str | Path) -> None:
        """Write the files, unless one would replace a file that no export wrote."""
        for name, text in self.files.items():
            path = Path(folder) / name
            if MARK in text and not _is_replaceable(path):
                raise InputError(
                    f"{path}: exists and was not written by an export, so it is left alone; "
                    "export to another folder"
                )
        for name, text in self.files.items():
            write_file(Path(folder) / name, text)


def _is_replaceable(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return MARK.encode() in file.read(4096)
    except OSError:
        return True  # absent, or else writing it will name the cause


def _comment(text: str) -> str:
    """A user's name, cut down to characters that can end no comment and start no trigraph."""
    return re.sub(r"[^A-Za-z0-9 .:_+-]", "_", text[:60])


def _bytes(address: bytes) -> str:
    return "{ " + ", ".join(f"0x{byte:02x}" for byte in address) + " }"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("airthrift.mesh.export"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {"comment": _comment, "bytes": _bytes}


def render_folder(folder: str, **context: object) -> dict[str, str]:
    """Fill each template in a folder of ``templates``. A user's text must pass ``comment``."""
    return {
        name.removeprefix(f"{folder}/").removesuffix(".jinja"): _TEMPLATES.get_template(
            name
        ).render(mark=MARK, **context)
        for name in _TEMPLATES.list_templates()
        if name.startswith(f"{folder}/")
    }
