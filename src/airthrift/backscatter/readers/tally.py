"""Reads as they arrive, summed into an observation."""

import math
from collections import Counter, defaultdict
from dataclasses import replace

from airthrift.backscatter.link import Channel, Observation, Setting


class Tally:
    """The reads since the last observation."""

    def __init__(self) -> None:
        self._reads: Counter[str] = Counter()
        self._levels_dbm: dict[str, list[float]] = defaultdict(list)

    @property
    def fewest_reads(self) -> int:
        """Those of the tag that has been read least, or 0 if none has."""
        return min(self._reads.values(), default=0)

    def add(self, epc: str, reads: int, rssi_dbm: float) -> None:
        self._reads[epc] += reads
        if math.isfinite(rssi_dbm):
            self._levels_dbm[epc].append(rssi_dbm)

    def take(
        self,
        setting: Setting,
        carrier_s: float,
        elapsed_s: float,
        connected: bool,
        channel: Channel | None = None,
    ) -> Observation:
        """Hand the reads over, and start afresh. A real reader idles rather than sleeps."""
        rssi_dbm = {epc: sum(levels) / len(levels) for epc, levels in self._levels_dbm.items()}
        mean_dbm = sum(rssi_dbm.values()) / len(rssi_dbm) if rssi_dbm else math.nan
        reads, self._reads = dict(self._reads), Counter()
        self._levels_dbm.clear()
        return Observation(
            replace(setting, sleep=False),
            carrier_s,
            max(elapsed_s - carrier_s, 0.0),
            reads,
            rssi_dbm,
            replace(channel or Channel(), rssi_dbm=mean_dbm),
            connected,
        )
