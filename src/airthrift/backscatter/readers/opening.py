"""A reader from its URL."""

from importlib import import_module

from airthrift.backscatter.link import PowerLimits, Reader
from airthrift.backscatter.readers.regions import permitted_powers
from airthrift.errors import InputError

# Imported on demand: each needs libraries that the others do not.
_MODULES = {"sim": "simulated", "replay": "replayed", "llrp": "llrp", "zmq": "sdr"}
_REAL = ("llrp", "zmq")


def open_reader(url: str, limits: PowerLimits, seed: int = 0) -> Reader:
    """Open ``sim:SCENARIO``, ``replay:SAMPLES``, ``llrp://HOST[:PORT]`` or ``zmq://HOST:PORT``."""
    scheme, _, place = url.partition(":")
    scheme = scheme.lower()
    if scheme not in _MODULES or not place:
        raise InputError(
            f"the reader {url!r} is none of sim:SCENARIO, replay:SAMPLES, "
            "llrp://HOST[:PORT] and zmq://HOST:PORT"
        )
    connect = import_module(f"{__package__}.{_MODULES[scheme]}").connect
    reader: Reader = (
        connect(f"{scheme}:{place}", limits) if scheme in _REAL else connect(place, limits, seed)
    )
    return reader


def offline_powers(powers_dbm: tuple[float, ...], limits: PowerLimits) -> tuple[float, ...]:
    """The permitted steps of a reader that radiates nothing, and so needs no limit to be given."""
    if limits.region is None and limits.max_power_dbm is None:
        return powers_dbm
    return tuple(permitted_powers(powers_dbm, limits))
