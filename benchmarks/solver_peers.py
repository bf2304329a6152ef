"""HiGHS, CP-SAT and CHILS on one core, timed without the building of their models."""

import os
from dataclasses import dataclass
from time import perf_counter

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from benchmarks.solver_workloads import Workload

_INTEGER_SCALE = 10**7


@dataclass(frozen=True)
class PeerResult:
    seconds: float
    weight: float
    is_proved: bool = False


def edges(workload: Workload) -> list[list[int]]:
    """The plain model: one constraint for each conflict."""
    return np.column_stack(sparse.triu(workload.conflicts).nonzero()).tolist()


def cliques(workload: Workload) -> list[list[int]]:
    """The strong model: one constraint for each maximal clique."""
    return list(nx.find_cliques(nx.from_scipy_sparse_array(workload.conflicts)))


def constraints(workload: Workload, groups: list[list[int]]) -> LinearConstraint:
    """At most one of each group."""
    starts = np.cumsum([0, *map(len, groups)])
    rows = sparse.csr_array(
        (np.ones(starts[-1]), np.concatenate(groups), starts), (len(groups), len(workload.weights))
    )
    return LinearConstraint(rows, ub=1)


def highs(workload: Workload, groups: list[list[int]], limit_s: float) -> PeerResult:
    model = {"constraints": constraints(workload, groups), "integrality": 1, "bounds": Bounds(0, 1)}
    started = perf_counter()
    result = milp(-workload.weights, **model, options={"mip_rel_gap": 0, "time_limit": limit_s})
    return PeerResult(perf_counter() - started, -(result.fun or 0.0), result.status == 0)


def cp_sat(workload: Workload, groups: list[list[int]], limit_s: float) -> PeerResult:
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    chosen = [model.new_bool_var("") for _ in workload.weights]
    for group in groups:
        model.add_at_most_one(chosen[vertex] for vertex in group)
    model.maximize(cp_model.LinearExpr.weighted_sum(chosen, _integers(workload)))
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, limit_s
    solver.parameters.linearization_level = 2  # a lone worker is far slower without the full LP
    is_proved = solver.solve(model) == cp_model.OPTIMAL
    return PeerResult(solver.wall_time, solver.objective_value / _INTEGER_SCALE, is_proved)


def chils(workload: Workload, limit_s: float) -> PeerResult:
    """Its local search alone: its multi-solution mode is meant for several cores.

    Its clock starts after it has built its graph. Where it overruns, the time is its own figure.
    """
    os.environ["OMP_NUM_THREADS"] = "1"
    from chils import CHILS

    solver = CHILS()
    for weight in _integers(workload):
        solver.add_vertex(weight)
    for one, other in zip(*sparse.triu(workload.conflicts).nonzero(), strict=True):
        solver.add_edge(int(one), int(other))
    solver.run_local_search_only(limit_s, 0)
    chosen = [solver.get_solution_vertex_configuration(v) for v in range(len(workload.weights))]
    weight = workload.weights[np.flatnonzero(chosen)].sum()
    return PeerResult(max(limit_s, solver.get_solution_time()), weight)


def _integers(workload: Workload) -> list[int]:
    return (workload.weights * _INTEGER_SCALE).round().astype(np.int64).tolist()
