"""The simulator behind an emulated reader, and a record of what it was made to transmit."""

from collections.abc import Sequence

from airthrift.backscatter.link import Observation, Rate, Setting
from airthrift.backscatter.physics.scenario import Scenario
from airthrift.backscatter.readers.simulated import SimulatedReader


class Airtime:
    """Tags in a room. They discharge and the channel moves on while the carrier is off."""

    def __init__(self, scenario: Scenario, seed: int, rates: Sequence[Rate]) -> None:
        self.reads = 0
        self.carrier_s = 0.0
        self.max_power_dbm: float | None = None
        self._rate = rates[0]
        steps_dbm = [step / 100.0 for step in range(-3000, 4001)]
        self._reader = SimulatedReader(scenario, seed, powers_dbm=steps_dbm, rates=rates)
        # Compile now, rather than while a client waits for an answer.
        self._reader.read(Setting(steps_dbm[0], self._rate, 0.001, 0.001))

    def transmit(self, power_dbm: float, rate: Rate, duration_s: float) -> Observation:
        seen = self._reader.read(Setting(power_dbm, rate, duration_s))
        self.reads += seen.total_reads
        self.carrier_s += duration_s
        self.max_power_dbm = max(
            power_dbm, power_dbm if self.max_power_dbm is None else self.max_power_dbm
        )
        return seen

    def rest(self, duration_s: float) -> None:
        if duration_s > 0:
            self._reader.read(Setting(0.0, self._rate, 0.0, duration_s))
