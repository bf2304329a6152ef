"""Means and confidence intervals over the rows of many runs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from airthrift.statistics import Estimate, estimate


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
