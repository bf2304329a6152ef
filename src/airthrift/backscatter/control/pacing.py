"""Keeping the average on target: reads owed are made up, and reads in hand buy a rest."""

_SLOW_S, _FAST_S = 12.0, 1.5
_NOISE_READS = 7.0
_MEMORY_S, _MEMORY_READS = 10.0, 200.0


class Pacer:
    """The running difference between the reads asked for and those delivered."""

    def __init__(self) -> None:
        self.target = 0.0
        self.owed = 0.0
        self._fast_s = _FAST_S

    def demand(self, target: float) -> float:
        """The goodput to aim at now. A new target starts a clean account.

        A debt as small as one burst of reads is noise, and chasing it would waste power.
        """
        if target != self.target:
            self.target, self.owed = target, 0.0
        noise = min(max(self.owed, -_NOISE_READS), _NOISE_READS)
        return max(target + noise / _SLOW_S + (self.owed - noise) / self._fast_s, 0.05 * target)

    def record(self, elapsed_s: float, reads: float) -> None:
        """Count an interval. A long shortfall is written off, since it cannot be made up."""
        self._fast_s = max(_FAST_S, 1.5 * elapsed_s)  # slower than a cycle, or it would swing
        memory = self.target * _MEMORY_S
        owed = self.owed + self.target * elapsed_s - reads
        self.owed = min(max(owed, -max(memory, _MEMORY_READS)), memory)
