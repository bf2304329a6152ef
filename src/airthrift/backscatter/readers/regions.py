"""The most that a reader may feed its antenna, by region."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from airthrift.backscatter.link import PowerLimits
from airthrift.errors import InputError
from airthrift.radio.units import DIPOLE_GAIN_DBI

_ROUNDING_DB = 1e-9


@dataclass(frozen=True)
class Region:
    """Limits on the power at the reader's port and on the power radiated."""

    conducted_dbm: float
    eirp_dbm: float

    def cap_dbm(self, limits: PowerLimits) -> float:
        radiated_cap_dbm = self.eirp_dbm - limits.antenna_gain_dbi + limits.cable_loss_db
        return min(self.conducted_dbm, radiated_cap_dbm)


REGIONS = {
    # 47 CFR 15.247(b): 1 W, less one dB for each dB of antenna gain over 6 dBi.
    "fcc": Region(30.0, 36.0),
    # EN 302 208: 2 W ERP at 865-868 MHz, and 4 W ERP at 915-921 MHz.
    "etsi": Region(math.inf, 33.0 + DIPOLE_GAIN_DBI),
    "etsi-upper": Region(math.inf, 36.0 + DIPOLE_GAIN_DBI),
}
_OTHER_NAMES = {"us": "fcc", "usa": "fcc", "eu": "etsi", "etsi-lower": "etsi"}


def power_cap_dbm(limits: PowerLimits, reader_region: str | None = None) -> float:
    """The least of the user's cap, the limit of the user's region and that of the reader's.

    With none of the three, nothing says what is legal, and the call is refused.
    """
    caps_dbm = [] if limits.max_power_dbm is None else [limits.max_power_dbm]
    for name in filter(None, (limits.region, reader_region)):
        key = name.strip().lower().replace("_", "-")
        if region := REGIONS.get(_OTHER_NAMES.get(key, key)):
            caps_dbm.append(region.cap_dbm(limits))
        elif limits.max_power_dbm is None:
            raise InputError(
                f"the region {name!r} is unknown: choose from {', '.join(REGIONS)}, "
                "or give your legal limit with --max-power-dbm"
            )
    if not caps_dbm:
        raise InputError(
            f"the reader's region is unknown: give --region ({', '.join(REGIONS)}), "
            "or your legal limit with --max-power-dbm"
        )
    return min(caps_dbm)


def permitted_powers(
    powers_dbm: Iterable[float], limits: PowerLimits, reader_region: str | None = None
) -> tuple[float, ...]:
    """The reader's steps up to the cap, ascending. A cap below them all is refused."""
    steps_dbm = sorted(set(powers_dbm))
    cap_dbm = power_cap_dbm(limits, reader_region)
    if steps_dbm[0] > cap_dbm + _ROUNDING_DB:
        raise InputError(
            f"the power is capped at {cap_dbm:g} dBm, but the reader's lowest step is "
            f"{steps_dbm[0]:g} dBm"
        )
    return tuple(step_dbm for step_dbm in steps_dbm if step_dbm <= cap_dbm + _ROUNDING_DB)
