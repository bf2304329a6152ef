"""Means and confidence intervals over the rows of many runs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from airthrift.statistics import mean_interval


class Estimate(NamedTuple):
    """A mean and the half-width of its 95% interval. Either is None if there are too few runs."""

    mean: float | None
    half_width: float | None

    def __format__(self, style: str) -> str:
        if self.mean is None:
            return "-"
        spread = "" if self.half_width is None else f" ± {self.half_width:{style}}"
        return f"{self.mean:{style}}{spread}"


def estimate(values: Iterable[float | None]) -> Estimate:
    """Over the runs that have the measure."""
    known = [value for value in values if value is not None]
    if not known:
        return Estimate(None, None)
    mean, half_width = mean_interval(known)
    return Estimate(mean, None if math.isnan(half_width) else half_width)


def aggregate(
    rows: Iterable[Mapping[str, Any]], by: str, measures: Sequence[str]
) -> dict[Any, dict[str, Estimate]]:
    """For each value of the column ``by``, an estimate of each measure."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[by]].append(row)
    return {
        key: {measure: estimate(row[measure] for row in group) for measure in measures}
        for key, group in groups.items()
    }
