"""Real Dask processes, all on loopback."""

import json
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import pytest

from airthrift import api, mesh
from airthrift.errors import InputError
from airthrift.study.journal import open_journal

TASK = """
import os, pathlib, time

def square(seed, kind="plain"):
    here = pathlib.Path(__file__).parent
    with (here / "started").open("a") as log:
        log.write(f"{seed}\\n")
    while seed >= 6 and (here / "hold").exists():
        (here / f"held-{os.getpid()}").touch()
        time.sleep(0.05)
    if kind == "fatal" and seed == 1:
        os._exit(1)
    if kind == "faulty" and seed == 1:
        raise ValueError("no such square")
    return {"square": seed * seed, "label": "=1+1"}
"""


@pytest.fixture
def study(tmp_path):
    def write(seeds, kind="plain"):
        (tmp_path / "task.py").write_text(TASK)
        text = f'task = "task.py:square"\nseeds = {seeds}\ngrid.kind = "{kind}"'
        (tmp_path / "study.toml").write_text(text)
        return tmp_path / "study.toml"

    return write


@pytest.fixture
def spawn():
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", *map(str, arguments)]
            process = subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def starts(folder):
    return Counter(map(int, (folder / "started").read_text().split()))


def test_a_cluster_that_loses_a_worker_midway_loses_no_run(study, spawn, tmp_path):
    contact, local = tmp_path / "scheduler.json", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", contact]
    spawn("distributed.cli.dask_scheduler", "--port", 0, *local)
    alone = ["--no-nanny", "--nthreads", 1, "--local-directory", tmp_path]
    workers = [spawn("distributed.cli.dask_worker", *alone, *local) for _ in range(2)]
    wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    (tmp_path / "hold").touch()
    with ThreadPoolExecutor() as pool:
        sweeping = pool.submit(api.sweep, study(30), scheduler=address)
        try:
            wait_until(lambda: list(tmp_path.glob("held-*")) or sweeping.done())
            next(w for w in workers if (tmp_path / f"held-{w.pid}").exists()).kill()
        finally:
            (tmp_path / "hold").unlink()
        assert sweeping.result().table["square"].to_list() == [seed**2 for seed in range(30)]
    assert max(starts(tmp_path).values()) == 2


def test_a_killed_study_resumes_without_repeating_a_finished_run(study, spawn, tmp_path):
    (tmp_path / "hold").touch()
    first = spawn("airthrift", "sweep", study(9), "--workers", 1, "-o", tmp_path / "out")
    wait_until(lambda: list(tmp_path.glob("held-*")))
    with pytest.raises(InputError, match="another sweep"), open_journal(tmp_path / "out"):
        pass
    first.kill()
    first.wait()
    with open_journal(tmp_path / "out") as journal:
        finished = [round(rows[0]["square"] ** 0.5) for rows, _ in journal.results().values()]
    (tmp_path / "hold").unlink()
    result = api.sweep(study(9), output=tmp_path / "out", workers=1)
    assert result.resumed == len(finished) > 0
    assert {starts(tmp_path)[seed] for seed in finished} == {1}
    assert pl.read_parquet(result.files[0])["square"].to_list() == [seed**2 for seed in range(9)]


@pytest.mark.parametrize(("kind", "cause"), [("faulty", "no such square"), ("fatal", "killed")])
def test_a_failed_run_is_recorded_and_the_rest_go_on(cli, study, kind, cause):
    outcome = cli("sweep", study(4, kind), "--workers", 2, "--format", "csv")
    table = pl.read_csv("study-results/results.csv")
    assert (outcome.code, table["square"].to_list()) == (1, [0, None, 4, 9])
    assert cause in table["error"][1]
    assert table["label"][0] == "'=1+1"
    assert cause in Path("study-results/report.html").read_text(encoding="utf-8")


def test_results_are_those_of_the_library_for_any_number_of_workers(tmp_path):
    (tmp_path / "s.toml").write_text('task = "mesh.plan"\nseeds = 3\ngrid.channels = [1, 2]')
    expected = [
        mesh.plan(mesh.generate(seed=seed), mesh.PlanOptions(channels, seed=seed)).data_slots
        for channels in (1, 2)
        for seed in range(3)
    ]
    one, two = (api.sweep(tmp_path / "s.toml", workers=workers).table for workers in (1, 2))
    assert one.equals(two)
    assert one["data_slots"].to_list() == expected
