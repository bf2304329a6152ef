"""The paper's controller: probe, infer, optimise, and refine when the goodput strays."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from airthrift.backscatter.control.baselines import INTERVAL_S
from airthrift.backscatter.control.scanning import Search
from airthrift.backscatter.link import Capabilities, Channel, Controller, Goal, Observation, Setting
from airthrift.backscatter.model import Model
from airthrift.backscatter.neural.inference import Predictor, load_network
from airthrift.backscatter.neural.inputs import Inputs
from airthrift.backscatter.neural.losses import Batch, Window, joint_loss, online_loss
from airthrift.backscatter.neural.network import Network
from airthrift.backscatter.neural.optimiser import most_efficient_goodput
from airthrift.learning.training import Loss, Trainer
from airthrift.radio.units import amplitude_from_db, amplitude_to_db

_LABELLED_STEPS = 3


@dataclass(frozen=True)
class Tuning:
    """``threshold`` is the paper's eta, ``window`` its T, and ``step_share`` its delta G / G0,
    where 0 turns the optimiser off.

    ``refinement`` is by the paper's online loss, by taking each interval as a labelled example,
    or none (the channel is still probed again).
    """

    threshold: float = 0.15
    window: int = 16
    refinement: Literal["online", "labelled", "none"] = "online"
    learning_rate: float = 3e-4
    step_share: float = 0.3
    max_rounds: int = 5


class _Interval(NamedTuple):
    amplitude: float
    encoding: int
    reads_per_s: float


class RascatterController(Controller):
    """An unbroken carrier whose amplitude is drawn from the network's Gaussian each second."""

    def __init__(
        self, able: Capabilities, model: Model, seed: int = 0, tuning: Tuning | None = None
    ) -> None:
        self.refinements = 0
        self._able, self._shape, self._tuning = able, model.architecture, tuning or Tuning()
        network, self._scaling = load_network(model)
        loss: Loss[Network] = joint_loss if self._tuning.refinement == "labelled" else online_loss
        self._trainer = Trainer(network, loss)
        self._predict = Predictor(network, self._shape)
        self._random = np.random.default_rng([seed, 2])
        self._search: Search | None = Search(able)
        self._probe = self._scaling.inputs(Channel(), 1.0)
        self._recent: deque[_Interval] = deque(maxlen=self._tuning.window)
        self._tags = 1
        self._target = self._objective = math.nan
        self._outputs = self._predict(self._probe)
        # A trial step compiles now what would otherwise stall a live reader later.
        idle = [_Interval(1.0, 0, 1.0)] * self._tuning.window
        Trainer(network, loss).step(self._batch(idle, 1.0), 0.0)

    def decide(self, goal: Goal) -> Setting:
        if self._search is not None:
            return self._search.setting(goal)
        if goal.reads_per_s != self._target:
            self._plan(goal.reads_per_s)
        mean, deviation, *rates = self._outputs
        amplitude = max(self._random.normal(mean, abs(deviation)), 1e-6)
        able = self._able
        # Adding half a step rounds to the nearest one, and the top step is the limit.
        half_step_db = (able.max_power_dbm - able.powers_dbm[0]) / (2 * len(able.powers_dbm))
        power_dbm = able.power_at_most(
            able.max_power_dbm + amplitude_to_db(amplitude) + half_step_db
        )
        return Setting(power_dbm, able.nearest_rate(rates.index(max(rates))), INTERVAL_S)

    def observe(self, observation: Observation) -> None:
        seen = observation
        if not seen.usable:
            return
        if self._search is not None:
            if self._search.conclude(seen) is not None:
                self._probe, self._search = self._scaling.inputs(seen.channel, 1.0), None
                self._tags, self._target = max(self._tags, len(seen.reads)), math.nan
            return
        self._tags = max(self._tags, len(seen.reads))
        amplitude = amplitude_from_db(seen.setting.power_dbm - self._able.max_power_dbm)
        per_tag = seen.total_reads / seen.elapsed_s / self._tags
        self._recent.append(_Interval(amplitude, seen.setting.rate.encoding, per_tag))
        if len(self._recent) == self._tuning.window and self._has_strayed():
            self._refine()
            self._search = Search(self._able)

    def _inputs(self, per_tag: float) -> Inputs:
        return self._scaling.with_goodput(self._probe, per_tag)

    def _plan(self, target: float) -> None:
        """Tags are polled in turn, so the network is asked for one tag's share of the target."""
        tuning = self._tuning
        ask = cache(lambda goodput: self._predict(self._inputs(goodput)))
        self._target, self._objective = target, target / self._tags
        if tuning.step_share:
            self._objective = most_efficient_goodput(
                lambda goodput: ask(goodput)[0],
                self._objective,
                tuning.step_share,
                max_rounds=tuning.max_rounds,
            )
        self._outputs = ask(self._objective)
        self._recent.clear()

    def _has_strayed(self) -> bool:
        goodput = sum(interval.reads_per_s for interval in self._recent) / len(self._recent)
        return abs(goodput - self._objective) > self._tuning.threshold * self._objective

    def _refine(self) -> None:
        steps = {"none": 0, "online": 1, "labelled": _LABELLED_STEPS}[self._tuning.refinement]
        for _ in range(steps):
            self._trainer.step(
                self._batch(self._recent, self._objective), self._tuning.learning_rate
            )
        self.refinements += bool(steps)
        self._predict = Predictor(self._trainer.model, self._shape)

    def _batch(self, intervals: Sequence[_Interval], objective: float) -> Batch | Window:
        """As labels, the intervals teach the amplitude for the goodput that they really gave."""
        amplitudes, encodings, goodputs = np.array(intervals, dtype=np.float32).T
        sent = amplitudes, encodings.astype(np.int32)
        labelled = self._tuning.refinement == "labelled"
        asked = float(goodputs.mean()) if labelled else objective
        inputs = np.tile(self._inputs(asked), (len(intervals), 1))
        if labelled:
            return Batch(inputs, *sent, inputs, np.float32(1.0))
        return Window(inputs, *sent, np.abs(goodputs / np.float32(objective) - 1))
