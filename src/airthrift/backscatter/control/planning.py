"""Power and pause together: the cheapest way to a goodput, given what each power yields."""

from dataclasses import dataclass

import numpy as np

from airthrift.arrays import Floats

CYCLE_S = 1.0
"""One burst and its pause, unless the latency limit is shorter or the burst would be too brief."""

_READS_PER_TAG = 1.5
_BURST_READS, _LONGEST_BURST_S = 30.0, 2.0
_CATCH_UP_SHARE = 0.7
_NEARLY = 0.98  # half a fine power step: the pacer makes up the rest
_NEEDLESS_REST = 0.07  # less is cheaper to spend on reads than to cut a tag off for


@dataclass(frozen=True)
class Menu:
    """For each power step: goodput with the carrier on, its extra draw, and the shortest burst."""

    reads_per_s: Floats
    extra_w: Floats
    shortest_s: Floats

    @classmethod
    def of(cls, by_tag: Floats, extra_w: Floats, min_carrier_s: float, every_tag: bool) -> "Menu":
        """With ``every_tag``, a burst is long enough to expect a read of the slowest tag."""
        total = np.maximum.accumulate(by_tag.sum(axis=0)) + 1e-9
        slowest = by_tag.min(axis=0) + 1e-3 if every_tag else total
        return cls(total, extra_w, np.maximum(_READS_PER_TAG / slowest, min_carrier_s))

    def affordable(self, demand: float, target: float) -> float:
        """Catch up with only a part of the headroom, since the last of it costs the most."""
        headroom = float(self.reads_per_s[-1]) - target
        return min(demand, target + _CATCH_UP_SHARE * headroom) if headroom > 0 else demand

    def timing(self, step: int, demand: float, latency_s: float) -> tuple[float, float]:
        """The burst and the pause that deliver ``demand`` at ``step``.

        A tag that is awake when the carrier stops wastes its charge. So a burst is stretched to
        a few dozen reads, where the latency limit allows the pause that goes with it.
        """
        reads_per_s = float(self.reads_per_s[step])
        rest = reads_per_s / demand - 1.0
        if rest <= _NEEDLESS_REST:
            return CYCLE_S, 0.0
        carrier_s = min(max(CYCLE_S / (1.0 + rest), _BURST_READS / reads_per_s), latency_s / rest)
        carrier_s = min(max(carrier_s, float(self.shortest_s[step])), _LONGEST_BURST_S)
        return carrier_s, min(carrier_s * rest, latency_s)

    def cheapest(self, demand: float, lowest_step: int, latency_s: float) -> tuple[int, float]:
        """The step, from ``lowest_step`` up, that meets ``demand`` on the least watts, and those.

        The carrier is on for demand / goodput of the time, or more if the latency limit says so.
        If no step is enough, the highest comes closest.
        """
        enough = int(self.reads_per_s.searchsorted(_NEARLY * demand))
        first = min(max(enough, lowest_step), len(self.extra_w) - 1)
        shortest_s = self.shortest_s[first:]
        duty = np.maximum(demand / self.reads_per_s[first:], shortest_s / (shortest_s + latency_s))
        watts = duty * self.extra_w[first:]
        best = int(watts.argmin())
        return first + best, float(watts[best])
