"""One drawn room, and the channel between the reader and each tag in it at any time.

The floor is the complex plane, with the reader at 0 facing along the real axis. The same channel
serves both directions. Left out: height, and echoes of echoes.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from airthrift.arrays import Complexes, Floats
from airthrift.backscatter.physics.inventory import TICK_S
from airthrift.backscatter.physics.scenario import Scenario
from airthrift.radio.fading import ray_field
from airthrift.radio.units import DIPOLE_GAIN_DBI, from_db, to_db

BLOCK_TICKS = 200
"""The channel is computed this many ticks at a time."""

_POLARISATION_LOSS_DB = 3.0  # a circular antenna and a linear tag
_DIPOLE_NULL = 0.1
_FIELD_OF_VIEW_RAD = 0.6
_TRAVEL_M = 0.25  # how far a moving tag strays from its place
_SWAY_M, _SWAY_HZ = 0.1, (0.02, 0.3)  # how people and doors move
_METAL_GAP_M, _METAL_REFLECTION = (0.03, 0.2), 0.6
_DIPOLE_SCATTERING = -1.64  # a matched dipole scatters as much as it absorbs


class Room:
    """The tags and reflectors that ``seed`` draws for ``scenario``."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self.scenario = scenario
        random = np.random.default_rng([seed, 0])
        tags, walls, metals = scenario.tags, scenario.reflectors, scenario.metal_objects
        self.distances_m = random.uniform(*scenario.distance_m, tags)
        bearings = random.uniform(-_FIELD_OF_VIEW_RAD, _FIELD_OF_VIEW_RAD, tags)
        self._places = self.distances_m * np.exp(1j * bearings)
        self._tilts = np.radians(random.uniform(-scenario.tilt_deg, scenario.tilt_deg, tags))
        self._starts_m = random.uniform(0.0, 8.0 * np.pi * _TRAVEL_M, tags)

        def around(count: int) -> Complexes:
            return np.asarray(np.exp(2j * np.pi * random.random(count)))

        far = random.uniform(0.25, 0.75, walls) * scenario.room_m * around(walls)
        near = self._places[0] + random.uniform(*_METAL_GAP_M, metals) * around(metals)
        self._reflectors = np.concatenate([far, near])
        self._reflections = np.concatenate(
            [
                scenario.reflection * around(walls) / np.sqrt(max(walls, 1)),
                np.full(metals, -_METAL_REFLECTION / np.sqrt(max(metals, 1))),
            ]
        )
        moves = np.arange(walls + metals) < round(scenario.stirred * walls)
        self._sways = _SWAY_M * moves * around(walls + metals)
        self._sway_hz = random.uniform(*_SWAY_HZ, walls + metals)
        self.block = lru_cache(maxsize=64)(self._block)

    def field(self, times_s: Floats, offsets_hz: float | Floats = 0.0) -> Complexes:
        """The one-way amplitude gain, times by tags. ``offsets_hz`` may vary with the time."""
        scenario = self.scenario
        hertz = np.reshape(scenario.frequency_hz + offsets_hz, (-1, 1, 1))
        places, turns = self._poses(times_s[:, None])
        sway = self._sways * np.sin(2.0 * np.pi * self._sway_hz * times_s[:, None])
        reflectors = (self._reflectors + sway)[:, None, :]
        detours_m = np.abs(reflectors) + np.abs(reflectors - places[..., None])
        echoes = (self._reflections * ray_field(detours_m, hertz)).sum(axis=-1)
        facing = np.maximum(np.abs(np.cos(self._tilts + turns)), _DIPOLE_NULL)
        direct = facing * ray_field(np.abs(places), hertz[..., 0])
        field = direct * np.sqrt(from_db(-scenario.blockage_db)) + echoes
        if scenario.tags > 1:
            field = self._coupled(field, places, hertz)
        gain_db = scenario.antenna_gain_dbi + DIPOLE_GAIN_DBI - _POLARISATION_LOSS_DB
        return np.asarray(field * np.sqrt(from_db(gain_db)))

    def _block(self, number: int) -> tuple[Floats, Floats]:
        """The gain in dB and the round trip's phase in one block, ticks by tags."""
        ticks = number * BLOCK_TICKS + np.arange(BLOCK_TICKS)
        field = self.field((ticks + 0.5) * TICK_S)
        return to_db(np.abs(field) ** 2), np.angle(field**2)

    def _coupled(self, field: Complexes, places: Complexes, hertz: Floats) -> Complexes:
        """Add what each tag scatters onto the others, to first order."""
        if self.scenario.motion == "still":
            places = places[:1]
        paths = ray_field(np.abs(places[:, :, None] - places[:, None, :]), hertz)
        paths *= 0.5 * _DIPOLE_SCATTERING * (1.0 - np.eye(self.scenario.tags))
        return np.asarray(field + (paths @ field[..., None])[..., 0])

    def _poses(self, times_s: Floats) -> tuple[Complexes, Floats]:
        """Each tag's place, and how far it has turned from facing the reader."""
        travelled = (self._starts_m + self.scenario.speed_m_per_s * times_s) / _TRAVEL_M
        shift, turn = _path(self.scenario.motion, travelled)
        return np.asarray(self._places * (1.0 + _TRAVEL_M * shift / self.distances_m)), turn


def _path(motion: str, travelled: Floats) -> tuple[NDArray[np.inexact], Floats]:
    """A path of unit speed within about a unit of its centre; the real axis points away."""
    level = np.zeros_like(travelled)
    if motion == "linear":
        return _triangle(travelled), level
    if motion == "circular":
        return np.exp(1j * travelled), np.pi / 4.0 * np.sin(travelled)
    if motion == "zigzag":
        along = travelled / np.sqrt(2.0)
        heading = np.sign(np.sin(1.5 * np.pi * along))
        return _triangle(along) + 1j * _triangle(3.0 * along) / 3.0, np.pi / 6.0 * heading
    return level, level


def _triangle(travelled: Floats) -> Floats:
    return np.abs(travelled % 4.0 - 2.0) - 1.0
