"""What every ``Scheduler`` must do."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from airthrift import mesh
from airthrift.mesh.problem import ask
from airthrift.mesh.schedulers.registry import NAMES
from tests.mesh.networks import collisions, network_of
from tests.mesh.simulation.runs import Scripted, generated, problem_of, run

EXAMPLE = f"{Path(__file__).parents[3]}/examples/own_scheduler.py:LongestWait"
PROBLEM = generated(1, single_link=14, multi_link=2)


@pytest.fixture(params=[*NAMES, EXAMPLE], ids=lambda name: name.rpartition(":")[2])
def name(request):
    return request.param


def states(count):
    random, size = np.random.default_rng(0), len(PROBLEM.routes)
    for slot in range(count):
        queue = random.geometric(0.4, size) - 1
        weight = queue * random.random(size) * (random.random(size) < 0.8)
        yield mesh.SlotState(slot, queue, np.ones(size), weight)


def test_it_chooses_eligible_links_without_conflict_and_leaves_the_state_alone(name):
    policy = mesh.scheduler_named(name).start(PROBLEM, 0)
    for state, untouched in zip(states(25), states(25), strict=True):
        links = np.asarray(policy(state))
        assert (state.weight[links] > 0).all()
        assert PROBLEM.conflicts[links][:, links].nnz == 0 or name == "csma"
        assert (state.weight == untouched.weight).all()
        assert (state.queue == untouched.queue).all()


def test_it_leaves_no_room_unused(name):
    if name == "backpressure":
        pytest.skip("by definition it holds a link back until its queue leads the next")
    policy = mesh.scheduler_named(name).start(PROBLEM, 0)
    for state in states(25):
        chosen = ask(policy, state)
        assert (chosen | (PROBLEM.conflicts @ chosen) | (state.weight == 0)).all()


def test_it_chooses_nothing_when_nothing_may_be_chosen(name):
    state = replace(next(states(1)), weight=np.zeros(len(PROBLEM.routes)))
    assert not len(mesh.scheduler_named(name).start(PROBLEM, 0)(state))


def test_its_own_loop_and_the_python_loop_agree(name):
    problem, conditions = replace(PROBLEM, channels=2), {"slots": 120, "fading": 3, "seed": 4}
    policy = mesh.scheduler_named(name).start(problem, 4)
    in_python = run(problem, Scripted(lambda state: policy(state)), **conditions)
    assert in_python.measures() == run(problem, name, **conditions).measures()
    assert in_python.delivered > 0


def test_it_serves_a_network_of_one_link(name):
    outcome = run(problem_of(network_of("a-s")), name, traffic="periodic", load=0.5, slots=20)
    assert outcome.delivered == outcome.offered == 10


def test_it_drives_the_frame_builder(name):
    options = mesh.PlanOptions(lossless=True, channels=2, routes="shortest")
    plan = mesh.plan(PROBLEM.network, options, scheduler=mesh.scheduler_named(name))
    ends = plan.names(plan.cells.tx), plan.names(plan.cells.rx)
    cells = [
        {"slot": slot, "channel": channel, "tx": tx, "rx": rx, "radio": "high" if high else "low"}
        for slot, channel, high, tx, rx in zip(
            plan.cells.slot, plan.cells.channel, plan.cells.high, *ends, strict=True
        )
    ]
    assert collisions(PROBLEM.network, cells, "acknowledged") == []
    assert plan.data_slots <= 1.5 * plan.lower_bound
