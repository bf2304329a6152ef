"""GNU Radio's ZeroMQ framing (gr-zeromq): blocks of samples one way, PMT messages the other."""

import struct
from typing import NamedTuple

import numpy as np

from airthrift.backscatter.phy.modulator import Samples

_HEADER = struct.Struct("<HBQQ")
_MAGIC, _VERSION = 0x5FF0, 1
_SYMBOL, _DOUBLE, _NULL, _PAIR, _VECTOR, _DICTIONARY, _UNIFORM, _TUPLE = 2, 4, 6, 7, 8, 9, 10, 12
_FIXED_BYTES = {0: 0, 1: 0, 3: 4, _DOUBLE: 8, 5: 16, _NULL: 0, 11: 8, 13: 8}
_ELEMENT_BYTES = (1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16)


class WireError(Exception):
    """A message is not what GNU Radio sends."""


class Order(NamedTuple):
    """Transmit at ``amplitude`` (0 to 1) for ``hold_s``, with ``encoding`` in the Queries' M field.

    The radio falls silent when the time is up, so it also does if we die.
    """

    amplitude: float
    encoding: int
    hold_s: float

    def to_bytes(self) -> bytes:
        """A PMT dictionary of doubles."""
        entries = (_key(name) + struct.pack(">d", value) for name, value in self._asdict().items())
        return b"".join(entries) + bytes([_NULL])


def parse_order(message: bytes) -> Order:
    """The inverse of ``Order.to_bytes``."""
    values, position = [], 0
    for key in map(_key, Order._fields):
        if not message.startswith(key, position) or len(message) < position + len(key) + 8:
            raise WireError("not an order")
        values.append(struct.unpack_from(">d", message, position + len(key))[0])
        position += len(key) + 8
    amplitude, encoding, hold_s = values
    if not (0 <= amplitude <= 1 and encoding in range(4) and hold_s >= 0):
        raise WireError("an order is out of range")
    return Order(amplitude, int(encoding), hold_s)


def pack_samples(samples: Samples, offset: int) -> bytes:
    """What a ZMQ PUB Sink sends with "Pass Tags" on, when there are no tags."""
    return _HEADER.pack(_MAGIC, _VERSION, offset, 0) + samples.tobytes()


def unpack_samples(message: bytes) -> tuple[Samples, int | None]:
    """The samples, and the place of the first in the stream if "Pass Tags" was on."""
    offset, position = None, 0
    try:
        if message.startswith(_HEADER.pack(_MAGIC, _VERSION, 0, 0)[:3]):
            _, _, offset, tags = _HEADER.unpack_from(message)
            position = _HEADER.size
            for _ in range(tags):
                position = _skip_values(message, position + 8, 3)
        return np.frombuffer(message, np.complex64, offset=position), offset
    except (ValueError, LookupError, struct.error):
        raise WireError("a message is not whole complex64 samples, with or without tags") from None


def _key(name: str) -> bytes:
    return (
        struct.pack(">BBBH", _DICTIONARY, _PAIR, _SYMBOL, len(name))
        + name.encode()
        + bytes([_DOUBLE])
    )


def _skip_values(message: bytes, position: int, count: int) -> int:
    """The position after ``count`` serialised PMT values."""
    while count:
        kind, position, count = message[position], position + 1, count - 1
        if kind in (_PAIR, _DICTIONARY):
            count += 2
        elif kind in (_VECTOR, _TUPLE):
            count, position = count + struct.unpack_from(">I", message, position)[0], position + 4
        elif kind == _SYMBOL:
            position += 2 + struct.unpack_from(">H", message, position)[0]
        elif kind == _UNIFORM:
            element, length, padding = struct.unpack_from(">BIB", message, position)
            position += 6 + padding + length * _ELEMENT_BYTES[element]
        else:
            position += _FIXED_BYTES[kind]
    return position
