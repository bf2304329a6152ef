"""Schedulers by name."""

from airthrift.errors import InputError
from airthrift.mesh.problem import Scheduler
from airthrift.mesh.schedulers.csma import Csma
from airthrift.mesh.schedulers.queueing import Backpressure, MaxWeight, NearSink
from airthrift.mesh.schedulers.weighted import Exact, Greedy, LocalGreedy, Search

_CLASSICAL: dict[str, Scheduler] = {
    "greedy": Greedy(),
    "local-greedy": LocalGreedy(),
    "search": Search(),
    "exact": Exact(),
    "maxweight": MaxWeight(),
    "backpressure": Backpressure(),
    "near-sink": NearSink(),
    "csma": Csma(),
}

NAMES = tuple(_CLASSICAL)


def scheduler_named(name: str) -> Scheduler:
    """One of ``NAMES``."""
    if name not in _CLASSICAL:
        raise InputError(f"there is no scheduler {name!r}; choose from {', '.join(NAMES)}")
    return _CLASSICAL[name]
