import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airthrift.backscatter.link import Channel
from airthrift.backscatter.model import FORMAT, VERSION, read_model, shipped_model
from airthrift.backscatter.neural.inference import load_network
from airthrift.errors import InputError
from airthrift.learning.files import save_model

DELAYS, GOODPUTS = st.floats(1e-3, 100), st.floats(0, 1e4)


@given(DELAYS, DELAYS, GOODPUTS, GOODPUTS)
def test_more_goodput_or_a_longer_delay_never_needs_less_power(one, other, few, many):
    curves = shipped_model().curves
    low, _ = curves.predict(Channel(power_up_s=min(one, other)), min(few, many))
    high, _ = curves.predict(Channel(power_up_s=max(one, other)), max(few, many))
    assert 0 < low <= high <= 1


def test_a_lower_cap_keeps_the_delay_curve_but_not_the_rssi_one():
    assert set(shipped_model().curves_at(24).curves) == {"power_up", "none"}


@pytest.mark.parametrize(
    ("key", "damage"),
    [
        ("curve.power_up", lambda table: table[:, ::-1]),
        ("curve.none", lambda table: -table),
        ("curve.rssi", np.ravel),
        ("slower_below_db", lambda values: values[:1]),
        ("scaling.spreads", np.zeros_like),
        ("network.power.layers.0.weight", np.transpose),
    ],
)
def test_a_model_that_is_wrong_inside_is_refused(tmp_path, key, damage):
    file = shipped_model().file
    tensors = {**file.tensors, key: damage(file.tensors[key])}
    path = save_model(tmp_path / "model", FORMAT, VERSION, tensors, file.metadata)
    with pytest.raises(InputError, match="model"):
        load_network(read_model(path))
