"""The physics simulator as a ``Reader``. Link time passes at once."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from airthrift.arrays import Floats
from airthrift.backscatter.link import (
    ENCODINGS,
    RESPONSE_SHAPE,
    Capabilities,
    Channel,
    Observation,
    PowerLimits,
    Rate,
    Reader,
    Setting,
)
from airthrift.backscatter.physics import inventory
from airthrift.backscatter.physics.inventory import TICK_S, Burst
from airthrift.backscatter.physics.replies import exchange
from airthrift.backscatter.physics.room import BLOCK_TICKS, Room
from airthrift.backscatter.physics.scenario import Scenario, load_scenario
from airthrift.backscatter.readers.opening import offline_powers
from airthrift.radio.units import amplitude_from_db

POWERS_DBM = tuple(5.0 + step / 4.0 for step in range(101))
RATES = tuple(Rate(encoding, 160e3) for encoding in range(len(ENCODINGS)))
"""The paper's 160, 80, 40 and 20 kbit/s."""

_MIN_CARRIER_S = 0.02
_RSSI_ERROR_DB, _NOISE_ERROR_DB = 0.5, 2.0
_BIN_HZ, _WINDOW_S = 2e6 / 256, 3e-3
_BLOCK_S = BLOCK_TICKS * TICK_S

# A comparison visits one room hundreds of times, and so computes its channel once.
_room = lru_cache(maxsize=4)(Room)


def connect(scenario: str, limits: PowerLimits, seed: int = 0) -> "SimulatedReader":
    """A reader in a built-in scenario or the user's own, with its power held to ``limits``."""
    powers_dbm = offline_powers(POWERS_DBM, limits)
    return SimulatedReader(load_scenario(scenario), seed, powers_dbm=powers_dbm)


class SimulatedReader(Reader):
    """A reader in the room that ``seed`` draws. Its tags start discharged."""

    def __init__(
        self,
        scenario: Scenario,
        seed: int = 0,
        *,
        powers_dbm: Sequence[float] | None = None,
        rates: Sequence[Rate] | None = None,
    ) -> None:
        self.room = _room(scenario, seed)
        self.epcs = tuple(f"E28011700000020A{number + 1:08X}" for number in range(scenario.tags))
        self.time_s = 0.0
        self._tag = scenario.hardware
        self._capabilities = Capabilities(
            POWERS_DBM if powers_dbm is None else tuple(map(float, powers_dbm)),
            tuple(sorted(rates or RATES, key=lambda rate: -rate.bits_per_s)),
            "simulated",
            min_carrier_s=_MIN_CARRIER_S,
            bits_per_read=self._tag.data_bits,
            measures_response=scenario.tag == "wisp",
            measures_power_up=scenario.tag == "wisp",
        )
        self._exchanges = {rate: exchange(rate) for rate in self._capabilities.rates}
        self._state = inventory.discharged(scenario.tags)
        self._random = np.random.default_rng([seed, 1])
        self._busy_until_s = 0.0
        self._power_dbm = math.nan

    @property
    def capabilities(self) -> Capabilities:
        return self._capabilities

    def read(self, setting: Setting) -> Observation:
        power_dbm = self._capabilities.power_at_most(setting.power_dbm)
        if power_dbm != setting.power_dbm:
            setting = replace(setting, power_dbm=power_dbm)
        if power_dbm != self._power_dbm:
            # A charge that began at another power says nothing of the delay at this one.
            self._state[inventory.ASLEEP_SINCE_S] = np.nan
            self._power_dbm = power_dbm
        start_s = self.time_s
        tally = self._transmit(setting)
        seen = self._observation(setting, self.time_s - start_s, tally)
        if setting.pause_s > 0:
            inventory.rest(self._tag, self._state, float(setting.pause_s))
            self.time_s += setting.pause_s
        return seen

    def move_to(self, scenario: Scenario, seed: int) -> None:
        """Carry the reader and its tags, with their charge, into another room at once."""
        self.room = _room(replace(scenario, tags=len(self.epcs)), seed)

    def stored_reads(self) -> float:
        """About how many reads at the fastest rate the tags' present charge will pay for."""
        tag, read_s = self._tag, self._exchanges[self._capabilities.rates[0]].read_s
        spare_v = np.maximum(self._state[inventory.VOLTS] - tag.off_v, 0.0).sum()
        return float(spare_v * tag.capacitance_f / (tag.active_a * read_s))

    def close(self) -> None:
        """There is nothing to release."""

    def _transmit(self, setting: Setting) -> Floats:
        tally = np.zeros_like(self._state)
        end_s = self.time_s + setting.carrier_s
        now_s = max(self.time_s, self._busy_until_s)
        noise_dbm = self.room.scenario.noise_dbm
        while now_s < end_s:
            block = int(now_s / _BLOCK_S + 1e-9)
            until_s = min((block + 1) * _BLOCK_S, end_s)
            stops = bool(setting.pause_s > 0 and until_s == end_s)
            now_s = inventory.run_burst(
                self._tag,
                self._exchanges[setting.rate],
                Burst(now_s, float(until_s), self._power_dbm, noise_dbm, stops, setting.probe),
                self.room.block(block)[0],
                block * BLOCK_TICKS,
                self._state,
                tally,
                self._random,
            )
            if now_s < until_s:  # a probe has measured all that it can
                end_s = now_s
        self.time_s, self._busy_until_s = end_s, now_s
        return tally

    def _observation(self, setting: Setting, carrier_s: float, tally: Floats) -> Observation:
        counts, failures, rssi_sums, delay_sums, power_ups = tally.tolist()
        heard = [index for index, count in enumerate(counts) if count]
        reads, lost = sum(counts), sum(failures)
        loss = lost / (reads + lost) if reads + lost else math.nan
        if not heard:
            return Observation(setting, carrier_s, setting.pause_s, channel=Channel(loss=loss))
        error = self._random.normal
        rssi_dbm = {
            self.epcs[index]: rssi_sums[index] / counts[index] + error(0.0, _RSSI_ERROR_DB)
            for index in heard
        }
        delays_s = [power_ups[index] for index in heard if power_ups[index]]
        measured = self._capabilities.measures_power_up and delays_s
        block, tick = divmod(int(self.time_s / TICK_S - 1e-6), BLOCK_TICKS)
        mean_rssi_dbm = sum(rssi_dbm.values()) / len(heard)
        responds = setting.probe and self._capabilities.measures_response
        channel = Channel(
            rssi_dbm=mean_rssi_dbm,
            noise_dbm=self.room.scenario.noise_dbm + error(0.0, _NOISE_ERROR_DB),
            power_up_s=sum(delays_s) / len(delays_s) if measured else math.nan,
            response=self._response(heard[0], mean_rssi_dbm) if responds else None,
            loss=loss,
            phase_rad=float(self.room.block(block)[1][tick, heard[0]]),
        )
        by_tag = {self.epcs[index]: int(counts[index]) for index in heard}
        return Observation(
            setting, carrier_s, setting.pause_s, by_tag, rssi_dbm, channel, True,
            sum(delay_sums) / reads,
        )  # fmt: skip

    def _response(self, tag: int, rssi_dbm: float) -> Floats:
        """The round trip's amplitude in the last few replies, in square roots of milliwatts."""
        windows, bins = (axis.ravel() for axis in np.indices(RESPONSE_SHAPE))
        offsets_hz = (bins - RESPONSE_SHAPE[1] / 2) * _BIN_HZ
        shape = np.abs(self.room.field(self.time_s - windows * _WINDOW_S, offsets_hz)[:, tag]) ** 2
        signal = shape / shape.mean() * amplitude_from_db(rssi_dbm)
        noise = self._random.normal(
            0.0, amplitude_from_db(self.room.scenario.noise_dbm), shape.size
        )
        return np.asarray(np.abs(signal + noise)).reshape(RESPONSE_SHAPE)
