import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airthrift import mesh
from airthrift.errors import InputError
from airthrift.mesh.slotframe.plan_json import to_document
from tests.mesh.networks import collisions, network_of, networks

NETWORK = network_of("a-s b-a:0.9 c-t d-c c-a:0.05 m=s x-y", sinks="st", capacity=1, traffic=2)


@pytest.fixture(scope="module")
def faults_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("plans") / "plan.json"

    def check(network, document):
        path.write_text(json.dumps(document))
        return "\n".join(mesh.verify(network, mesh.read_plan(path)))

    return check


def cells_from(document, tx):
    return [cell for cell in document["cells"] if cell["tx"] == tx]


def move(document, tx, beside):
    target = cells_from(document, beside)[0]
    cells_from(document, tx)[0].update(slot=target["slot"], channel=target["channel"])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda plan: move(plan, "c", beside="a"), "collides with"),
        (lambda plan: move(plan, "b", beside="a"), "radio of 'a' is in two cells"),
        (lambda plan: plan["cells"].remove(cells_from(plan, "d")[0]), "reaches no sink within"),
        (lambda plan: plan["cells"].remove(cells_from(plan, "b")[0]), "too few cells for its loss"),
        (lambda plan: cells_from(plan, "m")[1].update(slot=1), "exceeds the link's capacity"),
        (lambda plan: plan["cells"][0].update(slot=999), "outside the frame"),
        (lambda plan: cells_from(plan, "a")[0].update(slot=0), "shared cell"),
        (lambda plan: plan["cells"][0].update(channel=4), "no valid channel"),
        (lambda plan: cells_from(plan, "d")[0].update(rx="s"), "on no route"),
        (lambda plan: plan["cells"][0].update(tx="ghost"), "no node 'ghost'"),
        (lambda plan: plan["routes"][0].update(rx="y"), "no usable link"),
        (lambda plan: plan["routes"][0].update(packets=1), "packets that are not planned"),
        (lambda plan: plan["unreachable"].append("b"), "has a way to a sink"),
        (lambda plan: plan["unreachable"].clear(), "'x' has packets that are not planned"),
        (lambda plan: plan.update(length=plan["length"] * 2), "not coprime"),
        (lambda plan: plan.update(hopping=[15, 15, 20, 25]), "repeats a channel"),
    ],
)
def test_each_kind_of_damage_is_found(faults_of, damage, message):
    document = to_document(mesh.plan(NETWORK))
    assert faults_of(NETWORK, document) == ""
    damage(document)
    assert message in faults_of(NETWORK, document)


@given(networks(), st.sampled_from(["acknowledged", "receiver"]), st.data())
def test_a_moved_cell_is_a_collision_exactly_when_the_definition_says_so(
    faults_of, network, rule, data
):
    document = to_document(
        mesh.plan(network, mesh.PlanOptions(channels=2, interference=rule, lossless=True))
    )
    moved, target = (data.draw(st.sampled_from(document["cells"])) for _ in range(2))
    moved.update(slot=target["slot"], channel=target["channel"])
    faults = faults_of(network, document)
    is_found = "collides" in faults or "two cells" in faults
    assert is_found == bool(collisions(network, document["cells"], rule))


@given(networks())
def test_a_plan_file_reads_back_whole(tmp_path_factory, network):
    document = to_document(mesh.plan(network))
    path = tmp_path_factory.getbasetemp() / "whole.json"
    path.write_text(json.dumps(document))
    assert to_document(mesh.read_plan(path)) == document


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda plan: plan.update(version=2), "needs a newer airthrift"),
        (lambda plan: plan["cells"][3].update(slot="soon"), r"cells\[3\]\.slot"),
        (lambda plan: plan["routes"][1].update(next=1), r"routes\[1\]\.next"),
        (lambda plan: plan.pop("format"), "not an airthrift-plan file"),
    ],
)
def test_a_malformed_plan_file_names_the_field(faults_of, damage, message):
    document = to_document(mesh.plan(NETWORK))
    damage(document)
    with pytest.raises(InputError, match=message):
        faults_of(NETWORK, document)
