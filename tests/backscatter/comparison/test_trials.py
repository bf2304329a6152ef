from itertools import product
from pathlib import Path

import numpy as np
import pytest

from airthrift.backscatter.comparison.ablation import ablation, tuned_trial
from airthrift.backscatter.comparison.aggregation import aggregate
from airthrift.backscatter.comparison.oracle import Stage, oracle
from airthrift.backscatter.comparison.relocation import reaching_s, relocation, settling_s
from airthrift.backscatter.comparison.trials import Contest, trial
from airthrift.backscatter.control.energy import M5E, RF_ONLY
from airthrift.backscatter.link import Setting
from airthrift.backscatter.neural.rascatter import Tuning
from airthrift.backscatter.physics.scenario import SCENARIOS
from airthrift.backscatter.readers.simulated import RATES
from airthrift.study.definition import read_study
from tests.backscatter.constant import Constant

SEEDS = range(4)


def mean(measure, *arguments, **options):
    return np.mean([trial("office", *arguments, seed, **options)[measure] for seed in SEEDS])


@pytest.mark.parametrize("profile", [RF_ONLY, M5E])
def test_brute_force_finds_nothing_cheaper_than_the_oracle(profile):
    contest = Contest.of(Stage(SCENARIOS["medium"], 0, 60), 0.3, profile)
    _, best = oracle(contest.stage, contest.goal, profile)
    runs = [
        contest.run(Constant(Setting(power_dbm, rate, carrier_s, pause_s, sleep=True)))
        for power_dbm, rate, carrier_s, pause_s in product(
            range(18, 31), RATES[:2], (0.5, 1, 2, 4), (0, 0.5, 1, 2)
        )
    ]
    assert best.goodput_ratio >= 1
    assert best.supply_energy_j <= 1.01 * min(
        r.supply_energy_j for r in runs if r.goodput_ratio >= 1
    )


@pytest.mark.parametrize("objective", [0.2, 0.5, 0.9])
def test_airthrift_delivers_the_objective_close_to_the_oracle(objective):
    assert mean("goodput_ratio", "airthrift", objective) >= 0.97
    assert mean("score", "airthrift", objective) >= 0.95


def test_on_a_battery_airthrift_gets_half_as_much_again_as_rascatter():
    ours, theirs = (
        mean("bits_per_supply_joule", name, 0.3, reader_profile="m5e")
        for name in ("airthrift", "rascatter")
    )
    assert ours >= 1.5 * theirs


@pytest.mark.parametrize("name", ["mobirate-lowered", "blink-lowered"])
def test_a_lowered_baseline_just_meets_the_objective(name):
    assert 1 <= trial("office", name, 0.5, 0)["goodput_ratio"] < 1.06


def test_equal_parameters_give_equal_rows():
    assert trial("office", "rascatter", 0.4, 1) == trial("office", "rascatter", 0.4, 1)


def test_airthrift_is_on_target_soon_after_a_move_and_a_fixed_power_is_not():
    times_s = [relocation("cluttered", "airthrift", 0.6, seed)["reaching_s"] for seed in range(10)]
    assert sum(time_s is not None and time_s < 5 for time_s in times_s) >= 7
    assert relocation("cluttered", "full", 0.6, 0)["reaching_s"] is None


def test_passing_through_the_target_is_not_settling():
    errors = np.concatenate([np.full(8, 0.5), np.zeros(4), np.full(48, 0.5), np.zeros(100)])
    assert settling_s(errors) == reaching_s(errors) == 15


def test_rows_are_averaged_by_group_over_the_runs_that_have_a_value():
    rows = [{"name": "a", "x": x, "y": None} for x in (1, 2, 3, None)]
    estimates = aggregate(rows, "name", ["x", "y"])["a"]
    assert (f"{estimates['x']:.2f}", f"{estimates['y']:.2f}") == ("2.00 ± 2.48", "-")


def test_an_ablation_trains_a_network_without_the_part_and_tests_it():
    row = ablation(0, samples=200, conv_layers=1, dense_layers=1, weighting=False, steps=300)
    assert row["weights"] == 14 + 48 + (100 + 22) + (110 + 44)
    assert row["amplitude_error"] < 0.15
    assert row["goodput_violations"] < 0.01


def test_a_lower_threshold_refines_more_often():
    low, high = (tuned_trial("cluttered", 0.6, 0, Tuning(threshold=x)) for x in (0.01, 0.9))
    assert low["refinements"] > high["refinements"] == 0


def test_the_study_of_the_paper_names_real_tasks_and_parameters():
    study = read_study(Path(__file__).parents[3] / "studies" / "rascatter.toml")
    assert {run.experiment[0] for run in study.runs} >= set("ABCDEF")
