import pytest

from airthrift.backscatter.control.energy import M5E, RF_ONLY, load_profile
from airthrift.backscatter.link import Observation, Rate, Setting
from airthrift.errors import InputError


def test_the_m5e_is_flat_to_20_dbm_and_then_linear_in_watts():
    half_way_dbm = 27.4036  # 0.55 W
    assert M5E.transmitting_w([5, 20, half_way_dbm, 30]) == pytest.approx([3.5, 3.5, 5, 6.5], 1e-4)


def test_the_rf_profile_is_the_carrier_even_past_its_last_point():
    assert RF_ONLY.transmitting_w([0, 30, 33]) == pytest.approx([0.001, 1, 1.995], 1e-3)


@pytest.mark.parametrize(
    ("pause_s", "sleep", "joules"),
    [(1, False, 0.85), (1, True, 0.98 * 0.02 + 0.02 * 0.85), (0.01, True, 0.0085)],
)
def test_a_pause_pays_for_waking(pause_s, sleep, joules):
    seen = Observation(Setting(30, Rate(0, 160e3), 1, pause_s, sleep), 1, pause_s)
    assert M5E.pause_j(seen) == pytest.approx(joules)


def test_a_profile_file_is_read(tmp_path):
    (tmp_path / "mine.toml").write_text("draw_w = [[10, 2], [27, 4]]\nidle_w = 0.5\n")
    profile = load_profile(tmp_path / "mine.toml")
    assert (profile.name, profile.transmitting_w(27), profile.resting_w) == ("mine", 4, 0.5)
    assert not profile.sleep_pays(10)


@pytest.mark.parametrize(
    "text",
    ["idle_w = 1", "draw_w = [[20, 4], [10, 5]]\nidle_w = 1", "draw_w = [[20, 4]]\nidle_w = 5"],
)
def test_an_impossible_profile_is_refused(tmp_path, text):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match="draw_w"):
        load_profile(tmp_path / "bad.toml")
