import numpy as np
import pytest

from airthrift.backscatter.readers.sdr.wire import (
    Order,
    WireError,
    pack_samples,
    parse_order,
    unpack_samples,
)

SAMPLES = np.array([1 + 2j, -3j], np.complex64)


def test_samples_come_with_or_without_a_header():
    for message, offset in (SAMPLES.tobytes(), None), (pack_samples(SAMPLES, 77), 77):
        samples, found = unpack_samples(message)
        assert (samples.tolist(), found) == (SAMPLES.tolist(), offset)


def test_stream_tags_are_passed_over():
    # From GNU Radio 3.10's PUB Sink: a tuple, a dictionary and three kinds of vector as tags.
    message = bytes.fromhex(
        "f05f0100000000000000000500000000000000000000000000000002000772785f74696d650c000000020b00"
        "00000000000003043fe000000000000001000000000000000002000164090702000163050000000000000000"
        "3ff00000000000000907020001620d0000010000000000090702000161030000000106010000000000000000"
        "020001760a080000000201003f80000040000000010000000000000000020001630a0a000000010100000000"
        "003f8000000100000000000000000200016c08000000020000010000803f0000004000000080000040c0"
    )
    assert unpack_samples(message)[0].tolist() == SAMPLES.tolist()


def test_an_order_survives_the_wire():
    assert parse_order(Order(0.25, 3, 0.5).to_bytes()) == Order(0.25, 3, 0.5)


@pytest.mark.parametrize("message", [b"12345", b"\xf0\x5f\x01", b"\xf0\x5f\x01" + b"\xff" * 40])
def test_other_bytes_are_no_samples(message):
    with pytest.raises(WireError):
        unpack_samples(message)


@pytest.mark.parametrize(
    "message", [b"", Order(1.5, 0, 1).to_bytes(), Order(1, 0, 1).to_bytes()[:-4]]
)
def test_other_bytes_are_no_order(message):
    with pytest.raises(WireError):
        parse_order(message)
