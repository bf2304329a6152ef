from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airthrift import mesh
from airthrift.mesh.replanning import changes_between, options_of, replan
from airthrift.mesh.slotframe.plan_json import to_document
from tests.mesh.networks import collisions, network_of, networks, undelivered


def cell_set(plan):
    return {tuple(cell.values()) for cell in to_document(plan)["cells"]}


def parent(plan, node):
    return plan.ids[plan.hops.rx[plan.names(plan.hops.tx).index(node)]]


@pytest.fixture(scope="module", params=[None, 6], ids=["in one round", "in several"])
def lossy(request):
    network = mesh.generate(mesh.Deployment(100, 1, 2, radio="802.15.4"), seed=1)
    return network, mesh.plan(
        network, mesh.PlanOptions(channels=3, delivery=0.995, seed=5, max_queue=request.param)
    )


def test_an_unchanged_network_keeps_every_cell_and_option(lossy):
    network, before = lossy
    after = replan(network, before)
    assert cell_set(after) == cell_set(before)
    assert (after.length, options_of(after)) == (before.length, options_of(before))


def test_losing_a_node_typically_changes_few_cells(lossy):
    network, before = lossy
    shares = []
    for node in before.hops.tx[::25]:
        links = network.links
        changed = replace(network, links=links[(links.src != node) & (links.dst != node)])
        after = replan(changed, before)
        assert after.length <= 1.1 * mesh.plan(changed, options_of(before)).length
        shares.append(len(cell_set(before) ^ cell_set(after)) / len(before.cells))
    assert 0 < np.median(shares) < 0.05


def test_a_new_node_only_adds_cells():
    before = mesh.plan(network_of("a-s b-a c-s d-c"))
    after = replan(network_of("a-s b-a c-s d-c e-s"), before, stretch=0.5)
    changes = changes_between(before, after)
    assert (changes.added, changes.removed) == (1, 0)
    assert [node.id for node in changes.nodes] == ["e", "s"]


def test_a_node_leaves_a_link_that_has_turned_poor():
    before = mesh.plan(network_of("a-s b-s c-a c-b:0.95"))
    after = replan(network_of("a-s b-s c-a:0.5 c-b:0.95"), before, stretch=10)
    assert (parent(before, "c"), parent(after, "c")) == ("a", "b")


def test_cells_move_apart_when_their_nodes_start_to_hear_each_other():
    before = mesh.plan(network_of("a-s b-t", sinks="st"))
    changed = network_of("a-s b-t a-b:0.05", sinks="st")
    assert collisions(changed, to_document(before)["cells"], "acknowledged")
    after = replan(changed, before)
    assert not collisions(changed, to_document(after)["cells"], "acknowledged")
    assert len(cell_set(before) & cell_set(after)) == 1


def test_the_frame_keeps_its_length_if_that_costs_little():
    before = mesh.plan(network_of("a-s b-s", traffic=np.array([38, 2, 0])))
    after = replan(network_of("a-s", traffic=38), before)
    assert (after.data_slots, after.length) == (38, before.length)


def test_changes_list_both_ends_of_each_cell():
    before, after = mesh.plan(network_of("a-s b-a")), mesh.plan(network_of("a-s b-s"))
    changes = changes_between(before, after)
    assert changes.added == len(cell_set(after) - cell_set(before))
    assert changes.removed == len(cell_set(before) - cell_set(after))
    assert sum(len(node.add) for node in changes.nodes) == 2 * changes.added
    moved = next(node for node in changes.nodes if node.id == "b")
    assert str(moved).startswith("parent a -> s; add slot ")


@settings(max_examples=60)
@given(networks(), networks(), st.booleans(), st.sampled_from([None, 5]), st.sampled_from([0, 5]))
def test_any_change_gives_a_valid_plan_within_the_stretch(old, new, lossless, max_queue, stretch):
    options = mesh.PlanOptions(channels=2, lossless=lossless, max_queue=max_queue)
    after = replan(new, mesh.plan(old, options), stretch=stretch)
    document = to_document(after)
    assert not collisions(new, document["cells"], "acknowledged")
    assert undelivered(new, document) == 0
    assert after.data_slots <= (1 + stretch) * mesh.plan(new, options).data_slots
