"""Confidence intervals over independent runs."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """A mean and the half-width of its 95% interval. Either is None if there are too few runs."""

    mean: float | None
    half_width: float | None
    runs: int

    def __format__(self, style: str) -> str:
        """Both numbers in ``style`` or, with none, to a few significant digits."""
        if self.mean is None:
            return "-"
        if not style:
            mean, half_width = float(f"{self.mean:.4g}"), float(f"{self.half_width or 0:.2g}")
            return f"{mean:g} ± {half_width:g}" if half_width else f"{mean:g}"
        spread = "" if self.half_width is None else f" ± {self.half_width:{style}}"
        return f"{self.mean:{style}}{spread}"


def estimate(values: Iterable[float | None]) -> Estimate:
    """Over the runs that have the measure, with Student's t."""
    runs = np.array([value for value in values if value is not None], np.float64)
    if runs.size < 2:
        return Estimate(float(runs[0]) if runs.size else None, None, runs.size)
    standard_error = runs.std(ddof=1) / np.sqrt(runs.size)
    half_width = stdtrit(runs.size - 1, 0.975) * standard_error
    return Estimate(float(runs.mean()), float(half_width), runs.size)
