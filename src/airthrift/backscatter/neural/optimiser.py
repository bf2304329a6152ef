"""The energy efficiency optimiser (Algorithm 1): a higher goodput may cost less per bit."""

from collections.abc import Callable


def most_efficient_goodput(
    amplitude_for: Callable[[float], float],
    required: float,
    step_share: float = 0.3,
    tolerance: float = 0.05,
    max_rounds: int = 5,
) -> float:
    """The objective, ``required`` or more, with the most goodput per RF watt.

    ``amplitude_for`` is the network. Each round lays G = a0 sqrt(P) + a1 through the last two
    points and moves to its best G / P, at G = -a1. ``step_share`` is the paper's delta G / G0 and
    ``tolerance`` its theta.
    """
    points = [
        (goodput, amplitude_for(goodput)) for goodput in (required, required * (1 + step_share))
    ]
    if _efficiency(points[1]) <= _efficiency(points[0]):
        return required
    for _ in range(max_rounds):
        (lower, lower_amplitude), (upper, upper_amplitude) = points[-2:]
        rise = upper_amplitude - lower_amplitude
        if rise * (upper - lower) <= 0.0:
            break
        slope = (upper - lower) / rise
        offset = upper - slope * upper_amplitude
        # The line's goodput at amplitude 1 is the most that the reader could give.
        goodput = max(min(-offset, slope + offset), required)
        amplitude = amplitude_for(goodput)
        points.append((goodput, amplitude))
        if abs(amplitude**2 - upper_amplitude**2) <= tolerance * amplitude**2:
            break
    return max(points, key=_efficiency)[0]


def _efficiency(point: tuple[float, float]) -> float:
    goodput, amplitude = point
    return goodput / amplitude**2
