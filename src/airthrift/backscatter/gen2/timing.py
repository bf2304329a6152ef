"""How long Gen2 frames take (EPC Gen2 v2, clauses 6.3.1.2, 6.3.1.3 and 6.3.1.6).

``tari_s`` is the length of the reader's data-0, ``link_hz`` the tag's backscatter link frequency
(BLF), and ``cycles`` the subcarrier cycles in one reply bit: 1 for FM0, and 2, 4 or 8 for Miller.
Durations are nominal: a tag's clock may be off by 4% to 22%, depending on the link frequency.
"""

DELIMITER_S = 12.5e-6
DATA1_TARI = 2.0
"""The length of a data-1. The standard allows 1.5 to 2 Tari."""

DIVIDE_RATIOS = (8.0, 64.0 / 3.0)
"""TRcal times the link frequency, by the Query's DR bit."""

QUERY_BITS = 22
QUERY_REP_BITS = 4
ACK_BITS = 18
RN16_BITS = 16
EPC_REPLY_BITS = 128
"""Protocol control word, 96-bit EPC and CRC-16."""

PREAMBLE_SYMBOLS = 6
MILLER_PILOT_SYMBOLS, LONG_PILOT_SYMBOLS = 4, 12
_READER_TURNAROUND_CYCLES = 3


def rtcal_s(tari_s: float) -> float:
    """The reader's calibration symbol: a data-0 plus a data-1."""
    return (1.0 + DATA1_TARI) * tari_s


def divide_ratio(tari_s: float, link_hz: float) -> float:
    """The divide ratio that a Query uses: 8, unless TRcal would then be under 1.1 RTcal."""
    low, high = DIVIDE_RATIOS
    return low if low / link_hz >= 1.1 * rtcal_s(tari_s) else high


def command_s(bits: int, tari_s: float) -> float:
    """A command that opens with a frame-sync, as all but Query do, if half its bits are ones."""
    return DELIMITER_S + tari_s + rtcal_s(tari_s) * (1.0 + bits / 2.0)


def query_s(tari_s: float, link_hz: float) -> float:
    """A Query, whose preamble also carries TRcal."""
    return command_s(QUERY_BITS, tari_s) + divide_ratio(tari_s, link_hz) / link_hz


def pilot_symbols(cycles: int, long_pilot: bool) -> int:
    """The symbols of plain tone before a reply's preamble. ``long_pilot`` is the Query's TRext."""
    return (0 if cycles == 1 else MILLER_PILOT_SYMBOLS) + long_pilot * LONG_PILOT_SYMBOLS


def reply_s(bits: int, link_hz: float, cycles: int, long_pilot: bool = False) -> float:
    """A tag's reply: pilot, preamble, ``bits`` of data and the closing dummy bit."""
    return (pilot_symbols(cycles, long_pilot) + PREAMBLE_SYMBOLS + bits + 1) * cycles / link_hz


def tag_turnaround_s(tari_s: float, link_hz: float) -> float:
    """T1, from the end of a command to the start of its reply."""
    return max(rtcal_s(tari_s), 10.0 / link_hz)


def reader_turnaround_s(link_hz: float) -> float:
    """T2, from the end of a reply to the next command, at its shortest (the longest is 20/3 x)."""
    return _READER_TURNAROUND_CYCLES / link_hz


def empty_slot_s(tari_s: float, link_hz: float, query: bool = True) -> float:
    """A Query (or else a QueryRep) that nobody answers: the reader waits T1, and at least T4."""
    wait_s = max(tag_turnaround_s(tari_s, link_hz), 2.0 * rtcal_s(tari_s))
    return _opening_s(tari_s, link_hz, query) + wait_s


def answered_slot_s(
    bits: int,
    tari_s: float,
    link_hz: float,
    cycles: int,
    long_pilot: bool = False,
    query: bool = True,
) -> float:
    """A Query (or else a QueryRep) and one reply of ``bits``, such as an RN16 that is lost."""
    opening_s = _opening_s(tari_s, link_hz, query)
    return opening_s + _answer_s(bits, tari_s, link_hz, cycles, long_pilot)


def exchange_s(
    tari_s: float,
    link_hz: float,
    cycles: int,
    reply_bits: int = EPC_REPLY_BITS,
    long_pilot: bool = False,
    query: bool = True,
) -> float:
    """One whole read: Query (or else QueryRep), RN16, ACK and the reply, with every turnaround."""
    return (
        answered_slot_s(RN16_BITS, tari_s, link_hz, cycles, long_pilot, query)
        + command_s(ACK_BITS, tari_s)
        + _answer_s(reply_bits, tari_s, link_hz, cycles, long_pilot)
    )


def _opening_s(tari_s: float, link_hz: float, query: bool) -> float:
    return query_s(tari_s, link_hz) if query else command_s(QUERY_REP_BITS, tari_s)


def _answer_s(bits: int, tari_s: float, link_hz: float, cycles: int, long_pilot: bool) -> float:
    return (
        tag_turnaround_s(tari_s, link_hz)
        + reply_s(bits, link_hz, cycles, long_pilot)
        + reader_turnaround_s(link_hz)
    )
