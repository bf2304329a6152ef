"""Confidence intervals over independent runs."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def mean_interval(values: ArrayLike) -> tuple[float, float]:
    """The mean and the half-width of its 95% Student-t interval, which is NaN for one value."""
    runs = np.asarray(values, dtype=np.float64)
    if runs.size < 2:
        return float(runs.mean()), float("nan")
    standard_error = runs.std(ddof=1) / np.sqrt(runs.size)
    return float(runs.mean()), float(stdtrit(runs.size - 1, 0.975) * standard_error)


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
    """Over the runs that have the measure."""
    known = [value for value in values if value is not None]
    if not known:
        return Estimate(None, None, 0)
    mean, half_width = mean_interval(known)
    return Estimate(mean, None if math.isnan(half_width) else half_width, len(known))
