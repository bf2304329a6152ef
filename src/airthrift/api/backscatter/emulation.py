"""``emulate``: a reader to try the closed loop on, with no hardware."""

import contextlib
import math
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from airthrift.backscatter.physics.scenario import Scenario, load_scenario
from airthrift.errors import InputError
from airthrift.extras import require_extra

if TYPE_CHECKING:
    from airthrift.backscatter.readers.llrp.emulator import LlrpEmulator
    from airthrift.backscatter.readers.sdr.emulator import SdrEmulator


@dataclass(frozen=True)
class Emulation:
    """What clients made the emulated reader do. ``max_power_dbm`` is None if it never sent."""

    url: str
    duration_s: float
    reads: int
    carrier_s: float
    max_power_dbm: float | None

    def to_json(self) -> dict[str, object]:
        return {"source": "simulated", **asdict(self)}


def emulate(
    port: int = 5084,
    *,
    capabilities: str | Path | None = None,
    scenario: str | Path = "shelf",
    sdr: bool = False,
    duration_s: float | None = None,
    seed: int = 0,
    ready: Callable[[str], None] | None = None,
    stop: threading.Event | None = None,
) -> Emulation:
    """Serve the simulator on 127.0.0.1 as an LLRP reader, or as an SDR reader, in real time.

    ``ready`` is called with the URL once clients can connect. It returns after ``duration_s``,
    when ``stop`` is set, or at Ctrl-C.
    """
    room = load_scenario(scenario)
    if sdr and capabilities is not None:
        raise InputError("capabilities describe an LLRP reader, and cannot be given to an SDR")
    server = _sdr(room, seed, port) if sdr else _llrp(room, seed, port, capabilities)
    started, stop = time.monotonic(), stop or threading.Event()
    deadline = started + (math.inf if duration_s is None else duration_s)
    with contextlib.suppress(KeyboardInterrupt):
        if ready:
            ready(server.url)
        server.serve(lambda: stop.is_set() or time.monotonic() >= deadline)
    sent = server.airtime
    elapsed_s = time.monotonic() - started
    return Emulation(server.url, elapsed_s, sent.reads, sent.carrier_s, sent.max_power_dbm)


def _llrp(room: Scenario, seed: int, port: int, path: str | Path | None) -> "LlrpEmulator":
    require_extra("llrp", "llrpkit", "the LLRP emulator")
    from airthrift.backscatter.readers.llrp import device, emulator, identity

    answer = identity.default_capabilities() if path is None else identity.load_capabilities(path)
    return emulator.LlrpEmulator(device.Device(answer, room, seed, str(path)), port)


def _sdr(room: Scenario, seed: int, port: int) -> "SdrEmulator":
    require_extra("sdr", "zmq", "the SDR emulator")
    from airthrift.backscatter.readers.sdr.emulator import SdrEmulator

    return SdrEmulator(room, seed, port)
