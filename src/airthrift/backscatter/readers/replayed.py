"""A measured sweep as a ``Reader``: each power gives the goodput that was recorded at it.

Only the sweep's own powers and its best rate are offered, and a pause costs the tag nothing.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from airthrift.backscatter.formats.sample_files import read_samples
from airthrift.backscatter.formats.samples import Sample, by_position
from airthrift.backscatter.link import (
    Capabilities,
    Channel,
    Observation,
    PowerLimits,
    Rate,
    Reader,
    Setting,
)
from airthrift.backscatter.readers.opening import offline_powers
from airthrift.errors import InputError
from airthrift.radio.units import amplitude_to_db

ASSUMED_REFERENCE_DBM = 30.0
_EPC = "0" * 24


def connect(place: str, limits: PowerLimits, seed: int = 0) -> "ReplayedReader":
    """Replay ``FILE``, or ``FILE#POSITION`` if it holds several positions."""
    path, _, position = place.partition("#")
    data = read_samples(path)
    positions = by_position(data.samples)
    if not position and len(positions) == 1:
        position = next(iter(positions))
    position = position if position in positions else position.lower()
    if position not in positions:
        known = ", ".join(list(positions)[:20])
        raise InputError(f"{path}: name a position after the file, as FILE#POSITION: {known}")
    reference_dbm = ASSUMED_REFERENCE_DBM if data.reference_dbm is None else data.reference_dbm
    return ReplayedReader(positions[position], reference_dbm, limits, seed)


class ReplayedReader(Reader):
    """Each interval draws one of the samples recorded at its power."""

    def __init__(
        self, samples: Sequence[Sample], reference_dbm: float, limits: PowerLimits, seed: int = 0
    ) -> None:
        self._at_power: dict[float, list[Sample]] = defaultdict(list)
        for sample in samples:
            power_dbm = round(reference_dbm + amplitude_to_db(sample.amplitude), 2)
            self._at_power[power_dbm].append(sample)
        self._probed_dbm = max(self._at_power)
        powers_dbm = offline_powers(tuple(sorted(self._at_power)), limits)
        probes = powers_dbm[-1] == self._probed_dbm
        self._capabilities = Capabilities(
            powers_dbm,
            (Rate(0, 160e3),),
            "replayed",
            measures_response=probes and all(each.channel.response is not None for each in samples),
            measures_power_up=probes and all(each.channel.power_up_s >= 0 for each in samples),
        )
        self._random = np.random.default_rng(seed)
        self._part_read = 0.0

    @property
    def capabilities(self) -> Capabilities:
        return self._capabilities

    def read(self, setting: Setting) -> Observation:
        power_dbm = self._capabilities.power_at_most(setting.power_dbm)
        recorded = self._at_power[power_dbm]
        sample = recorded[self._random.integers(len(recorded))]
        count, self._part_read = divmod(self._part_read + sample.reads_per_s * setting.carrier_s, 1)
        return Observation(
            replace(setting, power_dbm=power_dbm),
            setting.carrier_s,
            setting.pause_s,
            {_EPC: int(count)} if count else {},
            channel=sample.channel if power_dbm == self._probed_dbm else Channel(),
        )

    def close(self) -> None:
        """There is nothing to release."""
