"""Plans under the limits of a mote's memory."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airthrift import mesh
from airthrift.errors import CheckError
from airthrift.mesh.slotframe.plan_json import to_document
from tests.mesh.networks import collisions, network_of, networks, undelivered


def run_frame(plan, random=None):
    """The longest low-speed queue and the packets left over, with the planned loss if random."""
    hops, cells = plan.hops, plan.cells
    held = Counter(dict(zip(hops.tx.tolist(), hops.own.tolist(), strict=True)))
    low_senders, longest = hops.tx[~hops.high].tolist(), 0
    for tx, rx, hop in zip(cells.tx.tolist(), cells.rx.tolist(), cells.hop, strict=True):
        longest = max(longest, *(held[node] for node in low_senders), 0)
        if held[tx] and (random is None or random.random() < hops.quality[hop]):
            held[tx], held[rx] = held[tx] - 1, held[rx] + 1
    return longest, sum(held[node] for node in hops.tx.tolist())


@settings(max_examples=60)
@given(networks(), st.integers(4, 6), st.booleans())
def test_rounds_deliver_everything_within_the_buffers(network, max_queue, lossless):
    plan = mesh.plan(network, mesh.PlanOptions(max_queue=max_queue, lossless=lossless))
    document = to_document(plan)
    assert not collisions(network, document["cells"], "acknowledged")
    assert undelivered(network, document) == 0
    assert run_frame(plan)[0] < max_queue


def test_the_limit_holds_under_loss():
    network, random = (
        network_of("a-s:0.7 " + " ".join(f"{n}-a" for n in "bcdefghijklm")),
        np.random.default_rng(0),
    )

    def overflows(plan):
        return np.mean([run_frame(plan, random)[0] > 3 for _ in range(300)])

    assert overflows(mesh.plan(network)) > 0.1
    assert overflows(mesh.plan(network, mesh.PlanOptions(max_queue=4))) < 0.03


def test_a_limit_that_does_not_bind_changes_nothing():
    network = network_of("a-s b-a c-b")
    plans = (mesh.plan(network, mesh.PlanOptions(max_queue=limit)) for limit in (None, 4))
    assert len({str(to_document(plan)["cells"]) for plan in plans}) == 1


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ({"max_queue": 5}, "'a' must hold 5 packets at once"),
        ({"max_cells_per_node": 10}, "the sink 's' needs 11 cells"),
    ],
)
def test_a_limit_that_cannot_be_met_names_the_node(limit, message):
    with pytest.raises(CheckError, match=message):
        mesh.plan(network_of("a-s b-s", traffic=5), mesh.PlanOptions(**limit))


def test_the_verifier_holds_a_plan_to_its_limits():
    network = network_of("a-s", traffic=3)
    faults = mesh.verify(network, replace(mesh.plan(network), max_queue=3, max_cells_per_node=3))
    assert faults == [
        "'a' has too many cells",
        "'s' has too many cells",
        "'a' has too long a queue",
    ]
