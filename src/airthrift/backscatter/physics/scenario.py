"""What is in the room: the built-in scenarios, and the user's own in TOML."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass

from airthrift.backscatter.physics.tags import KINDS, Tag
from airthrift.errors import InputError
from airthrift.files.documents import Share, validate
from airthrift.files.toml import read_toml

MAX_TAGS = 50

_Metres = Annotated[float, Field(ge=0.05, le=50)]
_Decibels = Annotated[float, Field(ge=0, le=60)]
_Lowered = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
_Span = BeforeValidator(lambda span: (span, span) if isinstance(span, int | float) else span)


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class Scenario:
    """A kind of room. A seed draws one room of the kind: places, orientations and reflectors.

    The defaults are the office. ``reflection`` is the amplitude of all echoes together, relative
    to one perfect mirror, and ``stirred`` the share of reflectors that move.
    """

    tag: Annotated[Literal["wisp", "passive"], _Lowered] = "wisp"
    tags: Annotated[int, Field(ge=1, le=MAX_TAGS)] = 1
    distance_m: Annotated[tuple[_Metres, _Metres], _Span] = (0.2, 1.2)
    tilt_deg: Annotated[float, Field(ge=0, le=90)] = 30.0
    motion: Annotated[Literal["still", "linear", "circular", "zigzag"], _Lowered] = "still"
    speed_m_per_s: Annotated[float, Field(gt=0, le=1)] = 0.2
    room_m: Annotated[float, Field(ge=0.5, le=100)] = 4.0
    reflectors: Annotated[int, Field(ge=0, le=64)] = 12
    reflection: Annotated[float, Field(ge=0, le=3)] = 1.0
    stirred: Share = 0.25
    metal_objects: Annotated[int, Field(ge=0, le=16)] = 0
    blockage_db: _Decibels = 0.0
    noise_dbm: Annotated[float, Field(ge=-130, le=0)] = -50.0
    antenna_gain_dbi: Annotated[float, Field(ge=-20, le=20)] = 9.0
    frequency_hz: Annotated[float, Field(ge=4e8, le=6e9)] = 915e6
    turn_on_dbm: Annotated[float, Field(ge=-40, le=20)] | None = None
    capacitance_f: Annotated[float, Field(ge=1e-9, le=1)] | None = None
    leak_ohm: Annotated[float, Field(ge=1e4, le=1e12)] | None = None

    @model_validator(mode="after")
    def _nearest_comes_first(self) -> Self:
        if self.distance_m[0] > self.distance_m[1]:
            raise ValueError("distance_m must be [nearest, farthest]")
        return self

    @property
    def hardware(self) -> Tag:
        """The tag's kind, with this scenario's changes."""
        kind = KINDS[self.tag]
        return kind._replace(
            turn_on_dbm=kind.turn_on_dbm if self.turn_on_dbm is None else self.turn_on_dbm,
            capacitance_f=self.capacitance_f or kind.capacitance_f,
            leak_ohm=self.leak_ohm or kind.leak_ohm,
        )


_OFFICE = Scenario()
_MEDIUM = Scenario(distance_m=(0.5, 0.8))
_LABELS = Scenario(tag="passive", noise_dbm=-85.0, reflection=0.6, room_m=8.0)

SCENARIOS = {
    "office": _OFFICE,
    "hallway": Scenario(room_m=6.0, reflectors=6, reflection=0.8, stirred=0.17, noise_dbm=-52.0),
    "outdoor": Scenario(room_m=10.0, reflectors=2, reflection=0.4, stirred=0.0, noise_dbm=-54.0),
    "near": Scenario(distance_m=(0.2, 0.5)),
    "medium": _MEDIUM,
    "far": Scenario(distance_m=(0.8, 1.2)),
    "linear": replace(_MEDIUM, motion="linear"),
    "circular": replace(_MEDIUM, motion="circular"),
    "zigzag": replace(_MEDIUM, motion="zigzag"),
    "metal": replace(_MEDIUM, metal_objects=1),
    "blocked": replace(_MEDIUM, blockage_db=6.0),
    "cluttered": Scenario(distance_m=(0.3, 0.9), metal_objects=6, room_m=2.5, reflectors=16),
    **{f"tags-{count}": Scenario(tags=count, distance_m=(0.2, 0.8)) for count in range(1, 16)},
    "shelf": replace(_LABELS, distance_m=(1.0, 1.5)),
    "pallet": replace(_LABELS, tags=15, distance_m=(1.0, 4.0)),
}


def load_scenario(name: str | Path) -> Scenario:
    """A built-in scenario, or a TOML file of ``Scenario``'s fields over an optional ``base``."""
    if known := SCENARIOS.get(str(name).lower()):
        return known
    if not Path(name).is_file():
        raise InputError(f"{name}: no such scenario file, and not one of {_names()}")
    fields = read_toml(name)
    base = SCENARIOS.get(str(fields.pop("base", "office")).lower())
    if base is None:
        raise InputError(f"{name}: base must be one of {_names()}")
    return validate(Scenario, vars(base) | fields, name)


def _names() -> str:
    plain = (name for name in SCENARIOS if not name.startswith("tags-"))
    return f"{', '.join(plain)}, tags-1 to tags-15"
