import jax.numpy as jnp
import numpy as np
import pytest

from airthrift import mesh
from airthrift.mesh.learned.features import describe
from airthrift.mesh.learned.hetgnn import HetShape, LinkData
from airthrift.mesh.learned.models import shipped_model
from airthrift.mesh.schedulers.learned import PaperScheduler
from airthrift.mesh.training import reproduction
from airthrift.mesh.training.loop import run_course
from airthrift.mesh.training.paper_setting import paper_deployment
from airthrift.mesh.training.primal_dual import (
    TOLERANCE,
    PrimalDualCourse,
    Slot,
    dual_step,
    lagrangian,
)
from tests.mesh.networks import network_of
from tests.mesh.simulation.runs import problem_of


def test_the_lagrangian_charges_for_both_kinds_of_violation():
    graph = describe(problem_of(network_of("a-s b-a")))
    load = LinkData(np.array([2.0, 3.0]), np.ones(2))
    slot = Slot(graph, load, np.array([0.0, 0.5]), np.array([9.0, 4.0]), np.array([7.0]))
    expected = (1 * 2 + 0.5 * 3) - 4 * 0.5 * 0.5 - 7 * 1 * 0.5
    assert lagrangian(jnp.array([1.0, 0.5]), slot) == pytest.approx(expected)


def test_a_multiplier_grows_while_its_constraint_is_broken_and_is_never_negative():
    after = dual_step(np.array([1.0, 1.0, 0.0]), np.array([0.5, 0.0, 0.0]), 2.0)
    assert after == pytest.approx([2 - 2 * TOLERANCE, 1 - 2 * TOLERANCE, 0])


def test_training_raises_both_multipliers_and_cuts_interference():
    scenarios = [paper_deployment("far", seed) for seed in range(3)]
    course = PrimalDualCourse(scenarios, HetShape(layers=1, width=12))
    history = run_course(course, 25, 0).history
    pairs, throughput = (
        history["interference violation: pairs a slot"],
        history["throughput: packets a slot"],
    )
    assert np.mean(pairs[-3:]) < pairs[0] / 4
    assert np.mean(throughput[-3:]) > throughput[0]
    assert all(values.max() > 0 for values in course.multipliers.values())


def test_the_shipped_model_collides_little_when_raw_and_never_when_decoded():
    scenario, net = paper_deployment("near", 0, slots=150), shipped_model("hetgnn-paper").net
    assert 0 < scenario.run(PaperScheduler(net, is_raw=True)).interference_violation < 1
    assert scenario.run(mesh.scheduler_named("hetgnn-paper")).collisions == 0


def test_the_experiment_gives_rows_that_the_optimum_bounds(monkeypatch):
    monkeypatch.setattr(reproduction, "_trained", lambda *_: shipped_model("hetgnn-paper").net)
    (decoded, raw), (greedy,), (optimum,) = (
        reproduction.reproduce(seed=1, model=model, placement="far", slots=100)
        for model in ("hetgnn", "greedy", "optimum")
    )
    assert (decoded["output"], raw["output"]) == ("decoded", "raw")
    assert greedy["scheduled_data"] < optimum["scheduled_data"]
    assert 0.9 < decoded["scheduled_data"] / optimum["scheduled_data"] < 1.02
