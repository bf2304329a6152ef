"""A controller of your own: full power, and a pause that brings the goodput down to the target.

airthrift backscatter compare --controller examples/own_controller.py:Napper --controller airthrift
"""

from airthrift.backscatter import Capabilities, Goal, Observation, Setting

BURST_S = 0.2


class Napper:
    def __init__(self, able: Capabilities) -> None:
        self.able = able
        self.reads = 0
        self.time_s = 0.0

    def decide(self, goal: Goal) -> Setting:
        ahead_s = self.reads / goal.reads_per_s - self.time_s
        pause_s = min(max(ahead_s, 0.0), goal.max_latency_s)
        return Setting(self.able.max_power_dbm, self.able.rates[0], BURST_S, pause_s, sleep=True)

    def observe(self, observation: Observation) -> None:
        self.reads += observation.total_reads
        self.time_s += observation.elapsed_s
