"""RAScatter's use of Gen2 (its Fig. 15), for sensor tags with firmware to match.

The Query's M field selects the rate, its Target bit asks for the last datum again, and the 96 EPC
bits carry a preamble, a sequence number, 32 bits of sensor data and a CRC-8. The paper gives no
other widths and no polynomial, so those are ours.
"""

from dataclasses import dataclass

from airthrift.backscatter.gen2.bits import field, from_hex, to_hex
from airthrift.backscatter.gen2.commands import Query
from airthrift.backscatter.gen2.crc import crc8

_PREAMBLE = "A55A"
_EPC_DIGITS = 24


@dataclass(frozen=True)
class SensorPacket:
    """One datum: 32 bits that name the tag, 8 that count its data, and 32 from its sensor."""

    tag: int
    sequence: int
    data: int

    @property
    def epc(self) -> str:
        body = from_hex(_PREAMBLE) + field(self.tag, 32) + field(self.sequence, 8)
        body += field(self.data, 32)
        return to_hex(body + crc8(body))

    @property
    def identity(self) -> str:
        """The part of the EPC that stays the same from one datum to the next."""
        return f"{_PREAMBLE}{self.tag:08X}"


def sensor_query(encoding: int, retransmit: bool, dr: int = 0) -> Query:
    """A Query that sets the rate, and asks for a new datum or for the last one again."""
    return Query(dr=dr, encoding=encoding, target=int(retransmit))


def parse_sensor_packet(epc: str) -> SensorPacket | None:
    """The packet in ``epc``, or None if its length, preamble or CRC-8 says that it is none."""
    if len(epc) != _EPC_DIGITS or not epc.startswith(_PREAMBLE):
        return None
    packet = SensorPacket(int(epc[4:12], 16), int(epc[12:14], 16), int(epc[14:22], 16))
    return packet if packet.epc == epc else None
