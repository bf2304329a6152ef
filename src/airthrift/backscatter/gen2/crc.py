"""Gen2's checksums (annex F), over strings of ``0`` and ``1`` with the first bit sent first."""

import binascii


def crc5(bits: str) -> str:
    """The Query's check: x^5 + x^3 + 1, preset to 01001."""
    return f"{_divide(bits, 0b01001, polynomial=0b01001, width=5):05b}"


def crc8(bits: str) -> str:
    """The sensor packet's check: x^8 + x^2 + x + 1, preset to 0."""
    return f"{_divide(bits, 0, polynomial=0x07, width=8):08b}"


def crc16(bits: str) -> str:
    """The check of all other frames: x^16 + x^12 + x^5 + 1, preset to FFFF and sent inverted."""
    whole = len(bits) // 8
    register = binascii.crc_hqx(int("0" + bits[: 8 * whole], 2).to_bytes(whole), 0xFFFF)
    return f"{_divide(bits[8 * whole :], register, polynomial=0x1021, width=16) ^ 0xFFFF:016b}"


def ends_in_crc16(bits: str) -> bool:
    """Whether the last 16 bits are the CRC-16 of the rest."""
    return crc16(bits[:-16]) == bits[-16:]


def _divide(bits: str, register: int, polynomial: int, width: int) -> int:
    for bit in bits:
        feedback = (register >> (width - 1)) ^ (bit == "1")
        register = ((register << 1) & ((1 << width) - 1)) ^ (polynomial * feedback)
    return register
