"""What is known of each tag's goodput against power, updated by every interval.

A hypothesis is a kind of tag and the reader power at which it turns on. A *harvesting* tag reads
in proportion to the amplitude above turn-on, as its capacitor recharges faster. A *sharp* tag
takes an equal share of the air as soon as it is on. Each tag has a weight for every hypothesis (a
hidden Markov filter, since the channel drifts) and, under each, a Kalman estimate of its scale.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from airthrift.arrays import Floats, Integers
from airthrift.backscatter.control.guessing import Guess
from airthrift.radio.units import amplitude_from_db

HARVESTING, SHARP = 0, 1

_GRID_DB = 0.25
_BELOW_DB, _ABOVE_DB = 10.0, 1.0
_EDGE_DB = 0.1
# How the turn-on moves in a second: mostly hardly, sometimes with fading, rarely with a move.
_DRIFTS_DB, _DRIFT_SHARES = (0.15, 1.0, 6.0), (0.88, 0.10, 0.02)
_LEAST_KIND_WEIGHT = 1e-4
_SURPRISE, _IMPOSSIBLE = 1e-5, 1e-12
_RELATIVE_NOISE = 0.04
_COUNTED_SPREAD, _MODELLED_SPREAD = 0.6, 0.05
_POOL_READS, _BURST_READS = 20.0, 6.5
_SLOWEST_AIR_READS_PER_S = 30.0
# By kind. A harvesting tag's reads come about six at a time, so its counts are noisier.
_IS_SHARP = np.array([[False], [True]])
_COUNT_VARIANCE = np.array([[7.0], [1.0]])
_SCALE_DRIFT = np.array([[0.002], [0.02]])
_MARGIN_DB = np.array([[1.5], [1.0]])


class Belief:
    """The arrays run over tags, kinds and turn-on powers."""

    def __init__(self, powers_dbm: Sequence[float], air_reads_per_s: float) -> None:
        self._air_reads_per_s = air_reads_per_s
        self.epcs: list[str] = []
        self._powers_dbm = np.array(powers_dbm)
        self._turn_ons_dbm = np.arange(
            powers_dbm[0] - _BELOW_DB, powers_dbm[-1] + _ABOVE_DB, _GRID_DB
        )
        excess_db = self._powers_dbm[:, None] - self._turn_ons_dbm
        harvest = np.maximum(amplitude_from_db(excess_db) - 1.0, 0.0)
        self._shapes = np.stack([harvest, expit(excess_db / _EDGE_DB)], axis=1)
        self._drift = _drift_matrix(self._turn_ons_dbm)
        needed_dbm = (self._turn_ons_dbm + _MARGIN_DB).ravel()
        self._by_need = np.argsort(needed_dbm)
        steps = np.searchsorted(self._powers_dbm, needed_dbm[self._by_need] - 1e-9)
        self._needed_steps = np.minimum(steps, len(powers_dbm) - 1)
        self._weights = self._scales = self._variances = np.empty((0, *self._shapes.shape[1:]))
        self._empty_pool()

    def add(self, epc: str, step: int, reads_per_s: float, sharing: int, guess: Guess) -> None:
        """Track a tag that gave ``reads_per_s`` at the power ``step``, as one of ``sharing``."""
        priors = np.stack(
            [self._prior(step, dbm) for dbm in (guess.harvesting_dbm, guess.sharp_dbm)]
        )
        priors *= np.where(_IS_SHARP, 1.0 - guess.harvests, guess.harvests)
        scales = reads_per_s * np.where(_IS_SHARP, sharing, 1.0)
        scales = scales / np.maximum(self._shapes[step], 0.05)
        spreads = np.full((2, 1), _COUNTED_SPREAD)
        if guess.scale is not None:
            scales[HARVESTING], spreads[HARVESTING] = guess.scale, _MODELLED_SPREAD
        self.epcs.append(epc)
        self._weights = np.concatenate([self._weights, [priors]])
        self._scales = np.concatenate([self._scales, [scales]])
        self._variances = np.concatenate([self._variances, [(spreads * scales) ** 2]])
        self._empty_pool()

    def _prior(self, step: int, expected_dbm: float | None) -> Floats:
        prior = np.where(self._turn_ons_dbm < self._powers_dbm[step], 1.0, _IMPOSSIBLE)
        if expected_dbm is not None:
            prior *= 0.002 + _bell(self._turn_ons_dbm - expected_dbm, 1.0)
        return np.asarray(prior / prior.sum())

    @property
    def mostly_sharp(self) -> bool:
        return bool(self._weights[:, SHARP].sum() > len(self.epcs) / 2)

    def forget(self, epc: str) -> None:
        kept = np.array(self.epcs) != epc
        self.epcs.remove(epc)
        self._weights, self._scales = self._weights[kept], self._scales[kept]
        self._variances = self._variances[kept]
        self._empty_pool()

    def rescale(self, factor: float) -> None:
        """Expect ``factor`` times the goodput everywhere, as after a change of rate."""
        self._scales, self._variances = self._scales * factor, self._variances * factor**2

    def update(self, step: int, carrier_s: float, reads: Mapping[str, int], hurry: bool) -> None:
        """Take in an interval. Unless in a ``hurry``, a few reads wait to be pooled with more.

        A harvesting tag's next burst is only late or early, so noise does not add up in a pool.
        A miss of more than one burst is news, and is not kept waiting.
        """
        counts = np.array([reads.get(epc, 0) for epc in self.epcs], dtype=float)[:, None, None]
        sharing = len(reads) + (counts == 0)
        self._counts += counts
        busy = np.clip((counts.sum() - counts) / carrier_s / self._air_reads_per_s, 1e-6, 0.9)
        shares = np.where(_IS_SHARP, 1.0 / sharing, _uncontested(-np.log1p(-busy)))
        self._exposures += self._shapes[step] * carrier_s * shares
        expected = (self._weights * self._scales * self._exposures).sum()
        counted, tags = self._counts.sum(), len(self.epcs)
        if hurry or counted >= _POOL_READS * tags or abs(counted - expected) > _BURST_READS * tags:
            self._correct(self._counts, self._exposures)
            self._empty_pool()

    def _empty_pool(self) -> None:
        self._counts = np.zeros((len(self.epcs), 1, 1))
        self._exposures = np.zeros_like(self._weights)

    def _correct(self, counts: Floats, exposures: Floats) -> None:
        """Weigh each hypothesis by how well it predicted ``counts``, and correct its scale."""
        expected = self._scales * exposures
        variance = _COUNT_VARIANCE + (_RELATIVE_NOISE * expected) ** 2
        variance += self._variances * exposures**2
        miss = counts - expected
        likelihood = _bell(miss, np.sqrt(variance)) / np.sqrt(variance) + _SURPRISE
        likelihood *= np.where(_IS_SHARP & (self._scales < _SLOWEST_AIR_READS_PER_S), 0.1, 1.0)
        weights = self._weights * np.where(
            (counts > 0) & (expected < 1e-3), _IMPOSSIBLE, likelihood
        )
        kinds = weights.sum(axis=2, keepdims=True)
        shares = np.maximum(kinds / kinds.sum(axis=1, keepdims=True), _LEAST_KIND_WEIGHT)
        self._weights = weights / kinds * shares / shares.sum(axis=1, keepdims=True)
        gain = self._variances * exposures / variance
        self._scales = np.maximum(self._scales + gain * miss, 0.5 * self._scales)
        self._variances = self._variances * (1.0 - gain * exposures)

    def drift(self, elapsed_s: float) -> None:
        """Let time pass: turn-ons wander, each carrying its scale along.

        The scales that meet at a turn-on are averaged without their spread being added to the
        variance. Otherwise scale and turn-on would slide together while the power stays put.
        """
        share = min(elapsed_s, 1.0)
        variances = self._variances + share * (_SCALE_DRIFT * self._scales) ** 2
        moments = self._weights * np.stack([np.ones_like(variances), self._scales, variances])
        moved = moments.reshape(-1, len(self._drift)) @ self._drift
        weights, scales, variances = moments + share * (moved.reshape(moments.shape) - moments)
        self._weights = weights + 1e-200
        self._scales, self._variances = scales / self._weights + 1e-9, variances / self._weights

    def reads_per_s(self) -> Floats:
        """The expected goodput while the carrier is on, tags by power steps."""
        harvest, sharp = self._shapes[:, HARVESTING].T, self._shapes[:, SHARP].T
        scaled = self._weights * self._scales
        sharing = np.maximum(self._weights[:, SHARP].sum(axis=0) @ sharp, 1.0)
        alone = scaled[:, HARVESTING] @ harvest
        others = (alone.sum(axis=0) - alone) / self._air_reads_per_s + 1e-6
        return np.asarray(alone * _uncontested(others) + scaled[:, SHARP] @ sharp / sharing)

    def steps_needed(self, confidence: float) -> Integers:
        """For each tag, the lowest step that clears its turn-on by a margin, this surely."""
        weights = self._weights.reshape(len(self.epcs), -1)[:, self._by_need]
        return np.asarray(self._needed_steps[(weights.cumsum(axis=1) >= confidence).argmax(axis=1)])


def _drift_matrix(turn_ons_dbm: Floats) -> Floats:
    gaps_db = turn_ons_dbm[:, None] - turn_ons_dbm
    bells = [_bell(gaps_db, width_db) for width_db in _DRIFTS_DB]
    rows = [bell / bell.sum(axis=1, keepdims=True) for bell in bells]
    return np.asarray(np.tensordot(_DRIFT_SHARES, rows, axes=1))


def _uncontested(others: Floats) -> Floats:
    """A tag's mean share of the air while awake, among a Poisson number of ``others`` awake."""
    return np.asarray(-np.expm1(-others) / others)


def _bell(distance: Floats, width: float | Floats) -> Floats:
    # The floor on the exponent keeps subnormal numbers, which are slow, out of the products.
    return np.exp(np.maximum(-0.5 * (distance / width) ** 2, -60.0))
