"""Finding the best rate by trying a neighbour, and only when that could pay."""

import math

from airthrift.backscatter.link import Observation, Rate
from airthrift.backscatter.physics.replies import exchange

_EVIDENCE_READS, _EVIDENCE_S = 40.0, 4.0
_WORTHWHILE = 1.05
_FIRST_WAIT_S, _LONGEST_WAIT_S = 5.0, 120.0
_CLEAN_LOSS = 0.03
_LOSS_MEMORY_REPLIES = 40.0


def beats(seen: Observation, rival: Rate) -> bool:
    """Whether an interval lost so few replies that even a flawless ``rival`` would do worse."""
    return (1.0 - seen.channel.loss) * exchange(rival).read_s > exchange(seen.setting.rate).read_s


class RateSearch:
    """The rate in use, as an index into the reader's rates, and any rival now on trial."""

    def __init__(self, rates: tuple[Rate, ...]) -> None:
        self.current = 0
        self.rival: int | None = None
        self._speeds = [1.0 / exchange(rate).read_s for rate in rates]
        self._loss = math.nan
        self._wait_s = self._due_s = _FIRST_WAIT_S
        self._reads = self._replies = self._expected = self._carrier_s = 0.0

    def watch(self, seen: Observation, struggling: bool) -> None:
        """Follow an ordinary interval, and start a trial if another rate might be better."""
        loss = seen.channel.loss
        if 0.0 <= loss <= 1.0:
            weight = min((seen.total_reads + 5) / _LOSS_MEMORY_REPLIES, 1.0)
            self._loss = (
                loss if math.isnan(self._loss) else self._loss + weight * (loss - self._loss)
            )
        self._due_s -= seen.elapsed_s
        if self._due_s > 0.0:
            return
        if self._slower_could_win(struggling):
            self.rival = self.current + 1
        elif self.current > 0 and not self._loss > _CLEAN_LOSS:
            self.rival = self.current - 1

    def judge(self, seen: Observation, expected_reads: float) -> float:
        """Follow an interval of the trial. Return the gain in goodput if the rival took over."""
        self._reads += seen.total_reads
        self._expected += expected_reads
        if 0.0 <= seen.channel.loss < 1.0:
            self._replies += seen.total_reads / (1.0 - seen.channel.loss)
        self._carrier_s += seen.carrier_s
        if self.rival is None or (
            self._expected < _EVIDENCE_READS and self._carrier_s < _EVIDENCE_S
        ):
            return 1.0
        gain = (self._reads + 1.0) / (self._expected + 1.0)
        if self._replies and not math.isnan(self._loss):
            # Losses say more than a few bursts' count does.
            delivered = self._speeds[self.rival] * self._reads / self._replies
            gain = delivered / (self._speeds[self.current] * max(1.0 - self._loss, 0.05))
        won = gain > _WORTHWHILE
        if won:
            self.current, self._loss = self.rival, math.nan
        self._wait_s = _FIRST_WAIT_S if won else min(3.0 * self._wait_s, _LONGEST_WAIT_S)
        self._due_s, self.rival = self._wait_s, None
        self._reads = self._replies = self._expected = self._carrier_s = 0.0
        return gain if won else 1.0

    def _slower_could_win(self, struggling: bool) -> bool:
        if self.current + 1 == len(self._speeds):
            return False
        if math.isnan(self._loss):
            return struggling
        delivered = self._speeds[self.current] * (1.0 - self._loss)
        return self._speeds[self.current + 1] > _WORTHWHILE * delivered
