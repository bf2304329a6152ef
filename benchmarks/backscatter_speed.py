"""How fast the backscatter controllers decide, the simulator runs and the commands finish."""

import tempfile
import time
from pathlib import Path

import numpy as np

from airthrift.backscatter.control.energy import M5E
from airthrift.backscatter.controllers import make_controller
from airthrift.backscatter.formats.samples import SampleSet, write_samples
from airthrift.backscatter.link import Goal, Setting
from airthrift.backscatter.physics.scenario import SCENARIOS
from airthrift.backscatter.readers.simulated import RATES, SimulatedReader
from airthrift.backscatter.training.shipped import simulated_samples
from airthrift.radio.units import dbm_to_w
from benchmarks.harness import print_table, run_command

CORE_W = 15.0
"""An assumed draw for one busy core of this computer."""


def decisions(name, scenario, target, wandering=False):
    """A wandering target is new at every decision, so that nothing can be reused."""
    reader = SimulatedReader(SCENARIOS[scenario], 7)
    controller = make_controller(name, reader.capabilities, M5E)
    rows = []
    for number in range(1200):
        goal = Goal(target * (1 + wandering * (number % 7) / 100))
        started = time.perf_counter()
        setting = controller.decide(goal)
        decided = time.perf_counter()
        seen = reader.read(setting)
        observing = time.perf_counter()
        controller.observe(seen)
        learning_s = time.perf_counter() - observing
        rows.append((decided - started, learning_s, dbm_to_w(setting.power_dbm) * seen.carrier_s))
    deciding_s, learning_s, rf_j = np.transpose(rows[200:])
    return (
        f"{name}, {scenario}" + ", new target each time" * wandering,
        f"{np.median(deciding_s) * 1e6:.0f}",
        f"{np.quantile(deciding_s, 0.99) * 1e6:.0f}",
        f"{np.median(learning_s) * 1e6:.0f}",
        f"{CORE_W * np.median(deciding_s) / rf_j.mean():.2%}",
        f"{CORE_W * (np.median(deciding_s) + np.median(learning_s)) / rf_j.mean():.2%}",
    )


def simulation(scenario):
    """In a new room each time, so that computing the channel is counted."""
    SimulatedReader(SCENARIOS[scenario]).read(Setting(30, RATES[0], 1, 1))
    started = time.perf_counter()
    for seed in range(1, 4):
        reader = SimulatedReader(SCENARIOS[scenario], seed)
        for _ in range(300):
            reader.read(Setting(27, RATES[0], 1))
    return scenario, f"{900 / (time.perf_counter() - started):,.0f}x"


def commands(folder):
    samples = write_samples(folder / "s.json", SampleSet("", tuple(simulated_samples()), 30.0))
    run = ("run", "--reader", "sim:office", "--target", 5, "--duration", 3600)
    own_cache = {"NUMBA_CACHE_DIR": str(folder)}
    cases = {
        "`run`, an hour of link time, first call after an install": run,
        "`run`, an hour of link time": run,
        "`compare`, 10 controllers in 5 rooms": ("compare",),
        "`train`, 2,114 samples": ("train", samples, "-o", folder / "model"),
        "`predict`, 2,114 samples": ("predict", folder / "model", samples),
    }
    for label, arguments in cases.items():
        done = run_command("backscatter", *arguments, "--json", environment=own_cache)
        yield label, f"{done.wall_s:.1f}"


if __name__ == "__main__":
    titles = ["controller", "decision (µs)", "99th percentile", "learning (µs)"]
    titles += ["decision, of RF energy", "with learning"]
    cases = [
        ("airthrift", "office", 5),
        ("airthrift", "office", 5, True),
        ("airthrift", "pallet", 90),
    ]
    cases += [("rascatter", "office", 5), ("rascatter", "office", 5, True)]
    print_table(titles, (decisions(*case) for case in cases))
    print_table(
        ["simulator", "link time over real time"],
        map(simulation, ("office", "zigzag", "shelf", "tags-15")),
    )
    with tempfile.TemporaryDirectory() as folder:
        print_table(["command", "wall time (s)"], commands(Path(folder)))
