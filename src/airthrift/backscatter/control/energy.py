"""What a reader draws from its supply."""

from pathlib import Path
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass

from airthrift.arrays import Floats
from airthrift.backscatter.link import Observation
from airthrift.errors import InputError
from airthrift.files.documents import validate
from airthrift.files.toml import read_toml
from airthrift.radio.units import dbm_to_w

_Watts = Annotated[float, Field(ge=0, le=1000)]
_Point = tuple[Annotated[float, Field(ge=-200, le=50)], _Watts]


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class ReaderProfile:
    """Supply power against RF power, as (dBm, watts) points, and with the carrier off.

    The draw is flat below the first point, and linear in RF watts between and beyond the others.
    Waking takes ``wake_s`` at the idle draw. Without ``sleep_w`` the reader cannot sleep.
    """

    draw_w: Annotated[tuple[_Point, ...], Field(min_length=1, max_length=1000)]
    idle_w: _Watts
    sleep_w: _Watts | None = None
    wake_s: Annotated[float, Field(ge=0, le=60)] = 0.0
    name: str = "custom"
    note: str = ""

    @model_validator(mode="after")
    def _draws_are_in_order(self) -> Self:
        steps_dbm, steps_w = np.diff(self.draw_w, axis=0).T
        if (steps_dbm <= 0).any() or (steps_w < 0).any():
            raise ValueError("draw_w must list [dBm, watts] by rising power, and never fall")
        if not (self.sleep_w or 0.0) <= self.idle_w < self.draw_w[0][1]:
            raise ValueError("sleep_w must be at most idle_w, and idle_w below every draw_w")
        return self

    def transmitting_w(self, power_dbm: ArrayLike) -> Floats:
        """The draw with the carrier on."""
        points_dbm, draws_w = np.transpose(self.draw_w)
        points_w, rf_w = dbm_to_w(points_dbm), dbm_to_w(np.asarray(power_dbm, dtype=np.float64))
        slope = np.diff(draws_w)[-1] / np.diff(points_w)[-1] if len(draws_w) > 1 else 0.0
        beyond_w = slope * np.maximum(rf_w - points_w[-1], 0.0)
        return np.asarray(np.interp(rf_w, points_w, draws_w) + beyond_w)

    @property
    def resting_w(self) -> float:
        """The draw during a long pause."""
        return self.idle_w if self.sleep_w is None else self.sleep_w

    def sleep_pays(self, pause_s: float) -> bool:
        return self.resting_w < self.idle_w and pause_s > self.wake_s

    def pause_j(self, seen: Observation) -> float:
        """The energy of an interval's pause, waking included."""
        asleep_s = max(seen.pause_s - self.wake_s, 0.0) if seen.setting.sleep else 0.0
        return asleep_s * self.resting_w + (seen.pause_s - asleep_s) * self.idle_w


RF_ONLY = ReaderProfile(((-200.0, 1e-23), (30.0, 1.0)), idle_w=0.0, name="rf")
"""Counts the carrier's own energy and nothing else, as the paper does."""

TYPICAL = ReaderProfile(((0.0, 3.0), (30.0, 6.0)), idle_w=1.0, name="typical")
"""Steers a reader of unknown draw: most of a reader's draw does not fall with its power."""

M5E = ReaderProfile(
    ((20.0, 3.5), (30.0, 6.5)),
    idle_w=0.85,
    sleep_w=0.02,
    wake_s=0.02,
    name="m5e",
    note="The M5e's idle draw, sleep draw and wake time are borrowed from the ThingMagic Nano.",
)

PROFILES = {profile.name: profile for profile in (M5E, RF_ONLY)}


def load_profile(name: str | Path) -> ReaderProfile:
    """A built-in profile, or a TOML file of ``ReaderProfile``'s fields."""
    if known := PROFILES.get(str(name).lower()):
        return known
    if not Path(name).is_file():
        raise InputError(f"{name}: no such profile file, and not one of {', '.join(PROFILES)}")
    return validate(ReaderProfile, {"name": Path(name).stem} | read_toml(name), name)
