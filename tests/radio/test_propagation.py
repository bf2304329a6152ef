import numpy as np
import pytest

from airthrift.radio.propagation import dual_slope_loss_db, shannon_capacity_bps


def test_loss_rises_20_db_a_decade_before_the_breakpoint_and_40_after():
    loss_db = dual_slope_loss_db(np.array([1.0, 6, 60, 600]), 39, 60)
    assert loss_db[0] == 39
    assert np.diff(loss_db)[1:] == pytest.approx([20, 40])


def test_equal_signal_and_noise_carry_one_bit_a_hertz():
    assert shannon_capacity_bps(0.0, 2e6) == pytest.approx(2e6)
