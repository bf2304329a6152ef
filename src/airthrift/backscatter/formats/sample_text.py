"""Samples as text, one a line: a magnitude, I and Q, or a complex number like ``1-2j``."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airthrift.errors import InputError
from airthrift.files import cells
from airthrift.files.tables import MAX_TITLE_LINES

_CHUNK_CHARACTERS = 2**22
_MAX_COLUMNS = 3
_NUMBER_LINE = r"^[-+(.\u2212]*\d[-+\d.,;|eEij()\s\u2212]*$"
_COMPLEX = r"^\(?(.*?[\d.])\s*([-+])\s*([\d.]+(?:[eE][-+]?\d+)?)[ij]\)?$"


def read_sample_text(path: Path) -> Iterator[tuple[NDArray[np.number], float]]:
    """Yield blocks of samples, each with the share of the file that has been read.

    Titles, remarks and empty lines are passed over, as is a first column of times or indices.
    """
    separator, width, counts_up = None, 0, False
    for rows, done in _chunks(path):
        if separator is None:
            rows = _below_title(rows, path)
            separator = _separator(rows["text"], path)
        if separator == "complex":
            parts = rows["text"].str.replace(_COMPLEX, "${1};${2}${3}").str.split(";")
        elif separator == " ":
            parts = rows["text"].str.extract_all(r"\S+")
        else:
            parts = rows["text"].str.split(separator)
        usual = width or int(parts.list.len().mode().sort()[-1])
        columns = _columns(parts, rows, usual, separator != ",", path)
        if not width:
            width = len(columns)
            counts_up = width > 1 and bool(np.all(np.diff(columns[0]) > 0))
        columns = columns[counts_up:]
        if len(columns) > 2:
            raise InputError(f"{path}: has {width} columns; give a magnitude, or I and Q, a line")
        yield (columns[0] if len(columns) == 1 else columns[0] + 1j * columns[1]), done


def _chunks(path: Path) -> Iterator[tuple[pl.DataFrame, float]]:
    """The lines that hold anything, with their numbers."""
    line, done, size = 1, 0, path.stat().st_size
    with path.open(encoding="utf-8-sig") as file:
        try:
            while text := file.read(_CHUNK_CHARACTERS) + file.readline(_CHUNK_CHARACTERS):
                lines = pl.Series("text", [text.removesuffix("\n")]).str.split("\n")[0]
                lines = lines.str.replace_all('"', "", literal=True).str.strip_chars()
                rows = lines.str.strip_chars(",;|\t").alias("text").to_frame()
                rows = rows.with_row_index("line", line)
                line, done = line + len(rows), done + len(text)
                rows = rows.filter(~pl.col("text").str.contains(r"^\s*($|#|%|//)"))
                if len(rows):
                    yield rows, done / size
        except UnicodeDecodeError:
            raise InputError(f"{path}: is not UTF-8 text; save the file as UTF-8") from None


def _below_title(rows: pl.DataFrame, path: Path) -> pl.DataFrame:
    is_number = rows["text"].head(MAX_TITLE_LINES).str.contains(_NUMBER_LINE)
    if not is_number.any():
        raise InputError(f"{path}: no line of samples among the first {MAX_TITLE_LINES}")
    return rows[int(is_number.arg_true()[0]) :]


def _separator(lines: pl.Series, path: Path) -> str:
    first = lines[0]
    if re.search(r"[ij]\)?$", first):
        return "complex"
    for separator in ";|":
        if separator in first:
            return separator
    if re.search(r"[^,\s]\s+[^,\s]", first) or not lines.str.contains(",").any():
        return " "
    if lines.str.contains(r"\.|,\s*-|,\s|,.*,").any():
        return ","
    if lines.str.contains(r",0\d|,\d+[eE]").any():
        return " "
    raise InputError(
        f"{path}: {first!r:.40} could be one number with a decimal comma, or I and Q; "
        "write decimal points, or put a semicolon between I and Q"
    )


def _columns(
    parts: pl.Series, rows: pl.DataFrame, width: int, decimal_comma: bool, path: Path
) -> list[NDArray[np.float64]]:
    bad = (parts.list.len() != width).to_numpy(writable=True)
    columns = []
    for position in range(min(width, _MAX_COLUMNS + 1)):
        text = parts.list.get(position, null_on_oob=True).str.strip_chars()
        columns.append(cells.numbers(text, decimal_comma)[0])
        bad |= ~np.isfinite(columns[-1])
    if bad.any():
        line, text = rows.row(int(np.argmax(bad)))
        raise InputError(f"{path}, line {line}: {text!r:.60} is not a sample like those above it")
    return columns
