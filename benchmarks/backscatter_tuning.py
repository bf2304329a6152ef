"""How the baselines' constants were chosen: their mean score in rooms kept for tuning."""

from itertools import product

import numpy as np

from airthrift.backscatter.comparison.ablation import tuned_trial
from airthrift.backscatter.comparison.oracle import Stage
from airthrift.backscatter.comparison.trials import DURATION_S, Contest
from airthrift.backscatter.control.baselines import Feedback
from airthrift.backscatter.control.rate_adaptation import MobiRate
from airthrift.backscatter.neural.rascatter import Tuning
from airthrift.backscatter.physics.scenario import SCENARIOS
from benchmarks.harness import print_table

OBJECTIVES = (0.2, 0.5, 0.9)
ROOMS = [("office", seed) for seed in range(1000, 1010)]
ROOMS += [(name, seed) for name in ("cluttered", "linear") for seed in range(1000, 1003)]


def scores(run):
    means = [
        np.mean([run(name, each, seed)["score"] for name, seed in ROOMS]) for each in OBJECTIVES
    ]
    return [f"{mean:.3f}" for mean in (*means, np.mean(means))]


def rascatter(**tuning):
    return scores(
        lambda name, objective, seed: tuned_trial(name, objective, seed, Tuning(**tuning))
    )


def feedback(gain):
    def run(name, objective, seed):
        contest = Contest.of(Stage(SCENARIOS[name], seed, DURATION_S), objective)
        able = contest.stage.reader().capabilities
        return contest.measure(Feedback(able, MobiRate(able), gain))

    return scores(run)


if __name__ == "__main__":
    titles = [*(f"{objective:.0%}" for objective in OBJECTIVES), "mean"]
    print_table(["feedback gain (dB/s)", *titles], ([g, *feedback(g)] for g in (0.5, 1, 1.5, 2, 3)))
    print_table(
        ["rascatter's window (s)", "learning rate", *titles],
        (
            [window, rate, *rascatter(window=window, learning_rate=rate)]
            for window, rate in product((4, 8, 16, 24), (1e-4, 3e-4, 1e-3))
        ),
    )
    print_table(
        ["rascatter's delta G / G0", *titles],
        ([share, *rascatter(step_share=share)] for share in (0.1, 0.3, 0.6)),
    )
