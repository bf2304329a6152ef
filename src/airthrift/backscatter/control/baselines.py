"""Controllers that do not learn how goodput depends on power."""

import math

from airthrift.backscatter.control.rate_adaptation import RateAdapter
from airthrift.backscatter.link import Capabilities, Controller, Goal, Observation, Setting

INTERVAL_S = 1.0


class FixedPower(Controller):
    """An unbroken carrier at one power, as today's readers send, with any rate adaptation."""

    def __init__(self, power_dbm: float, adapter: RateAdapter) -> None:
        self._power_dbm, self._adapter = power_dbm, adapter

    def decide(self, goal: Goal) -> Setting:
        return Setting(self._power_dbm, self._adapter.rate, INTERVAL_S)

    def observe(self, observation: Observation) -> None:
        if observation.usable:
            self._adapter.observe(observation)


class Feedback(Controller):
    """Integral control of the power in dB on the relative error in goodput, from full power."""

    def __init__(
        self, able: Capabilities, adapter: RateAdapter, gain_db_per_s: float = 1.5
    ) -> None:
        self._able, self._adapter, self._gain_db_per_s = able, adapter, gain_db_per_s
        self._power_dbm = able.max_power_dbm
        self._target = math.nan

    def decide(self, goal: Goal) -> Setting:
        self._target = goal.reads_per_s
        return Setting(self._able.power_at_most(self._power_dbm), self._adapter.rate, INTERVAL_S)

    def observe(self, observation: Observation) -> None:
        if not observation.usable:
            return
        self._adapter.observe(observation)
        error = 1.0 - observation.total_reads / (self._target * observation.elapsed_s)
        power_dbm = self._power_dbm + self._gain_db_per_s * max(error, -4.0) * INTERVAL_S
        self._power_dbm = min(max(power_dbm, self._able.powers_dbm[0]), self._able.max_power_dbm)
