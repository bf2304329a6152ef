"""Finding the reply to a command, with the link taken from the Query or else searched for."""

import cmath
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from airthrift.arrays import Complexes
from airthrift.backscatter.gen2.commands import Query
from airthrift.backscatter.gen2.replies import Reply, parse_reply, stated_length
from airthrift.backscatter.gen2.timing import DIVIDE_RATIOS, LONG_PILOT_SYMBOLS
from airthrift.backscatter.phy.demodulator import CLEAR_HEAD, Reception, Search, demodulate
from airthrift.backscatter.phy.integration import without_wander

_CLOCK_TOLERANCE = 1.3
"""Gen2 lets a tag's clock be off by up to 22%."""

_PATIENCE = 32
_WANDER_REACH_CHIPS = 6.0
_QUIET_HALF_CHIPS = 20
_SHORTEST_CHIP = 1.0


@dataclass(frozen=True, slots=True)
class Link:
    """How tags reply: subcarrier cycles a bit, the pilot, and the samples in a chip."""

    cycles: int
    long_pilot: bool
    chip: float

    @property
    def format(self) -> tuple[int, bool]:
        return self.cycles, self.long_pilot

    @property
    def skipped_chips(self) -> int:
        return 2 * self.cycles * LONG_PILOT_SYMBOLS * self.long_pilot

    def search(self, rtcal: float, tolerance: float) -> Search:
        """Around T1, with a clock that is off by at most the factor ``tolerance``."""
        shortest, longest = max(self.chip / tolerance, _SHORTEST_CHIP), self.chip * tolerance
        return Search(shortest, max(longest, shortest), rtcal, self.skipped_chips)


@dataclass(frozen=True, slots=True)
class Heard:
    """A reply, its meaning and the link that it came on."""

    reply: Reply
    reception: Reception
    link: Link

    @property
    def start(self) -> float:
        return float(self.reception.edges[0]) - self.link.skipped_chips * self.link.chip

    @property
    def rank(self) -> tuple[bool, float]:
        return self.reply.crc_ok is True, self.reception.evidence

    @property
    def is_certain(self) -> bool:
        """Whether a wider search could not do better."""
        if self.reply.crc_ok is None:
            return self.reception.head > CLEAR_HEAD and self.reception.unit_snr > 10.0
        return self.reply.crc_ok

    @property
    def proves_link(self) -> bool:
        """Among a hundred links tried, a checksum alone would hold by chance too often."""
        return self.is_certain and self.reception.head > CLEAR_HEAD


class Receiver:
    """Remembers the link from one reply to the next, so that most replies need no search."""

    def __init__(self) -> None:
        self._announced: Link | None = None
        self._last: Link | None = None
        self._carrier_wanders = False
        self._epc_bits: int | None = None
        self._misses: Counter[str] = Counter()

    def announce(self, query: Query, trcal: float) -> None:
        """Take the link that a Query sets."""
        link = Link(query.cycles, bool(query.trext), trcal / query.divide_ratio / 2.0)
        old = self._announced
        if old is None or old.format != link.format or abs(link.chip / old.chip - 1.0) > 0.05:
            self._announced, self._last = link, None

    def receive(self, sums: Complexes, kind: str, count: int, rtcal: float) -> Heard | None:
        """The reply of ``kind`` and about ``count`` bits in a window that opens with T1."""
        if kind == "epc":
            count = self._epc_bits or count
        best = self._read_likely(sums, kind, count, rtcal)
        if best is None and self._is_time_to_search_all(kind):
            self._carrier_wanders = not self._carrier_wanders
            best = self._read_likely(sums, kind, count, rtcal)
            if not (best and best.is_certain):
                self._carrier_wanders = not self._carrier_wanders
                readings = (_read(sums, kind, count, *attempt) for attempt in _every_link(rtcal))
                best = _best(heard for heard in readings if heard and heard.proves_link)
        if best and best.reply.crc_ok is not False:
            self._last = best.link
            self._epc_bits = len(best.reception.bits) if kind == "epc" else self._epc_bits
        return best

    def _read_likely(self, sums: Complexes, kind: str, count: int, rtcal: float) -> Heard | None:
        if self._carrier_wanders and (link := self._last or self._announced):
            sums = without_wander(sums, round(_WANDER_REACH_CHIPS * link.chip), round(rtcal / 3.0))
        best = None
        for attempts in self._likely_searches(rtcal):
            best = _best([best, *(_read(sums, kind, count, *attempt) for attempt in attempts)])
            if best and best.is_certain:
                break
        return best

    def _likely_searches(self, rtcal: float) -> Iterator[list[tuple[Link, Search]]]:
        """The clock of the last reply, and then any clock that a tag on this link may have."""
        if self._last:
            yield [(self._last, self._last.search(rtcal, 1.0))]
        links = [link for link in (self._announced, self._last) if link]
        if len(links) == 2 and links[0].format == links[1].format:
            links.pop()
        yield [(link, link.search(rtcal, _CLOCK_TOLERANCE)) for link in links]

    def _is_time_to_search_all(self, kind: str) -> bool:
        """A recording may lack its Query, some tags ignore it, and a carrier may wander.

        Searching every link is slow, and most silences are empty slots, so it is done ever more
        rarely while a link is known.
        """
        self._misses[kind] += 1
        misses = self._misses[kind]
        if self._last is None and self._announced is None:
            return misses < _PATIENCE or misses % _PATIENCE == 0
        return misses.bit_count() == 1 and misses.bit_length() % 2 == 1


def _best(readings: Iterable[Heard | None]) -> Heard | None:
    return max(filter(None, readings), key=lambda heard: heard.rank, default=None)


def _every_link(rtcal: float) -> list[tuple[Link, Search]]:
    """TRcal is 1.1 to 3 RTcal, which with the two divide ratios bounds the link frequency."""
    chip, longest = 1.1 * rtcal / max(DIVIDE_RATIOS) / 2, 3.0 * rtcal / min(DIVIDE_RATIOS) / 2
    links = []
    while chip < longest * _CLOCK_TOLERANCE:
        links += [Link(cycles, pilot, chip) for cycles in (1, 2, 4, 8) for pilot in (False, True)]
        chip *= _CLOCK_TOLERANCE**2
    return [(link, link.search(rtcal, _CLOCK_TOLERANCE)) for link in links]


def _read(sums: Complexes, kind: str, count: int, link: Link, search: Search) -> Heard | None:
    reception = demodulate(sums, link.cycles, count, search)
    if reception is None:
        return None
    readings = [reception] if len(reception.bits) == count else []
    stated = stated_length(kind, reception.bits)
    if stated and stated != count:
        other = demodulate(sums, link.cycles, stated, search)
        readings += [other] if other and len(other.bits) == stated else []
    return _best(_believe(sums, kind, reading, link) for reading in readings)


def _believe(sums: Complexes, kind: str, reception: Reception, link: Link) -> Heard | None:
    reply = parse_reply(kind, reception.bits)
    heard = Heard(reply, reception, Link(link.cycles, link.long_pilot, reception.chip))
    if reply.crc_ok:
        return heard if reception.stands_out else None
    # A steady tone can pass for a weak FM0 reply, but it was there before the reply began.
    is_doubtful = link.cycles == 1 and reception.head < CLEAR_HEAD
    return (
        heard
        if reception.is_reply and not (is_doubtful and _has_tone_before(sums, heard))
        else None
    )


def _has_tone_before(sums: Complexes, heard: Heard) -> bool:
    chip, reception = heard.link.chip, heard.reception
    edges = heard.start - chip / 2.0 * np.arange(_QUIET_HALF_CHIPS, -1, -1)
    areas = np.interp(edges, np.arange(len(sums)), sums) * cmath.exp(-1j * reception.phase_rad)
    units = (2.0 * areas[2:-2] - areas[:-4] - areas[4:]).real / (2.0 * chip)
    return bool(np.mean(units**2) > 0.45 * reception.power)
