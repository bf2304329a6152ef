"""Running a kernel in slices, so that a time limit is kept and Ctrl-C is heard."""

import math
from collections.abc import Callable
from time import perf_counter

_MIN_SLICE, _MAX_SLICE = 100_000, 20_000_000
"""In steps. The shortest slice always runs, so a small graph is solved whatever the limit."""
_GRACE_S = 0.001
"""Work as short as the shortest slice may still begin this long after the deadline."""
_USUAL_STEP_S = 1.5e-9


class Clock:
    """A deadline, and what a step has cost so far on this machine and graph."""

    def __init__(self, limit_s: float | None) -> None:
        self.is_limited = limit_s not in (None, math.inf)
        self._deadline_s = perf_counter() + (math.inf if limit_s is None else limit_s)
        self.forget_pace()

    def forget_pace(self) -> None:
        """Go back to the usual cost of a step, when the work to come is unlike the work so far."""
        self._timed_s, self._timed_steps = _USUAL_STEP_S * _MIN_SLICE, _MIN_SLICE

    @property
    def left_s(self) -> float:
        """Time to the deadline."""
        return self._deadline_s - perf_counter()

    @property
    def left_steps(self) -> float:
        """About how many steps fit before the deadline."""
        return self.left_s * self._timed_steps / self._timed_s

    def affords(self, steps: float) -> bool:
        """Whether work that cannot be sliced fits before the deadline."""
        return steps <= self.left_steps or (steps <= _MIN_SLICE and self.left_s > -_GRACE_S)

    def reserve(self, seconds: float) -> None:
        """Move the deadline forward, for work that must follow it."""
        self._deadline_s -= seconds

    def next_slice(self, keep_steps: float = 0.0) -> int:
        """A quarter of the steps left over those to keep, as a step's cost varies."""
        return int(min(max((self.left_steps - keep_steps) / 4, _MIN_SLICE), _MAX_SLICE))

    def time(self, kernel: Callable[[int], int], steps: int) -> int:
        """Give a kernel so many steps, and return how many it left."""
        started_s = perf_counter()
        left = kernel(steps)
        self._timed_s += perf_counter() - started_s
        self._timed_steps += steps - left
        return left

    def run(self, kernel: Callable[[int], int], share: float = 1.0) -> bool:
        """Call a kernel until it leaves steps or a share of the time left is gone. Did it end?"""
        keep_s = max(self.left_s, 0.0) * (1 - share) if self.is_limited else 0.0
        self.reserve(keep_s)
        while not (has_ended := self.time(kernel, self.next_slice()) > 0) and self.left_s > 0:
            pass
        self.reserve(-keep_s)
        return has_ended
