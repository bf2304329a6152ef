import itertools

import numpy as np
import pytest

from airthrift.backscatter.phy.line_codes import detect_miller, reply_chips, to_array, to_text


def levels(bits, cycles, pilot):
    return "".join("H" if chip > 0 else "L" for chip in reply_chips(to_array(bits), cycles, pilot))


def test_fm0_has_the_standards_preamble_and_a_flip_in_each_zero():
    assert levels("01", 1, 0) == "HHLHLLHLLLHH" + "LH" + "LL" + "HH"


def test_miller_flips_within_a_one_and_between_two_zeros():
    preamble = "HLHL" + "HLLH" + "LHLH" + "LHHL" + "HLLH" + "LHHL"
    assert levels("00", 2, 4) == "HL" * 8 + preamble + "HLHL" + "LHLH" + "LHHL"


@pytest.mark.parametrize("seed", range(20))
def test_viterbi_finds_what_exhaustive_search_finds(seed):
    units = np.random.default_rng(seed).normal(size=14)

    def agreement(bits):
        return reply_chips(to_array(bits), 2, 4)[40::2] @ units

    best = max(map("".join, itertools.product("01", repeat=6)), key=agreement)
    assert to_text(detect_miller(units, 6, 1.0)) == best
