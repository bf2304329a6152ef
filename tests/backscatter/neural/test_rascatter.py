import numpy as np
import pytest

from airthrift.backscatter.closed_loop import drive
from airthrift.backscatter.link import Goal
from airthrift.backscatter.model import shipped_model
from airthrift.backscatter.neural.rascatter import RascatterController, Tuning
from airthrift.backscatter.physics.scenario import Scenario
from airthrift.backscatter.readers.simulated import SimulatedReader

STILL = Scenario(distance_m=0.3, reflectors=0, tilt_deg=0)


def run(scenario, goal_at, duration_s=60, **tuning):
    reader = SimulatedReader(scenario)
    controller = RascatterController(reader.capabilities, shipped_model(), 0, Tuning(**tuning))
    return controller, [seen for _, seen in drive(reader, controller, goal_at, duration_s)]


def goodput(seen):
    return sum(each.total_reads for each in seen) / sum(each.elapsed_s for each in seen)


def test_it_probes_at_full_power_and_then_follows_a_changing_target():
    controller, seen = run(STILL, lambda now_s: Goal(15 if now_s < 30 else 30))
    assert (seen[0].setting.probe, seen[0].setting.power_dbm) == (True, 30)
    assert goodput(seen[2:28]) == pytest.approx(15, 0.1)
    assert goodput(seen[-25:]) == pytest.approx(30, 0.1)
    assert controller.refinements == 0


def test_the_optimiser_trades_more_goodput_for_efficiency():
    def efficiency(seen):
        return goodput(seen) / np.mean([10 ** (each.setting.power_dbm / 10) for each in seen])

    plain, optimised = (
        run(STILL, lambda _: Goal(1.5), 200, step_share=share, threshold=9)[1][2:]
        for share in (0, 0.3)
    )
    assert goodput(optimised) > 1.5 * goodput(plain)
    assert efficiency(optimised) > 1.1 * efficiency(plain)


def test_a_deviation_triggers_refinement_which_mends_it():
    larger_store = Scenario(distance_m=0.3, reflectors=0, tilt_deg=0, capacitance_f=100e-6)
    frozen, refined = (
        run(larger_store, lambda _: Goal(12), 2000, refinement=kind) for kind in ("none", "online")
    )
    assert refined[0].refinements > 0
    assert abs(goodput(refined[1][-100:]) - 12) < 0.7 * abs(goodput(frozen[1][-100:]) - 12)
