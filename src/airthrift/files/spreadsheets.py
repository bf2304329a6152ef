"""CSV that is safe to open in a spreadsheet."""

import polars as pl

_FORMULA = r"^([=+\-@\t\r])"


def to_csv(table: pl.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run as a formula has an apostrophe before it."""
    titles = pl.Series(table.columns, dtype=pl.String).str.replace(_FORMULA, "'$1")
    guarded = table.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
    return guarded.rename(dict(zip(table.columns, titles, strict=True))).write_csv()
