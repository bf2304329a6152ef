import numpy as np
import pytest
from hypothesis import given

from airthrift import mesh
from airthrift.mesh.balancing import Balancer
from airthrift.mesh.network import usable_arcs
from airthrift.mesh.routing import assemble_routes, shortest_parents
from tests.mesh.networks import network_of, networks

LOSSLESS = mesh.PlanOptions(lossless=True)
SHORTEST = mesh.PlanOptions(lossless=True, routes="shortest")


def test_load_moves_to_an_idle_sink_even_by_longer_routes():
    network = network_of("a-s b-s c-s d-s e-s f-s x-t e-x f-x", sinks="st")
    assert mesh.plan(network, SHORTEST).data_slots == 6
    assert mesh.plan(network, LOSSLESS).data_slots == 5


def test_load_does_not_move_onto_a_poor_link():
    network = network_of("a-s b-s c-s d-s c-t:0.6 d-t:0.6", sinks="st")
    plan = mesh.plan(network, LOSSLESS)
    assert set(plan.names(plan.cells.rx)) == {"s"}


def test_random_sinks_end_up_within_a_tenth_of_an_even_share():
    network = mesh.generate(mesh.Deployment(588, 0, 12, side_m=300), seed=0)
    assert mesh.plan(network, LOSSLESS).data_slots <= 1.1 * 49


@given(networks())
def test_balancing_never_lengthens_the_frame_or_worsens_a_routes_weakest_link(network):
    def weakest(plan):
        quality = plan.hops.quality.clip(max=0.7)
        for hop, after in enumerate(plan.hops.next_hop):
            quality[hop] = min(quality[hop], quality[after] if after >= 0 else 1)
        return quality[np.argsort(plan.hops.tx)]

    balanced, shortest = mesh.plan(network, LOSSLESS), mesh.plan(network, SHORTEST)
    assert balanced.data_slots <= shortest.data_slots
    assert (weakest(balanced) >= weakest(shortest)).all()


def test_the_running_load_equals_a_recount_after_many_moves():
    network = mesh.generate(mesh.Deployment(150, 0, 3), seed=5)
    arcs = usable_arcs(network)
    balancer = Balancer(network, arcs, shortest_parents(network, arcs), None, seed=0)
    balancer.level_radios(lambda done: None)
    routes = assemble_routes(network, arcs, balancer.parent_arc)
    packets = routes.carried(np.ones(len(routes)))
    assert balancer._forest.packets[routes.hops.tx] == pytest.approx(packets)
    assert balancer._forest.busy[:3] == pytest.approx(routes.radio_load(packets, len(network))[:3])
