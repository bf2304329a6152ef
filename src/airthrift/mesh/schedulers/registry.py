"""Schedulers by name."""

import os
from pathlib import Path

from airthrift.errors import InputError
from airthrift.files.plugins import is_plugin, load_class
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

_LEARNED = ("hetgnn", "hetgnn-paper", "gnn", "gnn-3")

NAMES = (*_CLASSICAL, *_LEARNED)


MODEL_FILE = "model.safetensors"
"""What ``mesh train`` writes in its folder."""


def scheduler_named(name: str) -> Scheduler:
    """One of ``NAMES``, a trained model or its folder, or ``FILE.py:CLASS``.

    Only the learned ones load JAX.
    """
    if name in _CLASSICAL:
        return _CLASSICAL[name]
    if is_plugin(name):
        own: Scheduler = load_class(name, [], ["start(problem, seed)"])()
        return own
    path = Path(name) if name.endswith(".safetensors") else Path(name) / MODEL_FILE
    if name not in _LEARNED and not os.path.isfile(path):  # noqa: PTH113 (Path raises on long names)
        raise InputError(
            f"there is no scheduler or model {name!r}; choose from {', '.join(NAMES)}, "
            "or give the path of a trained model, or FILE.py:CLASS"
        )
    from airthrift.mesh.learned.models import read_model, shipped_model
    from airthrift.mesh.schedulers.learned import scheduler_of

    return scheduler_of(shipped_model(name) if name in _LEARNED else read_model(path))
