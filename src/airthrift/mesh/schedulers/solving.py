"""Solving one slot: the heaviest set of links in which no two conflict."""

import math
import sys
from dataclasses import dataclass, replace
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from airthrift.arrays import Floats, Integers
from airthrift.checks import require_choice
from airthrift.errors import InputError
from airthrift.mesh.solvers.checking import checked_graph, checked_weights
from airthrift.mesh.solvers.clock import Clock
from airthrift.mesh.solvers.graph import Graph
from airthrift.mesh.solvers.runs import Answer, run_greedy, run_search

Method = Literal["exact", "search", "greedy", "local-greedy", "gnn", "gnn-3"]
METHODS: tuple[Method, ...] = get_args(Method)

_ROUNDING = 1e-12
"""An unproved bound is raised by this share, so that rounding cannot put it below the optimum."""
_SAFE_EXPONENT = 500
"""Weights beyond 2 to this power, or all below its inverse, are scaled to keep sums in range."""


@dataclass(frozen=True, eq=False)
class Solution:
    """A set of links in which no two conflict."""

    selected: Integers
    """The indices of the links, in ascending order."""
    weight: float
    upper_bound: float
    """No conflict-free set is heavier."""
    optimal: bool
    """Whether it is proved that no conflict-free set is heavier than this one."""
    rounds: int | None = None
    """The rounds of messages that a distributed method took to decide."""


def solve(
    conflicts: Any,
    weights: ArrayLike,
    *,
    method: Method = "exact",
    time_limit_s: float | None = None,
    seed: int = 0,
) -> Solution:
    """Find a heavy set of links in which no two conflict: a maximum-weight independent set.

    ``conflicts`` is a symmetric SciPy sparse matrix; each nonzero entry off its diagonal is a
    conflict. A link of weight zero or less is never selected. When ``time_limit_s`` runs out, the
    best set so far is returned. The first use of a method loads its code, outside the limit.
    """
    _check_options(method, time_limit_s, seed)
    _load(method)
    clock = Clock(time_limit_s)
    graph = checked_graph(conflicts)
    values = checked_weights(weights, len(graph.indptr) - 1)
    scaled, exponent = _in_safe_range(values)
    answer = _run(method, graph, scaled, clock, int(seed))
    selected = answer.selected.nonzero()[0]
    with np.errstate(over="ignore"):
        weight = float(values[selected].sum())
        if weight == math.inf:
            raise InputError("the selected weights add up to more than a float holds; scale them")
        if answer.upper_bound is None:
            return Solution(selected, weight, weight, True, answer.rounds)
        bound = float(np.ldexp(answer.upper_bound * (1 + _ROUNDING), exponent))
    return Solution(selected, weight, max(bound, weight), False, answer.rounds)


def _check_options(method: str, time_limit_s: float | None, seed: int) -> None:
    require_choice("the method", method, METHODS)
    if time_limit_s is not None and not (isinstance(time_limit_s, Real) and time_limit_s >= 0):
        raise InputError(f"time_limit_s must be None or 0 seconds or more, not {time_limit_s!r}")
    if not isinstance(seed, Integral):
        raise InputError(f"the seed must be a whole number, not {seed!r}")


def _in_safe_range(weights: Floats) -> tuple[Floats, int]:
    """The weights over 2 to some power, and that power. Those that were positive stay so."""
    _, exponent = math.frexp(weights.max(initial=0.0))
    if abs(exponent) < _SAFE_EXPONENT:
        return weights, 0
    exponent -= _SAFE_EXPONENT
    return np.ldexp(weights, -exponent).clip(min=sys.float_info.min) * (weights > 0), exponent


def _run(method: Method, graph: Graph, weights: Floats, clock: Clock, seed: int) -> Answer:
    if method in ("exact", "search"):
        return run_search(graph, weights, clock, seed, is_exact=method == "exact")
    if method in ("greedy", "local-greedy"):
        return run_greedy(graph, weights, clock, weights, is_local=method == "local-greedy")
    # JAX is slow to import, so only the learned methods do.
    from airthrift.mesh.learned.models import shipped_conflict_net
    from airthrift.mesh.learned.scoring import score_conflicts

    net = shipped_conflict_net(method)
    indptr, indices = graph.indptr.view(np.int32), graph.indices.view(np.int32)
    scores = score_conflicts(indptr, indices, weights, net)
    answer = run_greedy(graph, weights, clock, scores, is_local=True)
    return replace(answer, rounds=(answer.rounds or 0) + net.shape.rounds)


@cache
def _load(method: Method) -> None:
    """Compile or load all of a method's kernels, so that none does so against a time limit."""
    # A long ring of equal weights does not reduce, so it reaches every stage.
    size = 70
    ring = sparse.diags_array([1.0] * 4, offsets=[1 - size, -1, 1, size - 1], shape=(size, size))
    for limit_s in (None, -1.0):
        _run(method, checked_graph(ring), np.ones(size), Clock(limit_s), 0)
