"""Fitting airthrift's monotone curves to samples, by least relative error."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from airthrift.arrays import Floats
from airthrift.backscatter.control.curves import Curve, GoodputModel, reply_level_db, weaknesses
from airthrift.backscatter.formats.samples import Sample
from airthrift.backscatter.link import ENCODINGS

_KNOT_QUANTILES = np.linspace(0.05, 0.95, 6)
_MIN_KNOT_GAP = 1.05
_SMOOTHNESS = 0.3
_SMALL_ERROR = 0.05
_ROUNDS = 30
_NEVER_DB = -1e3


def fit_goodput_model(samples: Sequence[Sample]) -> GoodputModel:
    """One curve for each measure of weakness that at least half of the samples have."""
    measures = [weaknesses(sample.channel) for sample in samples]
    curves = {}
    for name in ("power_up", "rssi", "none"):
        rows = [
            (measure[name], sample.reads_per_s, sample.amplitude)
            for measure, sample in zip(measures, samples, strict=True)
            if name in measure
        ]
        if 2 * len(rows) >= len(samples):
            curves[name] = _fit_curve(*np.transpose(rows))
    return GoodputModel(curves, _encoding_thresholds(samples))


def _fit_curve(weakness: Floats, goodputs: Floats, amplitudes: Floats) -> Curve:
    """Amplitude is linear in the increments, so reweighted non-negative least squares fits it."""
    knots = _knots(weakness)
    unit = float(goodputs.mean())
    ramps = np.transpose([np.interp(weakness, knots, ramp) for ramp in np.tri(len(knots)).T])
    stretched = goodputs / unit * np.maximum(weakness / knots[-1], 1.0)
    design = np.hstack([ramps, ramps * stretched[:, None]]) / amplitudes[:, None]
    gradients = np.eye(len(knots))[1:] * np.ptp(knots) / np.diff(knots)[:, None]
    bends = _SMOOTHNESS * np.kron(np.eye(2), np.diff(gradients, axis=0))
    weights = np.ones(len(design))
    for _ in range(_ROUNDS):
        matrix = np.vstack([design * weights[:, None], bends])
        increments, _ = nnls(matrix, np.concatenate([weights, np.zeros(len(bends))]))
        errors = design @ increments - 1.0
        weights = (1.0 + (errors / _SMALL_ERROR) ** 2) ** -0.25
    floors, slopes = increments.reshape(2, -1).cumsum(axis=1)
    trained = float(weakness.min()), float(weakness.max())
    return Curve(knots, floors, slopes / unit, trained, float(np.abs(errors).mean()))


def _knots(weakness: Floats) -> Floats:
    knots = [float(np.quantile(weakness, _KNOT_QUANTILES[0]))]
    for knot in np.quantile(weakness, _KNOT_QUANTILES[1:]):
        if knot > _MIN_KNOT_GAP * knots[-1]:
            knots.append(float(knot))
    return np.array(knots)


def _encoding_thresholds(samples: Sequence[Sample]) -> Floats:
    """For each step to a slower encoding, the reply level that misplaces the fewest samples."""
    levels_db = np.array([reply_level_db(sample.channel, sample.amplitude) for sample in samples])
    order = levels_db.argsort(kind="stable")
    encodings = np.array([sample.encoding for sample in samples])[order]
    cuts_db = np.concatenate([[_NEVER_DB], levels_db[order] + 1e-6])
    thresholds = []
    for slower in range(1, len(ENCODINGS)):
        gains = np.concatenate([[0], np.where(encodings >= slower, 1, -1).cumsum()])
        thresholds.append(cuts_db[gains.argmax()])
    return np.minimum.accumulate(thresholds)
