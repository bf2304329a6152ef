import pytest

from airthrift import mesh
from airthrift.mesh.slotframe.figures import node_figures
from tests.mesh.networks import network_of


def test_figures_of_a_two_hop_line():
    plan = mesh.plan(network_of("a-s b-a"), mesh.PlanOptions(lossless=True))
    figures = node_figures(plan)
    assert plan.names(plan.cells.tx) == ["a", "b", "a"]
    assert (plan.length, plan.packets_per_s) == (5, 40)
    assert figures.latency_s[:2].tolist() == [0.02, 0.04]
    assert figures.duty_cycle == pytest.approx([4 / 5, 2 / 5, 3 / 5])
    assert figures.carried.tolist() == [2, 1, 2]
