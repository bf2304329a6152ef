"""The tags' immediate replies: which one a command calls for, and what its bits mean."""

from dataclasses import dataclass

from airthrift.backscatter.gen2.bits import field, from_hex, to_hex
from airthrift.backscatter.gen2.commands import Command, Fields
from airthrift.backscatter.gen2.crc import crc16, ends_in_crc16
from airthrift.backscatter.gen2.timing import EPC_REPLY_BITS, RN16_BITS
from airthrift.errors import InputError

MAX_EPC_REPLY_BITS = 16 + 31 * 16 + 16

_HANDLE_BITS = 32
_ERROR_BITS = 1 + 8 + _HANDLE_BITS
_XPC_INDICATOR = 6


@dataclass(frozen=True)
class Reply:
    """A reply's meaning. ``epc`` is set only when the checksum vouches for it."""

    kind: str
    crc_ok: bool | None
    fields: Fields
    epc: str | None = None


def epc_reply(epc: str, flags: int = 0) -> str:
    """The answer to an ACK: the protocol control word (length and ``flags``), EPC and CRC-16."""
    if len(epc) % 4:
        raise InputError(f"the EPC {epc} is not a whole number of 16-bit words")
    body = field(len(epc) // 4, 5) + field(flags, 11) + from_hex(epc)
    return body + crc16(body)


def handle_reply(handle: int) -> str:
    """The answer to a Req_RN or an Access."""
    return field(handle, 16) + crc16(field(handle, 16))


def read_reply(data: str, handle: int) -> str:
    """The answer to a Read, with ``data`` in hex."""
    body = "0" + from_hex(data) + field(handle, 16)
    return body + crc16(body)


def expected_reply(command: Command) -> tuple[str, int] | None:
    """The kind and the usual length of the reply that follows ``command`` after T1, if any."""
    if command.kind in ("query", "query_rep", "query_adjust"):
        return "rn16", RN16_BITS
    if command.kind == "ack":
        return "epc", EPC_REPLY_BITS
    if command.kind in ("req_rn", "access"):
        return "handle", _HANDLE_BITS
    if command.kind == "read" and command.fields["words"]:
        return "data", 1 + 16 * int(command.fields["words"]) + _HANDLE_BITS
    return None


def stated_length(kind: str, bits: str) -> int | None:
    """The length that a reply's own first bits announce, for the kinds that do."""
    if kind == "epc":
        return 16 + 16 * int(bits[:5], 2) + 16
    return _ERROR_BITS if kind == "data" and bits[0] == "1" else None


def parse_reply(kind: str, bits: str) -> Reply:
    """Split a reply of ``kind`` into its fields."""
    if kind == "rn16":
        return Reply(kind, None, {"rn16": to_hex(bits)})
    crc_ok = ends_in_crc16(bits)
    crc = to_hex(bits[-16:])
    if kind == "epc":
        fields = {"pc": to_hex(bits[:16]), "crc": crc}
        return Reply(kind, crc_ok, fields, _epc(bits) if crc_ok else None)
    fields = {"handle": to_hex(bits[-32:-16]), "crc": crc}
    if kind == "data":
        fields["error" if bits[0] == "1" else "data"] = to_hex(bits[1:-32])
    return Reply(kind, crc_ok, fields)


def _epc(bits: str) -> str:
    """Skip the extended protocol control words, which the stated length includes."""
    extended_words = 0 if bits[_XPC_INDICATOR] == "0" else 1 + int(bits[16])
    return to_hex(bits[16 + 16 * extended_words : -16])
