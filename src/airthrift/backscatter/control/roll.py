"""The roll call: how long each known tag has been silent."""

from collections.abc import Iterable

from airthrift.backscatter.link import Goal, Observation

_WORRY_SHARE = 0.6


class Roll:
    """For each silent tag: for how long, and for how much of that the power was at its maximum."""

    def __init__(self) -> None:
        self._silent_s: dict[str, tuple[float, float]] = {}
        self._longest_s = 0.0

    def call(self, epcs: Iterable[str], seen: Observation, at_maximum: bool) -> None:
        tested_s = seen.carrier_s if at_maximum else 0.0
        before = {
            epc: self._silent_s.get(epc, (0.0, 0.0)) for epc in epcs if not seen.reads.get(epc)
        }
        self._silent_s = {
            epc: (silent_s + seen.elapsed_s, at_maximum_s + tested_s)
            for epc, (silent_s, at_maximum_s) in before.items()
        }

    def strike_off(self, patience_s: float) -> list[str]:
        """Remove and return the tags that stayed silent through so long at the maximum."""
        gone = [epc for epc, (_, tested_s) in self._silent_s.items() if tested_s >= patience_s]
        for epc in gone:
            del self._silent_s[epc]
        self._longest_s = max((silent_s for silent_s, _ in self._silent_s.values()), default=0.0)
        return gone

    def someone_is_missing(self, goal: Goal) -> bool:
        """Whether a tag is well on the way to counting as lost."""
        return self._longest_s > _WORRY_SHARE * goal.lost_after_s
