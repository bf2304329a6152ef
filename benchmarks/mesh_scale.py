"""Time ``airthrift mesh plan`` as a whole command: ``python -m benchmarks.mesh_scale``."""

import json
import tempfile
from pathlib import Path

from benchmarks.harness import FIELD_DATA, print_table, run_command


def generated(folder, nodes):
    """One sink in 50 nodes, at the density of 600 nodes in 300 x 300 m."""
    path, sinks = folder / f"{nodes}.json", nodes // 50
    side_m = 300 * (nodes / 600) ** 0.5
    size = ["--single-link", nodes - sinks, "--multi-link", 0, "--sinks", sinks, "--side-m", side_m]
    run_command("mesh", "generate", *size, "--seed", 7, "-o", path)
    return path


def row(name, folder, arguments, repeats):
    runs = [run_command("mesh", "plan", *arguments, "-o", folder) for _ in range(repeats)]
    run = min(runs, key=lambda each: each.wall_s)
    plan = json.loads((folder / "plan.json").read_text())
    return name, f"{run.wall_s:.2f} s", f"{run.peak_mb:.0f} MB", plan["data_slots"]


def rows(folder):
    grenoble = [FIELD_DATA / "mesh" / "grenoble.k7.gz", "--sink", 0]
    if grenoble[0].exists():
        yield row("Grenoble, 50 nodes", folder, grenoble, 4)
    yield row("10,000 nodes, 200 sinks", folder, [generated(folder, 10_000)], 3)
    yield row("100,000 nodes, 2,000 sinks", folder, [generated(folder, 100_000)], 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["network", "time", "peak memory", "data slots"], rows(Path(scratch)))
