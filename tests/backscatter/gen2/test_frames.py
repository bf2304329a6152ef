import pytest
from hypothesis import given
from hypothesis import strategies as st

from airthrift.backscatter.gen2 import commands, replies
from airthrift.backscatter.gen2.bits import from_hex, to_hex
from airthrift.backscatter.gen2.commands import Query, parse_command
from airthrift.backscatter.gen2.crc import crc5, crc8, crc16
from airthrift.backscatter.gen2.sensor_profile import (
    SensorPacket,
    parse_sensor_packet,
    sensor_query,
)
from airthrift.errors import InputError

CHECK = from_hex(b"123456789".hex())


def test_checksums_give_their_published_values():
    assert crc5("10000000000000000") == "10000"
    assert to_hex(crc16(CHECK)) == "D64E"
    assert to_hex(crc16(from_hex("C1FFFF"))) == "3FAB"
    assert to_hex(crc8(CHECK)) == "F4"


@given(st.text("01", min_size=16, max_size=90))
def test_crc16_of_any_length_is_the_remainder_of_long_division(bits):
    dividend = (int(bits, 2) ^ (0xFFFF << (len(bits) - 16))) << 16
    while dividend >> 16:
        dividend ^= 0x11021 << (dividend.bit_length() - 17)
    assert int(crc16(bits), 2) == dividend ^ 0xFFFF


def test_frames_match_those_that_real_readers_and_tags_sent():
    assert Query(encoding=1, trext=1).bits == "1000001100000000010101"
    assert to_hex(commands.req_rn(0xFFFF)) == "C1FFFF3FAB"
    epc = "0034B00710ADE30000000000"
    assert to_hex(replies.epc_reply(epc, flags=0x400)) == f"3400{epc}F165"


@pytest.mark.parametrize(
    ("bits", "kind", "crc_ok", "fields"),
    [
        (Query(dr=1, session=2, q=9).bits, "query", True, {"dr": 1, "session": 2, "q": 9}),
        (commands.query_rep(3), "query_rep", None, {"session": 3}),
        (commands.query_adjust(-1), "query_adjust", None, {"up_down": 3}),
        (commands.ack(0xBEEF), "ack", None, {"rn16": "BEEF"}),
        (commands.NAK, "nak", None, {}),
        (commands.select("10110", pointer=300), "select", True, {"pointer": 300, "length": 5}),
        (commands.read(3, 2, 4, 0x1234), "read", True, {"words": 4, "handle": "1234"}),
    ],
)
def test_a_command_is_recognised_with_its_fields(bits, kind, crc_ok, fields):
    command = parse_command(bits)
    assert (command.kind, command.crc_ok) == (kind, crc_ok)
    assert fields.items() <= command.fields.items()


def test_bits_of_the_wrong_length_are_no_command():
    assert parse_command(commands.ack(1) + "0") is None


@given(st.integers(5, 127))
def test_one_wrong_bit_withholds_the_epc(place):
    bits = list(replies.epc_reply("AB" * 12))
    bits[place] = "10"[int(bits[place])]
    reply = replies.parse_reply("epc", "".join(bits))
    assert (reply.crc_ok, reply.epc) == (False, None)


def test_an_extended_control_word_is_not_part_of_the_epc():
    assert replies.parse_reply("epc", replies.epc_reply("0001ABCD", flags=0x200)).epc == "ABCD"


def test_a_value_that_overflows_its_field_is_refused():
    with pytest.raises(InputError, match="16 bits"):
        commands.ack(0x10000)


def test_the_sensor_profile_uses_the_bits_of_the_papers_figure():
    bits = sensor_query(encoding=2, retransmit=True).bits
    assert (bits[5:7], bits[12]) == ("10", "1")


def test_a_sensor_packet_survives_only_intact():
    packet = SensorPacket(tag=7, sequence=255, data=0xDEADBEEF)
    assert len(packet.epc) * 4 == 96
    assert parse_sensor_packet(packet.epc) == packet
    assert parse_sensor_packet(packet.epc.replace("DEAD", "DEAC")) is None
