"""The reader's commands (clause 6.3.2.12): building them, and recognising them."""

import functools
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Self

from airthrift.backscatter.gen2.bits import field, to_hex
from airthrift.backscatter.gen2.crc import crc5, crc16, ends_in_crc16
from airthrift.backscatter.gen2.timing import DIVIDE_RATIOS

NAK = "11000000"

_QUERY_WIDTHS = {"dr": 1, "encoding": 2, "trext": 1, "sel": 2, "session": 2, "target": 1, "q": 4}
_Q_STEPS = {1: "110", 0: "000", -1: "011"}

# A memory address is an extensible bit vector: bytes whose first bit says that another follows.
_PLACE = r"(?P<bank>..)(?P<pointer>(?:1.{7})*0.{7})"
_HANDLE_AND_CRC = r"(?P<handle>.{16}).{16}"
_LAYOUTS = {
    "query": "1000" + "".join(f"(?P<{n}>.{{{w}}})" for n, w in _QUERY_WIDTHS.items()) + ".{5}",
    "query_rep": r"00(?P<session>..)",
    "ack": r"01(?P<rn16>.{16})",
    "query_adjust": rf"1001(?P<session>..)(?P<up_down>{'|'.join(_Q_STEPS.values())})",
    "select": rf"1010(?P<target>...)(?P<action>...){_PLACE}(?P<length>.{{8}}).{{17,272}}",
    "nak": NAK,
    "req_rn": r"11000001(?P<rn16>.{16}).{16}",
    "read": rf"11000010{_PLACE}(?P<words>.{{8}}){_HANDLE_AND_CRC}",
    "write": rf"11000011{_PLACE}.{{16}}{_HANDLE_AND_CRC}",
    "kill": rf"11000100.{{19}}{_HANDLE_AND_CRC}",
    "lock": rf"11000101(?P<payload>.{{20}}){_HANDLE_AND_CRC}",
    "access": rf"11000110.{{16}}{_HANDLE_AND_CRC}",
    "block_write": rf"11000111{_PLACE}(?P<words>.{{8}})(?:.{{16}})*{_HANDLE_AND_CRC}",
    "block_erase": rf"11001000{_PLACE}(?P<words>.{{8}}){_HANDLE_AND_CRC}",
}
_PATTERNS = {kind: re.compile(layout) for kind, layout in _LAYOUTS.items()}
_WITHOUT_CRC = {"query_rep", "ack", "query_adjust", "nak"}

Fields = Mapping[str, int | str]


@dataclass(frozen=True)
class Query:
    """The command that opens a round and sets the tags' link, with the standard's field values.

    ``encoding`` is the field M: 0 for FM0, and 1, 2 or 3 for Miller 2, 4 or 8.
    """

    dr: int = 0
    encoding: int = 0
    trext: int = 0
    sel: int = 0
    session: int = 0
    target: int = 0
    q: int = 0

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        return cls(**{name: int(value) for name, value in fields.items()})

    @property
    def cycles(self) -> int:
        return 1 << self.encoding

    @property
    def divide_ratio(self) -> float:
        return DIVIDE_RATIOS[self.dr]

    @property
    def bits(self) -> str:
        body = "1000" + "".join(field(value, _QUERY_WIDTHS[n]) for n, value in asdict(self).items())
        return body + crc5(body)


@dataclass(frozen=True)
class Command:
    """A recognised command. ``crc_ok`` is None for the kinds that carry no checksum."""

    kind: str
    crc_ok: bool | None
    fields: Fields


def query_rep(session: int = 0) -> str:
    """Move on to the next slot."""
    return "00" + field(session, 2)


def query_adjust(step: int, session: int = 0) -> str:
    """Change Q by ``step`` (-1, 0 or 1) and make the tags draw new slots."""
    return "1001" + field(session, 2) + _Q_STEPS[step]


def ack(rn16: int) -> str:
    """Ask the tag that sent ``rn16`` for its EPC."""
    return "01" + field(rn16, 16)


def req_rn(rn16: int) -> str:
    """Ask an acknowledged tag for a handle."""
    return _checked("11000001" + field(rn16, 16))


def select(mask: str, bank: int = 1, pointer: int = 32, target: int = 4, action: int = 0) -> str:
    """Flag the tags whose memory holds the bits ``mask``; by default at the start of the EPC."""
    head = "1010" + field(target, 3) + field(action, 3) + _place(bank, pointer)
    return _checked(head + field(len(mask), 8) + mask + "0")


def read(bank: int, pointer: int, words: int, handle: int) -> str:
    """Read 16-bit words of a tag's memory."""
    return _checked("11000010" + _place(bank, pointer) + field(words, 8) + field(handle, 16))


@functools.lru_cache(maxsize=1024)
def parse_command(bits: str) -> Command | None:
    """The command that ``bits`` spell, or None if no command has that code and length."""
    for kind, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(bits):
            fields = {name: _value(name, text) for name, text in match.groupdict().items()}
            return Command(kind, _crc_ok(kind, bits), fields)
    return None


def _crc_ok(kind: str, bits: str) -> bool | None:
    if kind in _WITHOUT_CRC:
        return None
    return crc5(bits[:-5]) == bits[-5:] if kind == "query" else ends_in_crc16(bits)


def _value(name: str, bits: str) -> int | str:
    if name == "pointer":
        return int("".join(bits[start + 1 : start + 8] for start in range(0, len(bits), 8)), 2)
    return to_hex(bits) if name in ("rn16", "handle") else int(bits, 2)


def _place(bank: int, pointer: int) -> str:
    address = field(pointer & 0x7F, 8)
    while (pointer := pointer >> 7) > 0:
        address = "1" + field(pointer & 0x7F, 7) + address
    return field(bank, 2) + address


def _checked(bits: str) -> str:
    return bits + crc16(bits)
