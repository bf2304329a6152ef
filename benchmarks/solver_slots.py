"""Slots inside the simulator, and time limits: ``python -m benchmarks.solver_slots``."""

from time import perf_counter

import numpy as np
from scipy.optimize import Bounds, milp

from airthrift.mesh import (
    Conditions,
    PlanOptions,
    Problem,
    Scenario,
    generate,
    plan,
    scheduler_named,
    shortest_routes,
)
from benchmarks.harness import print_table
from benchmarks.solver_peers import cliques, constraints
from benchmarks.solver_workloads import (
    Workload,
    dense_workload,
    deploy,
    real_networks,
    sparse_workload,
    timed_solve,
)

SCHEDULERS = ("greedy", "search", "exact", "maxweight")


def slot_row(name, network, rule, slots):
    """The whole slot is timed, with its arrivals and queues, at a load that fills the queues."""
    problem = Problem(network, shortest_routes(network), rule)
    scenario = Scenario.of(problem, Conditions(load=1.5, slots=slots))
    cells, unproved = [], 0
    for scheduler in map(scheduler_named, SCHEDULERS):
        scenario.run(scheduler)
        started = perf_counter()
        unproved += scenario.run(scheduler).unproved_choices
        cells.append(f"{(perf_counter() - started) / slots * 1e6:,.1f}")
    return name, rule, *cells, unproved


def slot_rows():
    for rule in ("receiver", "acknowledged"):
        yield slot_row("the paper's 30 nodes", generate(), rule, 50_000)
        yield slot_row("sparse 600", deploy(600, 30, 1 / 6, 0), rule, 2_000)
        yield slot_row("dense 600", deploy(600, 100, 0.02, 0), rule, 500)
    for name, network in real_networks():
        yield slot_row(name, network, "acknowledged", 5_000)


class Highs:
    """Solves the same slots as ``exact`` does, with SciPy's ``milp``."""

    def start(self, problem, seed):
        graph = Workload("", problem.conflicts, np.ones(len(problem.routes)))
        rows = constraints(graph, cliques(graph))
        self.solving_s = 0.0

        def choose(state):
            started, bounds = perf_counter(), Bounds(0, state.weight > 0)
            result = milp(-state.weight, constraints=rows, integrality=1, bounds=bounds)
            self.solving_s += perf_counter() - started
            return np.flatnonzero(result.x > 0.5)

        return choose


def driver_rows():
    """Our whole call against the time that HiGHS spends solving inside the same call."""
    network = deploy(600, 30, 1 / 6, 0)
    scenario = Scenario.of(Problem(network, shortest_routes(network)), Conditions(slots=300))
    jobs = {
        "planning 600 nodes": lambda each: plan(
            network, PlanOptions(routes="shortest"), scheduler=each
        ),
        "simulating 300 slots": scenario.run,
    }
    for name, job in jobs.items():
        ours, peer = scheduler_named("exact"), Highs()
        job(ours)
        started = perf_counter()
        job(ours)
        ours_s = perf_counter() - started
        job(peer)
        yield (
            name,
            f"{ours_s * 1e3:.1f}",
            f"{peer.solving_s * 1e3:.0f}",
            f"{peer.solving_s / ours_s:.0f}x",
        )


def limit_rows():
    """Milliseconds taken under each limit, in the worst of three runs."""
    for workload in (dense_workload(10_000), dense_workload(100_000), sparse_workload(300_000)):
        for method in ("search", "exact"):
            worst_s = [
                max(timed_solve(workload, method, limit_s)[0] for _ in range(3))
                for limit_s in (0.0, 0.01, 0.05, 0.2, 1.0)
            ]
            yield workload.name, method, *(f"{seconds * 1e3:,.1f}" for seconds in worst_s)


if __name__ == "__main__":
    titles = ["network", "rule", *(f"{name} (µs)" for name in SCHEDULERS), "unproved slots"]
    print_table(titles, slot_rows())
    print_table(["job", "with exact (ms)", "HiGHS (ms)", "lead"], driver_rows())
    print_table(["graph", "method", "limit 0", "10 ms", "50 ms", "200 ms", "1 s"], limit_rows())
