"""LLRP's byte stream as messages, and its reports as reads. The codec is llrpkit's."""

import math
import struct
from collections.abc import Iterator
from typing import NamedTuple

from llrpkit import MessageDecodeError
from llrpkit.protocol import LLRPMessage, decode_message, impinj, messages, params

MAX_MESSAGE_BYTES = 4 * 2**20
"""Room for a report of 50,000 tags."""

HEADER = struct.Struct(">HII")
_VERSIONS = (1, 2)


class FramingError(Exception):
    """The peer's bytes are not LLRP from here on, and no later message boundary can be trusted."""


class DamagedMessage(NamedTuple):
    """A message with a sound header whose body could not be decoded."""

    message_id: int
    cause: str


class TagRead(NamedTuple):
    """``reads`` of one tag between two times. What the reader did not report is NaN or 0."""

    epc: str
    antenna: int
    reads: int
    rssi_dbm: float
    first_s: float
    last_s: float


class Framer:
    """Bytes in, however they were split; whole messages out."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    @property
    def pending_bytes(self) -> int:
        return len(self._buffer)

    def feed(self, data: bytes) -> Iterator[LLRPMessage | DamagedMessage]:
        self._buffer += data
        return self._messages()

    def _messages(self) -> Iterator[LLRPMessage | DamagedMessage]:
        while len(self._buffer) >= HEADER.size:
            kind, length, _ = HEADER.unpack_from(self._buffer)
            if kind >> 10 not in _VERSIONS:
                raise FramingError(f"{self._buffer[: HEADER.size].hex()} is no LLRP header")
            if not HEADER.size <= length <= MAX_MESSAGE_BYTES:
                raise FramingError(f"a message claims {length:,} bytes")
            if len(self._buffer) < length:
                return
            whole = bytes(self._buffer[:length])
            del self._buffer[:length]
            yield _decode(whole)


def decode_body(kind: type[LLRPMessage], body: bytes) -> LLRPMessage | DamagedMessage:
    """A message that was saved without its header."""
    return _decode(HEADER.pack(1 << 10 | kind.MESSAGE_TYPE, HEADER.size + len(body), 0) + body)


def has_header(data: bytes) -> bool:
    """A body opens with a parameter's type, which leaves the header's version bits at 0."""
    return len(data) > 0 and data[0] >> 2 in _VERSIONS


def tag_reads(report: messages.RO_ACCESS_REPORT) -> Iterator[TagRead]:
    """The tags in a report."""
    for tag in report.tag_report_datas:
        epc = tag.epc_parameter.epc
        first = tag.first_seen_timestamp_utc or tag.first_seen_timestamp_uptime
        last = tag.last_seen_timestamp_utc or tag.last_seen_timestamp_uptime
        times_s = [stamp.microseconds / 1e6 for stamp in (first, last) if stamp] or [math.nan]
        yield TagRead(
            (epc if isinstance(epc, bytes) else epc.data).hex().upper(),
            tag.antenna_id.antenna_id if tag.antenna_id else 0,
            max(tag.tag_seen_count.tag_count, 1) if tag.tag_seen_count else 1,
            _rssi_dbm(tag),
            times_s[0],
            times_s[-1],
        )


def _rssi_dbm(tag: params.TagReportData) -> float:
    for extension in tag.custom:
        if isinstance(extension, impinj.ImpinjPeakRSSI):
            return extension.rssi / 100.0
    return float(tag.peak_rssi.peak_rssi) if tag.peak_rssi else math.nan


def _decode(whole: bytes) -> LLRPMessage | DamagedMessage:
    try:
        return decode_message(whole)
    except (MessageDecodeError, RecursionError) as error:
        return DamagedMessage(HEADER.unpack_from(whole)[2], str(error))
