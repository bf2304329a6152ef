"""The whole program against the emulator."""

import json
import signal
import subprocess
import sys

import pytest

from benchmarks.signals_faults import run_through
from tests.backscatter.readers.llrp.bench import wait_until


def test_a_target_is_held_through_one_fault_after_another():
    kinds = [
        "dropped",
        "oversized",
        "truncated",
        "cut short",
        "refused for 1 s",
        "stalled",
        "split",
    ]
    run = run_through(dict(zip([0.3, 1.0, 2.0, 3.0, 4.0, 5.5, 7.5], kinds, strict=True)), 12.0)
    assert run.disconnected_s > 1.0
    assert run.reads_per_s == pytest.approx(100.0, rel=0.1)


def test_a_model_trained_on_a_live_sweep_runs_the_reader(bench, cli):
    reader = ["--reader", bench.url, "--max-power-dbm", 20]
    swept = cli("backscatter", "collect", *reader, "--levels", 4, "--dwell-s", 0.05, "-o", "a.json")
    trained = cli("backscatter", "train", "a.json", "--steps", 20, "-o", "model")
    options = ["--model", "model", "--target", 300, "--duration", 3, "--json"]
    ran = cli("backscatter", "run", *reader, *options)
    assert (swept.code, trained.code, ran.code) == (0, 0, 0)
    assert ran.json["reads_per_s"] == pytest.approx(300, rel=0.25)
    assert ran.json["max_power_dbm"] == bench.device.airtime.max_power_dbm == 20


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_log_survives_and_the_reader_stops(bench, tmp_path, ending):
    log = tmp_path / "log.jsonl"
    command = [sys.executable, "-m", "airthrift", "backscatter", "run", "--reader", bench.url]
    command += ["--target", "500", "--duration", "600", "-o", log]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: log.exists() and log.read_text().count("\n") >= 3)
        finally:
            process.send_signal(ending)
    wait_until(lambda: bench.device.operation is None)
    assert len([json.loads(line) for line in log.read_text().splitlines()]) >= 3
    assert ending == signal.SIGKILL or bench.device.specs == {}
