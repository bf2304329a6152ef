"""Frames are strings of ``0`` and ``1``, with the first bit sent first."""

from airthrift.errors import InputError


def field(value: int, width: int) -> str:
    """``value`` as exactly ``width`` bits."""
    if not 0 <= value < 1 << width:
        raise InputError(f"{value} does not fit a field of {width} bits")
    return f"{value:0{width}b}"


def from_hex(digits: str) -> str:
    """Four bits for each hex digit."""
    return field(int(digits, 16), 4 * len(digits)) if digits else ""


def to_hex(bits: str) -> str:
    """One upper-case hex digit for each four bits."""
    return f"{int(bits, 2):0{len(bits) // 4}X}" if bits else ""
