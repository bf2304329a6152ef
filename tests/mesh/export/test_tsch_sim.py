import json
import re
from dataclasses import replace

import numpy as np
import pytest

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.export import export_plan
from airthrift.mesh.export.motes import Fleet
from airthrift.mesh.export.tsch_sim import tsch_sim_bundle
from airthrift.mesh.network import Trace
from airthrift.mesh.slotframe.figures import node_figures
from benchmarks import tsch_sim
from tests.mesh.export.plans import HOSTILE, hostile_plan
from tests.mesh.networks import network_of

needs_simulator = pytest.mark.skipif(bool(tsch_sim.missing()), reason=tsch_sim.missing() or "")


def qualities(bundle):
    links = json.loads(bundle.files["config.json"])["CONNECTIONS"]
    return {(link["FROM_ID"], link["TO_ID"]): link["LINK_QUALITY"] for link in links}


def test_the_sink_is_node_one_and_links_off_the_routes_can_disturb():
    plan = mesh.plan(network_of("a-s:0.9 b-s a-b:0.05"))
    both_ways = {(2, 1): 0.9, (3, 1): 1.0, (2, 3): 0.05, (1, 2): 0.9, (1, 3): 1.0, (3, 2): 0.05}
    assert qualities(export_plan(plan, "tsch-sim")) == both_ways
    perfect = export_plan(plan, "tsch-sim", perfect_links=True)
    assert qualities(perfect) == dict.fromkeys(both_ways, 1.0)


def test_names_are_json_strings_in_the_script():
    script = export_plan(hostile_plan(), "tsch-sim").files["schedule.js"]
    assert list(map(json.loads, re.findall(r"name: (.*), parent", script))) == ["s", *HOSTILE]
    assert script.isascii()


def test_a_replay_spells_out_lost_bursts():
    pdr = np.array([[[1, 1], [0.5, 0.25]], [[1, 1], [0, 1]]], np.float32)
    network = replace(network_of("a-s"), trace=Trace(pdr, (15, 20), 60.0))
    rows = export_plan(mesh.plan(network), "tsch-sim", replay=network).files["replayed-links.k7"]
    assert "2020-01-01T00:00:00Z,0,1,20,-70,0.25,100\n" in rows
    assert "2020-01-01T00:05:00Z,1,0,20,-70,0,100\n" in rows
    with pytest.raises(InputError, match="is no trace"):
        export_plan(mesh.plan(network), "tsch-sim", replay=network_of("a-s"))


@needs_simulator
def test_on_perfect_links_all_arrives_when_planned_and_nothing_collides(tmp_path):
    plan = mesh.plan(mesh.generate(mesh.Deployment(60, 0, 3)), mesh.PlanOptions(channels=2))
    export_plan(plan, "tsch-sim").write(tmp_path)
    run = tsch_sim.simulate(tmp_path, SIMULATION_DURATION_SEC=20)
    assert (run.collisions, run.delivery) == (0, 1.0)
    # The simulator stamps a slot's events with its start.
    assert run.mean_latency_s == pytest.approx(node_figures(plan).mean_latency_s - 0.01, abs=1e-3)
    fresher = tsch_sim.simulate(tmp_path, SIMULATION_DURATION_SEC=20, REPORT_AT="first cell")
    assert fresher.delivery == 1.0
    assert fresher.mean_latency_s < run.mean_latency_s


@needs_simulator
def test_a_plan_squeezed_onto_one_channel_collides(tmp_path):
    plan = mesh.plan(mesh.generate(mesh.Deployment(60, 0, 3)))
    broken = replace(plan, cells=replace(plan.cells, channel=0 * plan.cells.channel))
    tsch_sim_bundle(Fleet.of(broken, None), True, None).write(tmp_path)
    assert tsch_sim.simulate(tmp_path, SIMULATION_DURATION_SEC=20).collisions > 0


@needs_simulator
@pytest.mark.parametrize("max_queue", [None, 4])
def test_lossy_links_meet_the_target(tmp_path, max_queue):
    network = mesh.generate(mesh.Deployment(30, 1, 1, radio="802.15.4"), seed=3)
    plan = mesh.plan(network, mesh.PlanOptions(max_queue=max_queue))
    export_plan(plan, "tsch-sim").write(tmp_path)
    run = tsch_sim.simulate(tmp_path, SIMULATION_DURATION_SEC=200)
    assert (plan.at_risk, run.collisions) == ((), 0)
    assert run.worst_delivery >= 0.99


@needs_simulator
def test_hostile_names_do_not_run(tmp_path):
    export_plan(hostile_plan(), "tsch-sim").write(tmp_path)
    assert tsch_sim.simulate(tmp_path, SIMULATION_DURATION_SEC=5).delivery == 1.0
