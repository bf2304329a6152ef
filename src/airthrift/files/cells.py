"""Numbers and dates in the spellings that spreadsheets produce, a whole column at a time."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

_MISSING = ["na", "n/a", "#n/a", "nan", "null", "none", "-"]
_POINT_GROUPS = r"^[-+]?[1-9]\d{0,2}(\.\d{3})+$"
_DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"]
_DAYS += ["%d %b %Y", "%d-%b-%Y", "%b %d %Y", "%d %B %Y", "%B %d %Y"]
_CLOCKS = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f%#z"]


class AmbiguousCellError(ValueError):
    """A cell has two readings, and the rest of its column does not settle which is meant."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


def numbers(text: pl.Series, decimal_comma: bool) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the values (NaN where a cell is no number) and which cells mean "no value".

    ``decimal_comma`` says that ``1,234`` may be taken as a fraction without other evidence.
    """
    plain = text.cast(pl.Float64, strict=False)
    if plain.null_count() == text.null_count():
        values = plain.to_numpy(writable=True)
        return values, np.isnan(values)
    missing = text.str.to_lowercase().is_in(_MISSING).fill_null(True)
    bare = text.str.replace_all(r"[\s%']", "").str.replace("\N{MINUS SIGN}", "-", literal=True)
    grouped = bare.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$").fill_null(False)
    comma_last = bare.str.contains(r"^[^,]*,[^.,]*$").fill_null(False)
    if (comma_last & ~grouped).any() or (decimal_comma and comma_last.any()):
        # Beside decimal commas a point groups thousands, but only where it can: 0.5 stays 0.5.
        groups = comma_last | bare.str.contains(_POINT_GROUPS).fill_null(False)
        bare = bare.str.replace_all(".", "", literal=True).zip_with(groups, bare)
        bare = bare.str.replace(",", ".", literal=True)
    elif grouped.any() and not bare.str.contains(".", literal=True).any():
        row = int(grouped.arg_true()[0])
        raise AmbiguousCellError(
            row, f"{text[row]!r} could hold a decimal comma or a thousands mark; write it without"
        )
    else:
        groups = bare.str.contains(r"^[-+]?\d{1,3}(,\d{3})+(\.\d*)?$").fill_null(False)
        bare = bare.str.replace_all(",", "").zip_with(groups, bare)
    values = bare.cast(pl.Float64, strict=False).to_numpy()
    is_percentage = text.str.ends_with("%").fill_null(False).to_numpy()
    return np.where(is_percentage, values / 100, values), missing.to_numpy()


def could_group_thousands(text: pl.Series) -> pl.Series:
    """The cells like ``1.200``, unless the column shows by other cells what its marks mean."""
    groups = text.str.contains(_POINT_GROUPS).fill_null(False)
    return groups & (groups == text.str.contains("[.,]").fill_null(False)).all()


def times_s(text: pl.Series) -> NDArray[np.float64]:
    """Seconds since 1970 (NaN where a cell is no date). Day and month order must be evident."""
    distinct = text.unique(maintain_order=True)
    tidy = (
        distinct.str.replace(r"(\d)T(\d)", "$1 $2")
        .str.replace(r"(:\d\d),(\d)", "$1.$2")
        .str.replace_all(r",?\s+", " ")
        .str.replace(r" ?(Z|UTC)$", "")
        .str.replace(r"^(\d\d?[./-]\w+[./-])(\d\d) ", "${1}20$2 ")
    )
    readings = []
    for day in _DAYS:
        reading = np.full(len(tidy), np.nan)
        for clock in _CLOCKS:
            parsed = tidy.str.to_datetime(f"{day} {clock}", time_unit="us", strict=False)
            seconds = parsed.dt.epoch("us").to_numpy() / 1e6
            reading = np.where(np.isnan(reading), seconds, reading)
            if not np.isnan(reading).any():
                break
        readings.append(reading)
        if day.startswith("%Y") and not np.isnan(reading).any():
            break
    readings.sort(key=lambda reading: int(np.isnan(reading).sum()))
    best = readings[0]
    for other in readings[1:]:
        if not np.isnan(other).any() and (other != best).any():
            cell = distinct[int(np.argmax(other != best))]
            raise AmbiguousCellError(
                int((text == cell).arg_true()[0]),
                f"{cell!r} could be day-first or month-first; write dates as 2024-01-31",
            )
    return text.replace_strict(distinct, pl.Series(best)).to_numpy(writable=True)
