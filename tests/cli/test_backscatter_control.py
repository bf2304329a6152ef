import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from airthrift import api
from airthrift.backscatter.physics.scenario import SCENARIOS
from airthrift.backscatter.readers.simulated import SimulatedReader

RUN = ("backscatter", "run", "--reader", "sim:shelf", "--target", 50, "--duration", 20)
COMPARE = ("backscatter", "compare", "--scenario", "near", "--runs", 2, "--duration", 30)
EXAMPLE = Path(__file__).parents[2] / "examples" / "own_controller.py"

SLOW_RUN = """
import pathlib, signal, time
from airthrift.api.backscatter import run
from airthrift.backscatter.physics.scenario import SCENARIOS
from airthrift.backscatter.readers.simulated import SimulatedReader

class Slow(SimulatedReader):
    def read(self, setting):
        time.sleep(0.02)
        return super().read(setting)

    def close(self):
        pathlib.Path("closed").touch()

signal.signal(signal.SIGINT, signal.default_int_handler)
run(Slow(SCENARIOS["shelf"]), 50, 1e6, output="log.jsonl")
"""


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_run_holds_its_target_under_its_cap_and_claims_no_battery_figure(cli, tmp_path):
    result = cli(*RUN, "--max-power-dbm", 22.2, "--json").json
    assert result["reads_per_s"] == pytest.approx(50, 0.03)
    assert (result["max_power_dbm"], result["tags_lost"], result["source"]) == (22, 0, "simulated")
    assert result["supply_energy_j"] is None
    assert not list(tmp_path.iterdir())


def test_a_region_caps_the_power(cli):
    assert cli(*RUN, "--region", "fcc", "--json").json["max_power_dbm"] == 27


def test_the_log_adds_up_to_the_summary_and_keeps_earlier_runs(cli, tmp_path):
    for _ in range(2):
        outcome = cli(*RUN, "--reader-profile", "m5e", "--change", "10:100", "-o", "out")
    assert "supply" in outcome.stdout
    assert "Nano" in outcome.stderr
    log = lines(tmp_path / "out" / "log.jsonl")
    head, *intervals, end = log[len(log) // 2 :]
    assert (head["format"], head["version"]) == ("airthrift-run-log", 1)
    assert sum(sum(line["reads"].values()) for line in intervals) == end["summary"]["reads"]
    assert end["summary"]["reads_per_s"] == pytest.approx(75, 0.05)


def test_an_unreachable_target_is_reported_with_the_best_figure(cli):
    outcome = cli(*RUN, "--target", 5000, "--json")
    assert outcome.json["best_reads_per_s"] == pytest.approx(330, 0.01)
    assert "unreachable" in outcome.stderr


def test_a_run_shows_goodput_power_and_energy_as_it_goes(monkeypatch):
    monkeypatch.setattr("airthrift.api.backscatter.control._REFRESH_S", 0)
    shown = []
    api.backscatter.run("sim:shelf", 50, 5, progress=lambda text, _: shown.append(text))
    assert all(unit in shown[-1] for unit in ("reads/s", "dBm", "J RF"))


@pytest.mark.parametrize(
    "bad",
    [
        ("--target", 0),
        ("--target", "nan"),
        ("--duration", -1),
        ("--max-latency-s", 0),
        ("--max-power-dbm", "nan"),
        ("--max-power-dbm", 1),
        ("--region", "mars"),
        ("--change", "soon"),
        ("--controller", "psychic"),
        ("--reader-profile", "m6"),
        ("--model", __file__),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, tmp_path, bad):
    outcome = cli(*RUN, *bad)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert outcome.stderr.startswith("error: ")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_log_survives_any_end_and_the_reader_is_closed_if_it_can_be(tmp_path, ending):
    log = tmp_path / "log.jsonl"
    command = [sys.executable, "-c", SLOW_RUN]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (log.exists() and log.stat().st_size > 1000):
            time.sleep(0.02)
        process.send_signal(ending)
    assert len(lines(log)) > 3
    assert (tmp_path / "closed").exists() == (ending != signal.SIGKILL)
    assert ("summary" in lines(log)[-1]) == (ending != signal.SIGKILL)


def test_a_reader_is_closed_after_an_error():
    class Broken(SimulatedReader):
        closed = False

        def read(self, setting):
            raise ZeroDivisionError

        def close(self):
            self.closed = True

    reader = Broken(SCENARIOS["shelf"])
    with pytest.raises(ZeroDivisionError):
        api.backscatter.run(reader, 50)
    assert reader.closed


def test_a_comparison_names_every_controller_and_repeats_itself(cli, tmp_path):
    result = cli(*COMPARE, "--json").json
    controllers = result["controllers"]
    assert {"airthrift", "rascatter", "mobirate", "blink", "oracle"} < set(controllers)
    assert controllers["mobirate"]["goodput_ratio"] == pytest.approx(1 / 0.3)
    assert controllers["oracle"]["bits_per_rf_joule"] > controllers["mobirate"]["bits_per_rf_joule"]
    assert controllers["airthrift"]["bits_per_supply_joule"] is None
    assert result == cli(*COMPARE, "--json").json
    assert not list(tmp_path.iterdir())


def test_the_report_keeps_a_users_text_as_text(cli, tmp_path):
    (tmp_path / "<b>.toml").write_text("distance_m = 0.4")
    chosen = ("--controller", "airthrift", "--controller", "oracle")
    outcome = cli(*COMPARE, "--scenario", "<b>.toml", "--reader-profile", "m5e", *chosen)
    page = (tmp_path / "airthrift-compare.html").read_text()
    assert "supply W" in outcome.stdout
    assert "&lt;b&gt;.toml" in page
    assert "Nano" in page
    assert page.count("<svg") == 2


def test_a_room_without_a_readable_tag_is_said_to_be_so(cli, tmp_path):
    (tmp_path / "void.toml").write_text("distance_m = 40")
    outcome = cli(*COMPARE, "--scenario", "void.toml", "-o", "out", "--json")
    assert outcome.json["controllers"]["oracle"]["goodput_ratio"] == 0
    assert "no tag can be read" in outcome.stderr


def test_the_example_controller_runs_and_compares(cli):
    own = ("--controller", f"{EXAMPLE}:Napper", "--json")
    assert cli(*RUN, *own).json["reads_per_s"] == pytest.approx(50, 0.1)
    (napper,) = cli(*COMPARE, *own).json["controllers"].values()
    assert napper["goodput_ratio"] == pytest.approx(1, 0.15)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def observe", "def learn", "a method observe(observation)"),
        ("able: Capabilities)", "able, gain)", "made as Napper(capabilities)"),
        ("return Setting", "Setting", "not None"),
        ("self.able.rates[0]", "'FM0'", "one of the reader's rates"),
    ],
)
def test_a_users_controller_that_breaks_the_protocol_is_told_how(cli, old, new, cause):
    Path("mine.py").write_text(EXAMPLE.read_text().replace(old, new))
    outcome = cli(*RUN, "--controller", "mine.py:Napper")
    assert (outcome.code, cause in outcome.stderr) == (2, True)


def test_a_target_too_low_for_the_latency_says_what_helps(cli):
    low = ("backscatter", "run", "--reader", "sim:pallet", "--target", 5, "--duration", 600)
    hasty, patient = cli(*low, "--json"), cli(*low, "--max-latency-s", 30, "--json")
    assert hasty.json["reads_per_s"] > 6.25 > patient.json["reads_per_s"] > 4.8
    assert ["--max-latency-s" in each.stderr for each in (hasty, patient)] == [True, False]
