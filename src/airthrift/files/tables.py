"""Delimited tables as people and spreadsheets save them.

The header is found by its column names, which also settles the separator and skips any title.
"""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from airthrift.errors import InputError
from airthrift.files import cells
from airthrift.files.text import read_text

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and the other spellings that mean the same."""

MAX_TITLE_LINES = 50
MAX_COLUMNS = 2000
MAX_LINES = 20_000_000
_SEPARATORS = ",;\t| "
_MAX_HEADER_CHARACTERS = 100_000
_LINE = "line number"
_SUMMARY_ROWS = ("total", "totals", "grandtotal", "sum")


@dataclass(frozen=True)
class Header:
    """Where a table starts and how its rows are split."""

    line: int
    body_offset: int
    separator: str
    titles: tuple[str, ...]
    positions: Mapping[str, int]


@dataclass(frozen=True)
class Table:
    """The wanted columns of a file, as text. Accessors convert them and name any bad line."""

    source: str
    header: Header
    frame: pl.DataFrame

    def __len__(self) -> int:
        return self.frame.height

    def __contains__(self, column: str) -> bool:
        return column in self.header.positions

    def error(self, row: int, cause: str) -> InputError:
        """An error that points at the line of ``row``."""
        return InputError(f"{self.source}, line {self.frame[_LINE][row]}: {cause}")

    def refuse(self, bad: NDArray[np.bool_] | pl.Series, column: str, cause: str) -> None:
        """Raise for the first row where ``bad`` holds, quoting its cell in ``column``."""
        if bad.any():
            row = int(np.argmax(np.asarray(bad)))
            cell = self.frame[column][row]
            found = "is empty" if cell is None else f"{cell!r:.60} {cause}"
            raise self.error(row, f"{column} {found}")

    def text(self, column: str, default: str | None = None) -> pl.Series:
        """The trimmed cells. An empty cell or absent column is ``default``, or else an error."""
        values = self._cells(column)
        if default is not None:
            return values.fill_null(default)
        self.refuse(values.is_null(), column, "")
        return values

    def numbers(
        self,
        column: str,
        low: float = -np.inf,
        high: float = np.inf,
        default: float | None = None,
    ) -> NDArray[np.float64]:
        """Finite numbers from ``low`` to ``high``; decimal commas and percentages are understood.

        An empty cell (or ``NA``, ``nan``, ``null``) or absent column is ``default``, or an error.
        """
        text = self._cells(column)
        try:
            values, missing = cells.numbers(text, decimal_comma=self.header.separator == ";")
        except cells.AmbiguousCellError as error:
            raise self.error(error.row, f"{column} {error}") from None
        if self._has_decimal_commas:
            cause = "could hold a decimal point or a thousands mark; write it without"
            self.refuse(cells.could_group_thousands(text), column, cause)
        if column in self and "%" in self.header.titles[self.header.positions[column]]:
            values = np.where(text.str.ends_with("%").fill_null(False), values, values / 100)
        excused = missing & (default is not None)
        self.refuse(~np.isfinite(values) & ~excused, column, "is not a number")
        self.refuse((values < low) | (values > high), column, f"is outside {low:g} to {high:g}")
        return values if default is None else np.where(missing, default, values)

    def times_s(self, column: str) -> NDArray[np.float64]:
        """Dates with a time of day, as seconds since 1970. A time with no zone is taken as UTC."""
        try:
            values = cells.times_s(self.text(column))
        except cells.AmbiguousCellError as error:
            raise self.error(error.row, f"{column} {error}") from None
        self.refuse(np.isnan(values), column, "is not a date and time like 2024-01-31 16:32:22")
        return values

    @cached_property
    def _has_decimal_commas(self) -> bool:
        found = pl.any_horizontal(pl.exclude(_LINE).str.contains(r"^[-+]?\d+,\d+ ?%?$").any())
        return self.header.separator != "," and bool(self.frame.select(found).item())

    def _cells(self, column: str) -> pl.Series:
        if column in self:
            return self.frame[column]
        return pl.repeat(None, len(self), dtype=pl.String, eager=True)


def read_table(path: str | Path, required: Columns, optional: Columns | None = None) -> Table:
    """Read the named columns of a delimited file; other columns are ignored."""
    return parse_table(read_text(path), str(path), required, optional)


def parse_table(
    text: str, source: str, required: Columns, optional: Columns | None = None
) -> Table:
    """Like :func:`read_table`, for text that has been read already."""
    header = find_header(text, required, optional)
    if header is None:
        raise InputError(
            f"{source}: no header with the columns {', '.join(required)} "
            f"in the first {MAX_TITLE_LINES} lines"
        )
    if len(header.titles) > MAX_COLUMNS:
        raise InputError(f"{source}, line {header.line}: more than {MAX_COLUMNS} columns")
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{source}: more than the limit of {MAX_LINES:,} lines")
    keys = [_key(title) for title in header.titles]
    for name, position in header.positions.items():
        if keys.count(keys[position]) > 1:
            raise InputError(f"{source}, line {header.line}: the column {name} appears twice")
    table = Table(source, header, _split_rows(text[header.body_offset :], header, source))
    if not len(table):
        raise InputError(f"{source}: there are no rows under the header on line {header.line}")
    return table


def find_header(text: str, required: Columns, optional: Columns | None = None) -> Header | None:
    """The first line that names every required column, ignoring case, spacing and units."""
    wanted = {**required, **(optional or {})}
    start = 0
    for number in range(1, MAX_TITLE_LINES + 1):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        line = text[start : min(end, start + _MAX_HEADER_CHARACTERS)].strip(" ")
        for separator in "" if "{" in line else _SEPARATORS:  # a line of JSON is no header
            titles = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            keys = [_key(title) for title in titles[:MAX_COLUMNS]]
            positions = {
                name: keys.index(found[0])
                for name, spellings in wanted.items()
                if (found := [key for key in map(_key, (name, *spellings)) if key in keys])
            }
            if all(name in positions for name in required):
                return Header(number, end + 1, separator, tuple(titles), positions)
        start = end + 1
    return None


def _key(title: str) -> str:
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", title[:200].casefold())


def _split_rows(body: str, header: Header, source: str) -> pl.DataFrame:
    separator = header.separator
    if separator == " ":
        body = re.sub(r"(?m)^ ", "", re.sub(r"[ \t]+", " ", body))
    if '"' in body:
        body = re.sub(f'({re.escape(separator)}) +"', r'\1"', body)
    # Spare columns catch rows with more cells than titles, such as an unquoted decimal comma.
    width = len(header.titles)
    names = [str(position) for position in range(width + 2)]
    try:
        frame = pl.read_csv(
            (separator.join(names) + "\n" + body).encode(),
            separator=separator,
            columns=sorted({0, 1, *header.positions.values(), width, width + 1}),
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError:
        raise InputError(f'{source}: a quotation mark (") is unpaired or out of place') from None
    frame = frame.select(pl.all().str.strip_chars().replace("", None))
    frame = frame.with_row_index(_LINE, header.line + 1)
    repeats_header = pl.all_horizontal(
        pl.col(str(position)).eq_missing(header.titles[position].strip())
        for position in header.positions.values()
    )
    only_first = pl.all_horizontal(pl.exclude(_LINE, "0").is_null())
    is_remark = only_first & pl.col("0").fill_null("#").str.starts_with("#")
    frame = frame.filter(~is_remark & ~repeats_header)
    if frame.height and _key(frame["0"][-1] or "") in _SUMMARY_ROWS:
        frame = frame.head(-1)
    overlong = frame.filter(pl.any_horizontal(pl.col(names[width:]).is_not_null()))
    if overlong.height:
        raise InputError(
            f"{source}, line {overlong[_LINE][0]}: more cells than the {width} in the header; "
            f"put a cell that contains {separator!r} in quotes"
        )
    named = {name: pl.col(str(position)) for name, position in header.positions.items()}
    return frame.select(_LINE, **named)
