"""Time the simulator and the learned schedulers: ``python -m benchmarks.simulator_speed``."""

import tempfile
import time
from pathlib import Path

import numpy as np

from airthrift import mesh
from benchmarks.harness import print_table, run_command

LINK_SLOTS = 20_000_000
SIZES = (30, 300, 1_000, 10_000, 100_000)


def seconds(function, *arguments, **options):
    """The best of three calls, the first of which may compile."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        function(*arguments, **options)
        times.append(time.perf_counter() - started)
    return min(times)


def problem_of(nodes):
    """The paper's mix: a sixth of the nodes are multi-link."""
    network = mesh.generate(mesh.Deployment(nodes - nodes // 6 - 1, nodes // 6), seed=3)
    return mesh.Problem(network, mesh.shortest_routes(network))


def simulator_row(problem):
    links = len(problem.routes)
    conditions = mesh.Conditions(slots=LINK_SLOTS // links)
    scenario = mesh.Scenario.of(problem, conditions)
    speeds = [
        f"{LINK_SLOTS / seconds(scenario.run, mesh.scheduler_named(name)) / 1e6:.0f}"
        for name in ("greedy", "maxweight", "hetgnn")
    ]
    return (
        f"{links + 1:,}",
        f"{seconds(mesh.Scenario.of, problem, conditions) * 1e3:.1f} ms",
        *speeds,
    )


def network_row(problem):
    links = len(problem.routes)
    weights = np.random.default_rng(0).random(links)
    times = (
        seconds(mesh.scheduler_named("hetgnn").start, problem, 0),
        seconds(mesh.solve, problem.conflicts, weights, method="gnn"),
    )
    return f"{links + 1:,}", *(f"{t * 1e3:.1f} ms, {t / links * 1e6:.0f} µs a link" for t in times)


def command_rows(folder):
    network = folder / "network.json"
    run_command("mesh", "generate", "--single-link", 299, "--multi-link", 0, "-o", network)
    for name in ("greedy", "maxweight", "hetgnn"):
        command = ("mesh", "simulate", network, "--scheduler", name, "--slots", 100_000)
        cache = {"NUMBA_CACHE_DIR": str(folder / name)}
        yield name, *(f"{run_command(*command, environment=cache).wall_s:.1f} s" for _ in range(2))


def main():
    problems = [problem_of(nodes) for nodes in SIZES]
    speeds = [f"`{name}`, million link-slots/s" for name in ("greedy", "maxweight", "hetgnn")]
    print_table(["nodes", "finding load 1", *speeds], map(simulator_row, problems))
    titles = ["nodes", "`hetgnn`'s one forward pass", '`solve(method="gnn")`']
    print_table(titles, map(network_row, problems))
    with tempfile.TemporaryDirectory() as folder:
        titles = ["`mesh simulate`, 300 nodes, 100,000 slots", "first run", "later runs"]
        print_table(titles, command_rows(Path(folder)))


if __name__ == "__main__":
    main()
