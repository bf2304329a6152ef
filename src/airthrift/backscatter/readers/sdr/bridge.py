"""The user's real-time SDR reader as a ``Reader``.

Python cannot answer a tag within Gen2's turnaround, so the radio runs the protocol. We listen to
its samples and tell it how strongly, at what rate and for how long to read.
"""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np
import zmq
from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from airthrift.backscatter.gen2.commands import Query
from airthrift.backscatter.link import (
    ENCODINGS,
    MAX_MAGNITUDE,
    Capabilities,
    Observation,
    PowerLimits,
    Rate,
    Reader,
    Setting,
)
from airthrift.backscatter.phy.decoder import Decoder
from airthrift.backscatter.phy.modulator import Backscatter, Waveform
from airthrift.backscatter.readers.addresses import Address, parse_url
from airthrift.backscatter.readers.notices import Notices
from airthrift.backscatter.readers.regions import permitted_powers
from airthrift.backscatter.readers.sdr.listener import Listener
from airthrift.backscatter.readers.sdr.wire import Order, WireError, unpack_samples
from airthrift.errors import InputError
from airthrift.radio.units import amplitude_from_db

MAX_HOLD_S = 1.0
"""The longest that a radio goes on transmitting after we have died."""

_MAX_MESSAGE_BYTES = 2**24
_QUEUED_MESSAGES = 256
_RANGE_DB, _STEP_DB = 25.0, 0.25


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class RadioOptions:
    """What the stream cannot tell us about the radio. Each is an option of the URL."""

    sample_rate: Annotated[float, Field(ge=1e5, le=2e7)] = 2e6
    link_hz: Annotated[float, Field(ge=40e3, le=640e3)] = 160e3
    full_scale_dbm: Annotated[float, Field(ge=-30, le=50)] = 30.0
    receive_offset_db: Annotated[float, Field(ge=-200, le=200)] = 0.0
    control_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    latency_s: Annotated[float, Field(ge=0.001, le=1)] = 0.02
    timeout_s: Annotated[float, Field(ge=0.05, le=60)] = 2.0
    simulated: bool = False

    @property
    def rates(self) -> tuple[Rate, ...]:
        return tuple(Rate(encoding, self.link_hz) for encoding in range(len(ENCODINGS)))


class _RadioLostError(Exception):
    """The radio sends no samples, or takes no orders."""


class SdrReader(Reader):
    """Time is counted in samples. Each burst is followed by a pause of at least the radio's
    latency, so that its last replies arrive within its own interval."""

    def __init__(self, url: str, limits: PowerLimits) -> None:
        address, options = parse_url(url, RadioOptions, None)
        self._url, self._options = url, options
        steps_dbm = options.full_scale_dbm - np.arange(0.0, _RANGE_DB + _STEP_DB, _STEP_DB)
        self._capabilities = Capabilities(
            permitted_powers(steps_dbm.tolist(), limits),
            options.rates,
            "simulated" if options.simulated else "hardware",
            min_carrier_s=0.02,
            measures_response=True,
            measures_power_up=True,
        )
        _compile()
        self._decoder = Decoder(options.sample_rate)
        self._listener = Listener(options.receive_offset_db)
        self._samples_seen = 0
        self._has_begun = False
        self._next_offset: int | None = None
        self._warn = Notices(url).warn
        self._context = zmq.Context()
        try:
            self._open(address)
        except BaseException:
            self._context.destroy(linger=0)
            raise

    @property
    def capabilities(self) -> Capabilities:
        return self._capabilities

    def read(self, setting: Setting) -> Observation:
        able, listener = self._capabilities, self._listener
        setting = replace(setting, power_dbm=able.power_at_most(setting.power_dbm))
        started, first_sample, carrier_s = time.monotonic(), self._samples_seen, 0.0
        try:
            self._catch_up()
            if not self._has_begun:  # what came while the run was being set up is no part of it
                self._has_begun, first_sample = True, self._samples_seen
            listener.begin()
            self._decoder.responses = setting.probe
            carrier_s = self._transmit(setting)
            self._listen(max(setting.pause_s, self._options.latency_s))
            if carrier_s >= able.min_carrier_s and not listener.commands:
                raise _RadioLostError("its samples show no Gen2 command")
        except _RadioLostError as error:
            self._warn(str(error))
            return listener.tally.take(setting, carrier_s, time.monotonic() - started, False)
        if listener.encoding not in (None, setting.rate.encoding):
            self._warn("its Queries do not carry the rate that was ordered")
            setting = replace(setting, rate=able.rates[listener.encoding or 0])
        elapsed_s = (self._samples_seen - first_sample) / self._options.sample_rate
        return listener.tally.take(setting, carrier_s, elapsed_s, True, listener.channel())

    def close(self) -> None:
        if not self._context.closed:
            with contextlib.suppress(_RadioLostError):
                self._order(Order(0.0, 0, 0.0))
            self._context.destroy(linger=200)

    def _open(self, address: Address) -> None:
        self._stream = self._context.socket(zmq.SUB)
        self._stream.setsockopt(zmq.MAXMSGSIZE, _MAX_MESSAGE_BYTES)
        self._stream.setsockopt(zmq.RCVHWM, _QUEUED_MESSAGES)
        self._stream.subscribe(b"")
        # An order is never queued for a radio that is away: it would be stale when it arrived.
        self._orders = self._context.socket(zmq.PUSH)
        self._orders.setsockopt(zmq.IMMEDIATE, 1)
        self._orders.setsockopt(zmq.SNDHWM, 4)
        control = Address(address.host, self._options.control_port or address.port + 1)
        timeout_ms = round(self._options.timeout_s * 1e3)
        try:
            for socket, place in (self._stream, address), (self._orders, control):
                socket.setsockopt(zmq.IPV6, ":" in place.host)
                socket.setsockopt(zmq.RECONNECT_IVL_MAX, 2000)
                socket.connect(f"tcp://{place}")
        except zmq.ZMQError as error:
            raise InputError(f"{self._url}: cannot connect ({error})") from None
        if not self._stream.poll(timeout_ms):
            raise InputError(f"{self._url}: no samples came; is a ZMQ PUB Sink bound to {address}?")
        if not self._orders.poll(timeout_ms, zmq.POLLOUT):
            raise InputError(f"{self._url}: no ZMQ PULL Message Source is bound to {control}")

    def _transmit(self, setting: Setting) -> float:
        """Return how long the carrier was on. A probe ends at its first read."""
        amplitude = amplitude_from_db(setting.power_dbm - self._options.full_scale_dbm)
        done_s = 0.0
        while (left_s := setting.carrier_s - done_s) > 0:
            # A long burst is ordered anew before the last order runs out.
            self._order(Order(amplitude, setting.rate.encoding, min(left_s, MAX_HOLD_S)))
            wait_s = left_s if left_s <= MAX_HOLD_S else MAX_HOLD_S / 2
            done_s += self._listen(wait_s, lambda: setting.probe and self._listener.has_read)
            if setting.probe and self._listener.has_read:
                self._order(Order(0.0, setting.rate.encoding, 0.0))
                break
        return min(done_s, setting.carrier_s)

    def _order(self, order: Order) -> None:
        try:
            self._orders.send(order.to_bytes(), zmq.NOBLOCK)
        except zmq.Again:
            time.sleep(self._capabilities.min_carrier_s)
            raise _RadioLostError("it takes no orders") from None

    def _catch_up(self) -> None:
        """Take in what came while the controller was thinking, so that orders meet the present."""
        deadline = time.monotonic() + self._options.timeout_s
        while self._stream.poll(0):
            self._receive()
            if time.monotonic() > deadline:
                raise _RadioLostError("it sends samples faster than they can be decoded")

    def _listen(self, duration_s: float, until: Callable[[], bool] = lambda: False) -> float:
        first, wanted = self._samples_seen, duration_s * self._options.sample_rate
        deadline = time.monotonic() + 4.0 * duration_s + self._options.timeout_s
        while self._samples_seen - first < wanted and not until():
            if time.monotonic() > deadline or not self._stream.poll(
                round(self._options.timeout_s * 1e3)
            ):
                raise _RadioLostError("its samples have stopped coming")
            self._receive()
        return (self._samples_seen - first) / self._options.sample_rate

    def _receive(self) -> None:
        try:
            # With a key, the sink sends it as a frame of its own before the samples.
            samples, offset = unpack_samples(self._stream.recv_multipart()[-1])
        except WireError as error:
            return self._warn(str(error))
        if offset is not None:
            if self._next_offset is not None and offset > self._next_offset:
                self._warn("samples were dropped on the way, and their reads with them")
                self._samples_seen += offset - self._next_offset
            self._next_offset = offset + len(samples)
        self._samples_seen += len(samples)
        is_sane = np.abs(samples.view(np.float32)).max(initial=0.0) < MAX_MAGNITUDE
        return self._listener.hear(
            self._decoder.feed(samples if is_sane else np.zeros_like(samples))
        )


def _compile() -> None:
    """Load the decoder's kernels before samples start to queue."""
    waveform = Waveform(25e-6, 160e3)
    waveform.carrier(1e-3)
    waveform.exchange(Query(dr=1), 0, "", Backscatter())
    list(Decoder(1e6, responses=True).decode([waveform.samples(1e6)]))
