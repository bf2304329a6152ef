import pytest

from airthrift.backscatter.gen2 import timing


def test_one_read_at_40_khz_adds_up_as_by_hand():
    query_us = 12.5 + 25 + 75 + 200 + 11 * 25 + 11 * 50
    ack_us = 12.5 + 25 + 75 + 9 * 25 + 9 * 50
    replies_us = (6 + 16 + 1) * 25 + (6 + 128 + 1) * 25
    turnarounds_us = 2 * (250 + 75)
    total_us = query_us + ack_us + replies_us + turnarounds_us
    assert timing.exchange_s(25e-6, 40e3, 1) == pytest.approx(total_us * 1e-6)


@pytest.mark.parametrize(
    ("cycles", "long_pilot", "symbols"),
    [(1, False, 23), (1, True, 35), (4, False, 27), (8, True, 39)],
)
def test_an_rn16_has_the_standards_number_of_symbols(cycles, long_pilot, symbols):
    assert timing.reply_s(16, 160e3, cycles, long_pilot) == pytest.approx(symbols * cycles / 160e3)


@pytest.mark.parametrize(("tari_s", "link_hz"), [(25e-6, 40e3), (25e-6, 160e3), (6.25e-6, 640e3)])
def test_trcal_stays_within_its_range(tari_s, link_hz):
    trcal_s = timing.divide_ratio(tari_s, link_hz) / link_hz
    assert 1.1 <= trcal_s / timing.rtcal_s(tari_s) <= 3.0


def test_an_empty_slot_waits_for_the_longer_of_t1_and_t4():
    query_rep_s = timing.command_s(4, 25e-6)
    assert timing.empty_slot_s(25e-6, 40e3, query=False) == pytest.approx(query_rep_s + 250e-6)
    assert timing.empty_slot_s(25e-6, 250e3, query=False) == pytest.approx(query_rep_s + 150e-6)
