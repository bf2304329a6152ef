"""Keeping the average on target: reads owed are made up, and reads in hand buy a rest."""

_SLOW_S, _FAST_S = 12.0, 1.5
_NOISE_READS, _GENTLE = 7.0, 0.04
_LEAD_READS = 6.0  # staying one burst ahead, since a run may end just before the next
_ROOM_S, _ROOM_SHARE = 2.5, 0.05
_MEMORY_S, _MEMORY_READS = 10.0, 200.0
_LEAST_MEMORY_READS = 30.0  # or the wait for one burst would be written off at a low target


class Pacer:
    """The running difference between the reads asked for and those delivered."""

    def __init__(self) -> None:
        self.target = 0.0
        self.owed = self._asked = 0.0
        self._fast_s = _FAST_S

    def demand(self, target: float) -> float:
        """The goodput to aim at now. A new target starts a clean account.

        A debt as small as one burst of reads is noise, and is repaid only gently.
        """
        if target != self.target:
            self.target, self.owed = target, 0.0
        gentle = min(max((self.owed + _LEAD_READS) / _SLOW_S, -_GENTLE * target), _GENTLE * target)
        urgent = self.owed - min(max(self.owed, -_NOISE_READS), _NOISE_READS)
        return max(target + gentle + urgent / self._fast_s, 0.05 * target)

    def has_room_for(self, reads: float) -> bool:
        """Whether so many reads at once would leave the average close to the target."""
        allowance = max(self.target * _ROOM_S, min(_ROOM_SHARE * self._asked, self._most_credit))
        return reads - self.owed <= allowance

    def record(self, elapsed_s: float, reads: float) -> None:
        """Count an interval. A long shortfall is written off, since it cannot be made up."""
        self._fast_s = max(_FAST_S, 1.5 * elapsed_s)  # slower than a cycle, or it would swing
        self._asked += self.target * elapsed_s
        owed = self.owed + self.target * elapsed_s - reads
        most_debt = max(self.target * _MEMORY_S, _LEAST_MEMORY_READS)
        self.owed = min(max(owed, -self._most_credit), most_debt)

    @property
    def _most_credit(self) -> float:
        return max(self.target * _MEMORY_S, _MEMORY_READS)
