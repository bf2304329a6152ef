import numpy as np
import pytest

from airthrift.backscatter.formats.sample_files import read_samples
from airthrift.backscatter.formats.samples import Sample, by_position
from airthrift.backscatter.link import Channel
from airthrift.backscatter.training import evaluation
from airthrift.backscatter.training.curve_fitting import fit_goodput_model
from airthrift.backscatter.training.selection import informative


def law(delay_s, goodput):
    return 0.05 + 0.4 * delay_s + (0.005 + 0.1 * delay_s) * goodput


def sample(delay_s, goodput, amplitude, encoding=0, position=""):
    return Sample("", position, Channel(-20.0, power_up_s=delay_s), goodput, amplitude, encoding)


def test_a_known_law_is_recovered_between_the_trained_positions():
    samples = [
        sample(d, g, law(d, g), int(law(d, g) < 0.3)) for d in (0.1, 0.2, 0.4) for g in range(1, 15)
    ]
    model = fit_goodput_model(samples)
    assert model.predict(Channel(-20.0, power_up_s=0.3), 10) == (
        pytest.approx(law(0.3, 10), 0.01),
        0,
    )
    assert model.predict(Channel(-20.0, power_up_s=0.15), 2)[1] == 1


def test_samples_that_contradict_physics_still_give_a_monotone_model():
    random = np.random.default_rng(0)
    rows = random.uniform(0.1, 1, (200, 2))
    curve = fit_goodput_model([sample(d, 50 * g, 1.05 - d * g) for d, g in rows]).curves["power_up"]
    grid = curve.amplitude(np.linspace(0.01, 3, 40)[:, None], np.linspace(0, 80, 40))
    assert min(np.diff(grid, axis=0).min(), np.diff(grid, axis=1).min()) >= 0


def test_only_the_least_power_and_the_best_rate_are_learned_from():
    rows = [(0, 0.1, 0), (300, 0.2, 0), (200, 0.2, 1), (301, 0.5, 0), (299, 1.0, 0)]
    kept = informative([sample(np.nan, *row) for row in rows])
    assert [(each.amplitude, each.encoding) for each in kept] == [(0.2, 0)]


def test_on_the_authors_samples_it_beats_the_line_at_held_out_positions(field_data):
    samples = read_samples(field_data / "backscatter" / "rascatter-measurements.tar.gz").samples
    ours, line = [], []
    for position, unseen in by_position(samples).items():
        rest = [each for each in samples if each.position != position]
        ours += evaluation.error_rows(
            "", evaluation.curve_predictor(fit_goodput_model(rest)), unseen
        )
        line += evaluation.error_rows("", evaluation.line_predictor(rest), unseen)
    between = [row for row in ours if row["position"] in ("30", "50", "60")]
    assert evaluation.pooled(line)["amplitude_error"] == pytest.approx(0.180, abs=0.001)
    assert evaluation.pooled(ours)["amplitude_error"] < 0.14
    assert evaluation.pooled(between)["amplitude_error"] < 0.085
