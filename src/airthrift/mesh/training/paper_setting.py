"""The experiment of Wang et al., Section VI, with our values where it gives none."""

from dataclasses import replace

from airthrift.checks import require_choice
from airthrift.mesh.deployment import Deployment, Placement, generate
from airthrift.mesh.learned.hetgnn import HetShape
from airthrift.mesh.problem import Problem
from airthrift.mesh.routing import shortest_routes
from airthrift.mesh.simulation import Conditions, Scenario
from airthrift.mesh.simulation.conditions import MAX_LOAD
from airthrift.mesh.training.curriculum import FIRST_SEED

CAPACITY_BYTES = 100
"""What the median low-speed link carries in a slot. A packet of the simulator is one byte here."""

MEAN_DATA_BYTES = 50
"""What a single-link node makes in a slot, on average over nodes."""

ARCHITECTURES = {
    "hetgnn": HetShape(),
    "no-types": HetShape(typed=False),
    "no-meta-paths": HetShape(meta_paths=False),
    "homgnn": HetShape(typed=False, meta_paths=False),
    "cnn": HetShape(width=48, convolutional=True),
}

_TRAINING_DEPLOYMENTS = 64


def architecture_named(name: str) -> HetShape:
    """One of ``ARCHITECTURES``."""
    require_choice("the architecture", name, ARCHITECTURES)
    return ARCHITECTURES[name]


def paper_scenario(problem: Problem, slots: int = 1, seed: int = 0) -> Scenario:
    """Data that is not sent in its slot is lost; otherwise Eq. 3 would shut its link for good."""
    conditions = Conditions(1.0, slots, "paper", wait_limit=1, fading=CAPACITY_BYTES)
    scenario = Scenario.of(problem, conditions, seed)
    load = min(MEAN_DATA_BYTES / scenario.capacity.rate, MAX_LOAD)
    return replace(scenario, conditions=replace(conditions, load=load))


def paper_deployment(placement: Placement, seed: int, slots: int = 1) -> Scenario:
    """24 single-link nodes, 5 multi-link nodes and a data centre, in 100 m by 100 m."""
    network = generate(Deployment(placement=placement), seed)
    problem = Problem(network, shortest_routes(network, "hops"), "receiver")
    return paper_scenario(problem, slots, seed)


def training_deployments(seed: int) -> list[Scenario]:
    """Half with the multi-link nodes near the data centre, and half with them far from it."""
    first = FIRST_SEED + seed * _TRAINING_DEPLOYMENTS
    return [
        paper_deployment("near" if number % 2 else "far", first + number)
        for number in range(_TRAINING_DEPLOYMENTS)
    ]
