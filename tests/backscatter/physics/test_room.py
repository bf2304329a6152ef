from dataclasses import replace

import numpy as np
import pytest

from airthrift.backscatter.physics.room import Room
from airthrift.backscatter.physics.scenario import SCENARIOS, Scenario, load_scenario
from airthrift.errors import InputError

TIMES_S = np.arange(0, 60, 0.01)


def gain_db(scenario, seed=0, times_s=TIMES_S[:1], offsets_hz=0.0):
    return 20 * np.log10(np.abs(Room(scenario, seed).field(times_s, offsets_hz)[:, 0]))


def test_echoes_alone_fade_like_rayleigh():
    shadow = Scenario(blockage_db=60, reflectors=40, distance_m=0.5)
    powers = 10 ** (np.concatenate([gain_db(shadow, seed) for seed in range(1500)]) / 10)
    assert np.mean(powers < powers.mean()) == pytest.approx(1 - 1 / np.e, abs=0.04)


def test_an_office_varies_in_time_and_frequency_and_free_space_does_not():
    office, bare = SCENARIOS["office"], Scenario(reflectors=0)
    band_hz = np.linspace(-13e6, 13e6, 50)
    assert np.ptp(gain_db(office, times_s=TIMES_S)) > 0.2 > np.ptp(gain_db(bare, times_s=TIMES_S))
    echoes = replace(office, blockage_db=20)
    assert np.ptp(gain_db(echoes, 0, np.zeros(50), band_hz)) > 0.5
    assert np.ptp(gain_db(bare, 0, np.zeros(50), band_hz)) < 0.3


@pytest.mark.parametrize("motion", ["linear", "circular", "zigzag"])
def test_a_tag_moves_at_the_stated_speed(motion):
    places, _ = Room(SCENARIOS[motion], 0)._poses(TIMES_S[:, None])
    assert np.median(np.abs(np.diff(places[:, 0]))) / 0.01 == pytest.approx(0.2, rel=0.01)


def test_a_panel_and_a_tilt_weaken_the_link():
    bare = Scenario(reflectors=0, tilt_deg=0)
    assert gain_db(bare) - gain_db(replace(bare, blockage_db=6)) == pytest.approx(6)
    assert gain_db(replace(bare, tilt_deg=80)) < gain_db(bare)


@pytest.mark.parametrize("neighbours", [{"tags": 15}, {"metal_objects": 1}])
def test_neighbours_disturb_a_tag(neighbours):
    bare = Scenario(reflectors=0, tilt_deg=0, distance_m=0.5)
    changes_db = [gain_db(replace(bare, **neighbours), seed) - gain_db(bare) for seed in range(20)]
    assert np.std(changes_db) > 1.0


def test_a_scenario_file_changes_its_base(tmp_path):
    path = tmp_path / "dock.toml"
    path.write_text('base = "Pallet"\ntags = 4\ndistance_m = 2\nmotion = "Linear"\n')
    expected = replace(SCENARIOS["pallet"], tags=4, distance_m=(2, 2), motion="linear")
    assert load_scenario(path) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tags = 0", "tags"),
        ("tgas = 2", "tgas"),
        ("noise_dbm = nan", "noise_dbm"),
        ("distance_m = [2, 1]", "nearest, farthest"),
        ('base = "attic"', "base must be"),
        ("tags = ", "not valid TOML"),
    ],
)
def test_a_bad_scenario_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_scenario(tmp_path / "bad.toml")
