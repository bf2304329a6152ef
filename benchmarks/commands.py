"""Every command and its Python call, cold and warm: ``python -m benchmarks.commands [WORD]...``.

Each runs on a small, a usual and a ten-times-usual input, drawn from a seed that nothing was tuned
on. Words pick the commands whose names contain them.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from airthrift import api, mesh
from benchmarks.harness import print_table, run_command
from benchmarks.signals_speed import LINKS, inventory

SEED = 4711
NODES = (30, 500, 5000)
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
OUT = FOLDER / "out"


@dataclass(frozen=True)
class Case:
    """``line`` gives the command's words for a size; ``call`` is the same work in Python."""

    name: str
    unit: str
    sizes: tuple[int, ...]
    line: Callable
    call: Callable


@cache
def network(nodes):
    site = mesh.Deployment(nodes, nodes // 100, 1 + nodes // 100, side_m=13 * nodes**0.5)
    return api.mesh.generate(site, seed=SEED, output=FOLDER / f"{nodes}.json").path


@cache
def plan(nodes):
    api.mesh.plan(network(nodes), output=FOLDER / f"plan-{nodes}")
    return FOLDER / f"plan-{nodes}"


@cache
def samples(rounds):
    path = FOLDER / f"samples-{rounds}.json"
    api.backscatter.collect("sim:office", path, rounds=rounds, seed=SEED)
    return path


@cache
def recording(millions):
    path = FOLDER / f"{millions}.cf32"
    np.tile(inventory(*LINKS[1]), millions // 2).tofile(path)
    return path


@cache
def tag_log(reads):
    path, start = FOLDER / f"{reads}.csv", np.datetime64("2024-01-31T10:00:00.000")
    rows = (f"{start + 3 * n};E280{n % 97:020X};{1 + n % 4};-5{n % 10},5" for n in range(reads))
    path.write_text("Timestamp;EPC;Antenna;RSSI\n" + "\n".join(rows))
    return path


@cache
def study(runs):
    path = FOLDER / f"{runs}.toml"
    path.write_text(f'task = "mesh.plan"\nseeds = {runs}')
    return path


def fresh():
    """A folder with nothing to resume from."""
    return tempfile.mkdtemp(dir=FOLDER)


CASES = [
    Case("demo", "", (0,), lambda _: ["-o", OUT], lambda _: api.demo(OUT)),
    Case(
        "mesh generate",
        "nodes",
        NODES,
        lambda n: ["--single-link", n, "-o", FOLDER / "n.json"],
        lambda n: api.mesh.generate(mesh.Deployment(n), output=FOLDER / "n.json"),
    ),
    Case(
        "mesh inspect",
        "nodes",
        NODES,
        lambda n: [network(n)],
        lambda n: api.mesh.inspect(network(n)),
    ),
    Case(
        "mesh plan",
        "nodes",
        NODES,
        lambda n: [network(n), "-o", OUT],
        lambda n: api.mesh.plan(network(n), output=OUT),
    ),
    Case(
        "mesh verify",
        "nodes",
        NODES,
        lambda n: [network(n), plan(n)],
        lambda n: api.mesh.verify(network(n), plan(n)),
    ),
    Case(
        "mesh export",
        "nodes",
        NODES,
        lambda n: [plan(n), "--to", "contiki-ng", "-o", OUT],
        lambda n: api.mesh.export(plan(n), "contiki-ng", output=OUT),
    ),
    Case(
        "mesh upgrade",
        "nodes",
        NODES,
        lambda n: [network(n), "--count", 3],
        lambda n: api.mesh.upgrade(network(n), 3),
    ),
    Case(
        "mesh simulate",
        "nodes",
        NODES,
        lambda n: [network(n), "--slots", 1000],
        lambda n: api.mesh.simulate(network(n), slots=1000),
    ),
    Case(
        "mesh compare",
        "slots of 30 nodes",
        (100, 2000, 20_000),
        lambda n: [network(30), "--slots", n, "-o", OUT],
        lambda n: api.mesh.compare(network(30), slots=n, output=OUT),
    ),
    Case(
        "mesh train",
        "steps",
        (1, 3, 30),
        lambda n: ["--steps", n, "-o", fresh()],
        lambda n: api.mesh.train(recipe=mesh.Recipe(steps=n), output=fresh()),
    ),
    Case(
        "backscatter run",
        "s",
        (10, 600, 6000),
        lambda n: ["--reader", "sim:pallet", "--target", 50, "--duration", n, "-o", fresh()],
        lambda n: api.backscatter.run("sim:pallet", 50, n, output=fresh()),
    ),
    Case(
        "backscatter compare",
        "rooms",
        (1, 2, 20),
        lambda n: ["--scenario", "hallway", "--runs", n, "-o", OUT],
        lambda n: api.backscatter.compare("hallway", runs=n, output=OUT),
    ),
    Case(
        "backscatter collect",
        "rounds",
        (2, 20, 200),
        lambda n: ["--reader", "sim:office", "--rounds", n, "-o", FOLDER / "s.json"],
        lambda n: api.backscatter.collect("sim:office", FOLDER / "s.json", rounds=n),
    ),
    Case(
        "backscatter train",
        "rounds",
        (2, 20, 200),
        lambda n: [samples(n), "-o", FOLDER / "model"],
        lambda n: api.backscatter.train(samples(n), FOLDER / "model"),
    ),
    Case(
        "backscatter evaluate",
        "rounds",
        (2, 20, 200),
        lambda n: ["shipped", samples(n)],
        lambda n: api.backscatter.evaluate("shipped", samples(n)),
    ),
    Case(
        "backscatter predict",
        "rounds",
        (2, 20, 200),
        lambda n: ["shipped", samples(n)],
        lambda n: api.backscatter.predict("shipped", samples(n)),
    ),
    Case(
        "backscatter decode",
        "million samples",
        (2, 10, 100),
        lambda n: [recording(n), "--sample-rate", 2e6],
        lambda n: api.backscatter.decode(recording(n), 2e6),
    ),
    Case(
        "backscatter inspect",
        "reads",
        (100, 50_000, 500_000),
        lambda n: [tag_log(n)],
        lambda n: api.backscatter.inspect(tag_log(n)),
    ),
    Case(
        "backscatter emulate",
        "s",
        (1,),
        lambda n: ["--port", 0, "--duration", n],
        lambda n: api.backscatter.emulate(0, duration_s=n),
    ),
    Case(
        "sweep",
        "runs",
        (4, 100, 1000),
        lambda n: [study(n), "-o", fresh()],
        lambda n: api.sweep(study(n), output=fresh()),
    ),
]


def seconds(call, size):
    started = time.perf_counter()
    call(size)
    return time.perf_counter() - started


def row(case):
    def command(size, **environment):
        return run_command(*case.name.split(), *case.line(size), environment=environment)

    cold = command(case.sizes[0], NUMBA_CACHE_DIR=fresh(), JAX_COMPILATION_CACHE_DIR=fresh())
    command(case.sizes[0])
    case.call(case.sizes[0])
    warm = [command(size) for size in case.sizes]
    return (
        f"`{case.name}`",
        " / ".join(f"{size:,}" for size in case.sizes) + f" {case.unit}" if case.unit else "",
        f"{cold.wall_s:.1f}",
        " / ".join(f"{run.wall_s:.1f}" for run in warm),
        " / ".join(f"{seconds(case.call, size):.3f}" for size in case.sizes),
        " / ".join(f"{run.peak_mb:.0f}" for run in warm),
    )


if __name__ == "__main__":
    chosen = [case for case in CASES if any(word in case.name for word in sys.argv[1:] or [""])]
    print(f"`--help`: {min(run_command('--help').wall_s for _ in range(5)):.2f} s")
    print_table(
        ["command", "small / usual / ten times", "cold, s", "warm, s", "Python, s", "peak MB"],
        map(row, chosen),
    )
