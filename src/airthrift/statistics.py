"""Confidence intervals over independent runs."""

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
