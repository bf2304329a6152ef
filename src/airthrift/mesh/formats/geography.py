"""Latitudes and longitudes as metres."""

import numpy as np

from airthrift.arrays import Floats

_EQUATOR_RADIUS_M = 6_378_137.0  # WGS 84
_ECCENTRICITY_SQUARED = 6.69437999014e-3


def local_positions_m(places: Floats) -> Floats:
    """Metres east, north and up, from rows of latitude, longitude and altitude in metres.

    The points are turned, not projected, so straight-line distances hold at any extent, across
    the date line too. NaN stays NaN.
    """
    is_known = ~np.isnan(places[:, :2]).any(axis=1)
    if not is_known.any():
        return np.full(places.shape, np.nan)
    latitude, longitude = np.radians(places[:, :2]).T
    normal = np.column_stack(
        [
            np.cos(latitude) * np.cos(longitude),
            np.cos(latitude) * np.sin(longitude),
            np.sin(latitude),
        ]
    )
    radius_m = _EQUATOR_RADIUS_M / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2)
    earth_m = normal * (radius_m[:, None] * [1, 1, 1 - _ECCENTRICITY_SQUARED] + places[:, 2:])
    centre = np.nanargmax(normal @ np.median(normal[is_known], axis=0))
    east = np.array([-np.sin(longitude[centre]), np.cos(longitude[centre]), 0.0])
    axes = np.column_stack([east, np.cross(normal[centre], east), normal[centre]])
    positions_m: Floats = ((earth_m - earth_m[centre]) @ axes).round(3)
    return positions_m
