from dataclasses import replace

import numpy as np
import pytest

from airthrift import mesh
from airthrift.mesh.learned.slot_rule import TERMS, Rule, SlotRule
from airthrift.mesh.training.rollouts import probe
from tests.mesh.simulation.runs import generated

PROBLEM = generated(2, single_link=15, multi_link=0)
SCENARIO = mesh.Scenario.of(PROBLEM, mesh.Conditions(slots=2_000))
PRIOR = np.zeros((len(PROBLEM.routes), TERMS))


@pytest.mark.parametrize("channels", [1, 2])
def test_an_episode_has_the_simulators_backlog(channels):
    problem = replace(PROBLEM, channels=channels)
    scenario = mesh.Scenario.of(problem, SCENARIO.conditions)
    episode = probe(scenario, Rule.of(problem, PRIOR), 10**6, 0.0, seed=3)
    outcome = scenario.run(SlotRule(PRIOR), 3)
    assert round(episode.backlog * 2_000) == round(outcome.mean_delay_slots * outcome.offered)
    assert episode.overdue == 0


def test_descending_the_slope_lowers_the_delay():
    coefficients = PRIOR.copy()
    coefficients[:, 0] = np.log(PROBLEM.routes.depth)  # undoes the preference for the sink
    before = SCENARIO.run(SlotRule(coefficients), 99).mean_delay_slots
    for seed in range(25):
        slope = probe(SCENARIO, Rule.of(PROBLEM, coefficients), 10**6, 0.0, seed).slope
        coefficients -= 0.2 * slope / np.linalg.norm(slope)
    assert SCENARIO.run(SlotRule(coefficients), 99).mean_delay_slots < 0.92 * before
