import json

import numpy as np
import pytest

from airthrift import api
from airthrift.backscatter.formats.sample_files import read_samples
from airthrift.backscatter.physics.scenario import SCENARIOS
from airthrift.backscatter.readers.simulated import SimulatedReader


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("models")
    api.backscatter.collect("sim:office", path / "train.json", rounds=12, dwell_s=20)
    api.backscatter.collect("sim:medium", path / "test.json", rounds=3, dwell_s=20, seed=50)
    api.backscatter.train(path / "train.json", path / "model", steps=400)
    return path


def test_a_trained_model_predicts_other_rooms(cli, folder):
    errors = cli("backscatter", "evaluate", folder / "model", folder / "test.json", "--json").json
    assert errors["errors"]["airthrift"]["amplitude_error"] < 0.06
    assert errors["errors"]["rascatter"]["amplitude_error"] < 0.10


@pytest.mark.parametrize("choice", [(), ("--network",)])
def test_predictions_ignore_labels_and_names(cli, folder, tmp_path, choice):
    document = json.loads((folder / "test.json").read_text())
    truth = [sample["amplitude"] for sample in document["samples"]]
    for sample in document["samples"]:
        sample |= {"amplitude": None, "encoding": 3, "sample": "x", "position": ""}
    (tmp_path / "blind.json").write_text(json.dumps(document))
    plain, blind = (
        [(row["amplitude"], row["rate"]) for row in outcome.json["predictions"]]
        for data in (folder / "test.json", "blind.json")
        for outcome in [cli("backscatter", "predict", folder / "model", data, *choice, "--json")]
    )
    assert plain == blind
    assert np.corrcoef(truth, [amplitude for amplitude, _ in plain])[0, 1] > 0.98


def test_equal_seeds_give_equal_models(cli, folder, tmp_path):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        cli("backscatter", "train", folder / "test.json", "-o", name, "--steps", 5, "--seed", seed)
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c


def test_without_a_model_each_position_is_held_out(cli, folder):
    outcome = cli("backscatter", "evaluate", folder / "test.json", "--steps", 5)
    rows = [line.split()[:2] for line in outcome.stdout.splitlines()]
    assert [position for name, position in rows if name == "line"] == ["50", "51", "52", "all"]


@pytest.mark.parametrize("controller", ["airthrift", "rascatter"])
def test_a_model_from_a_commercial_readers_csv_sweep_runs_it(cli, controller):
    reader = ("--reader", "sim:shelf", "--max-power-dbm", 25)
    assert "FM0" in cli("backscatter", "collect", *reader, "-o", "sweep.csv").stdout
    cli("backscatter", "train", "sweep.csv", "-o", "model", "--steps", 200)
    options = ("--target", 50, "--model", "model", "--controller", controller, "--json")
    result = cli("backscatter", "run", *reader, *options).json
    assert result["goodput_ratio"] > 0.9
    assert result["rf_energy_j"] < 0.2 * 0.316 * 60


def test_an_interrupted_sweep_keeps_what_it_has(tmp_path):
    def interrupt(_, done):
        if done > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        api.backscatter.collect(
            SimulatedReader(SCENARIOS["shelf"]), tmp_path / "s", progress=interrupt
        )
    assert len(read_samples(tmp_path / "s").samples) == 4


def test_a_sweep_without_reads_fails_its_check(cli, tmp_path):
    (tmp_path / "void.toml").write_text("distance_m = 40")
    outcome = cli("backscatter", "collect", "--reader", "sim:void.toml")
    assert (outcome.code, len(list(tmp_path.iterdir()))) == (1, 1)


def test_a_damaged_model_is_bad_input(cli, folder, tmp_path):
    content = bytearray((folder / "model").read_bytes())
    content[-5] ^= 64
    (tmp_path / "model").write_bytes(content)
    outcome = cli("backscatter", "predict", "model", folder / "test.json")
    assert outcome.code == 2
    assert "damaged" in outcome.stderr
