"""How well a model predicts the amplitude of samples, position by position."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from airthrift.backscatter.control.curves import GoodputModel, weaknesses
from airthrift.backscatter.formats.samples import Sample, by_position
from airthrift.backscatter.model import Model

Predict = Callable[[Sample], tuple[float, int]]
"""A sample's amplitude and encoding, from its channel and goodput alone."""


def curve_predictor(curves: GoodputModel) -> Predict:
    """airthrift's median prediction."""
    return lambda sample: curves.predict(sample.channel, sample.reads_per_s)


def network_predictor(model: Model) -> Predict:
    """The mean of RAScatter's Gaussian, which is also its median, and the likeliest encoding."""
    from airthrift.backscatter.neural.inference import Predictor, load_network  # loads JAX

    network, scaling = load_network(model)
    forward = Predictor(network, model.architecture)

    def predict(sample: Sample) -> tuple[float, int]:
        mean, _, *rates = forward(scaling.inputs(sample.channel, sample.reads_per_s))
        return mean, rates.index(max(rates))

    return predict


def line_predictor(samples: Sequence[Sample]) -> Predict:
    """The reference: a line on goodput x power-up delay, by least squares of the relative error."""

    def terms(sample: Sample) -> tuple[float, float]:
        return 1.0, sample.reads_per_s * weaknesses(sample.channel).get("power_up", 1.0)

    design = np.array([np.divide(terms(each), each.amplitude) for each in samples])
    line, *_ = np.linalg.lstsq(design, np.ones(len(samples)))
    usual = int(np.bincount([each.encoding for each in samples]).argmax())
    return lambda sample: (min(float(line @ terms(sample)), 1.0), usual)


def error_rows(name: str, predict: Predict, samples: Sequence[Sample]) -> list[dict[str, Any]]:
    """One flat row for each position. To undershoot is to predict too low an amplitude."""
    rows = []
    for position, group in by_position(samples).items():
        amplitudes, encodings = np.transpose([predict(each) for each in group])
        errors = amplitudes / [each.amplitude for each in group] - 1.0
        rows.append(
            {
                "predictor": name,
                "position": position,
                "samples": len(group),
                "amplitude_error": float(np.abs(errors).mean()),
                "undershoot": float((errors < -1e-9).mean()),
                "rate_accuracy": float((encodings == [each.encoding for each in group]).mean()),
            }
        )
    return rows


def pooled(rows: Sequence[dict[str, Any]]) -> dict[str, float]:
    """The means over all samples in ``rows``."""
    counts = [row["samples"] for row in rows]
    measures = ("amplitude_error", "undershoot", "rate_accuracy")
    return {key: float(np.average([row[key] for row in rows], weights=counts)) for key in measures}
