"""A study's results as one tidy table, and their means over the seeds."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from airthrift.report.study import Section
from airthrift.statistics import Estimate, estimate
from airthrift.study.definition import Experiment, Run
from airthrift.study.journal import Result
from airthrift.study.tasks import Row


def tidy_rows(runs: Iterable[Run], results: Mapping[str, Result]) -> list[Row]:
    """The rows of all runs, in the study's order. A failed run has one row, with ``error``."""
    table = []
    for run in runs:
        rows, error = results[run.key]
        given = {"experiment": run.experiment} | {
            name: json.dumps(value) if isinstance(value, list | dict) else value
            for name, value in run.parameters.items()
        }
        table += [given | row | given | {"error": error} for row in rows or [{}]]
    return table


def to_table(rows: list[Row]) -> pl.DataFrame:
    """The rows as a table; a column that mixes text and numbers is text."""
    names = sorted(dict.fromkeys(name for row in rows for name in row), key="error".__eq__)
    columns = []
    for name in names:
        values = [row.get(name) for row in rows]
        kinds = {type(value) for value in values if value is not None}
        kind = pl.String if str in kinds or not kinds else pl.Float64 if float in kinds else None
        columns.append(pl.Series(name, values, kind, strict=False))
    return pl.DataFrame(columns)


def summarise(experiment: Experiment, rows: list[Row]) -> Section:
    """Means and intervals for each setting of the grid and of the task's own text columns.

    Rows that share a seed are averaged first, since only seeds are independent.
    """
    own = [row for row in rows if row["experiment"] == experiment.name]
    good = [row for row in own if row["error"] is None]
    axes = experiment.axes
    results = dict.fromkeys(
        name for row in good for name in row if name not in {*axes, "experiment", "error"}
    )
    labels = [name for name in results if any(isinstance(row.get(name), str) for row in good)]
    factors = [name for name, values in axes.items() if len(values) > 1 and name != "seed"] + labels
    numeric = [name for name in results if name not in labels]
    measures = [name for name in experiment.measures if name in numeric] or numeric

    groups: dict[tuple[Any, ...], dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in good:
        groups[tuple(row.get(name) for name in factors)][row["seed"]].append(row)
    return Section(
        name=experiment.name,
        note=experiment.note,
        fixed={name: values[0] for name, values in axes.items() if len(values) == 1},
        factors=factors,
        measures=measures,
        unknown_measures=[name for name in experiment.measures if good and name not in numeric],
        estimates={
            setting: {name: _estimate(by_seed.values(), name) for name in measures}
            for setting, by_seed in groups.items()
        },
        failures=[
            ({name: row[name] for name in axes}, row["error"]) for row in own if row["error"]
        ],
    )


def _estimate(seeds: Iterable[list[Row]], measure: str) -> Estimate:
    known = ([row[measure] for row in rows if row.get(measure) is not None] for rows in seeds)
    return estimate(sum(values) / len(values) for values in known if values)
