from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from airthrift import mesh
from airthrift.errors import CheckError
from airthrift.mesh.network import Trace
from airthrift.mesh.simulation.replay import plan_conditions, replay
from tests.mesh.networks import network_of, networks


def replayed(network, plan, frames, **options):
    conditions = replace(plan_conditions(plan), slots=frames * plan.length)
    return replay(network, plan, conditions, **options)


@settings(max_examples=25)
@given(networks(pdrs=(1.0,)))
def test_without_loss_every_packet_arrives_within_its_frame(network):
    plan = mesh.plan(network, mesh.PlanOptions(lossless=True, routes="shortest"))
    outcome = replayed(network, plan, 3)
    assert outcome.nodes.on_time.sum() == outcome.offered == 3 * plan.hops.own.sum()
    assert outcome.collisions == 0


def test_a_plan_without_spare_cells_delivers_the_product_of_its_links():
    network = network_of("a-s:0.8")
    plan = mesh.plan(network, mesh.PlanOptions(lossless=True))
    outcome = replayed(network, plan, 20_000, drop_late=True)
    assert outcome.delivered / outcome.offered == pytest.approx(0.64, abs=0.01)


def test_spare_cells_meet_the_delivery_target_at_each_node():
    network = network_of("a-s:0.8 b-a:0.9 c-b:0.8 m=s:0.8 d-m:0.9")
    nodes = replayed(network, mesh.plan(network), 10_000).nodes
    assert (nodes.on_time >= 0.988 * nodes.offered).all()


def test_cells_hop_over_the_plans_channels_and_give_up_at_its_retry_limit():
    network = network_of("a-s")
    plan = mesh.plan(network, mesh.PlanOptions(lossless=True, hopping=[15, 20], max_attempts=1))
    pdr = np.array([[[1, 1], [0, 0], [1, 1]]], np.float32)
    outcome = replayed(replace(network, trace=Trace(pdr, (15, 20, 25), 1.0)), plan, 100)
    assert (outcome.delivered, outcome.dropped_out_of_retries) == (50, 50)


def test_a_plan_collides_on_a_network_that_hears_more_than_it_was_planned_for():
    plan = mesh.plan(network_of("a-s b-t", sinks="st"), mesh.PlanOptions(channels=1, lossless=True))
    assert replayed(network_of("a-s b-t a-b", sinks="st"), plan, 4).collisions == 8


def test_a_plan_for_other_links_is_refused():
    with pytest.raises(CheckError, match="no usable link"):
        replayed(network_of("a-s b-s"), mesh.plan(network_of("a-s b-a")), 1)
