"""A real-time SDR reader over the physics simulator: orders in, Gen2 waveforms out."""

import cmath
import contextlib
import math
import time
from collections.abc import Callable

import numpy as np
import zmq

from airthrift.backscatter.gen2.commands import Query
from airthrift.backscatter.link import Observation
from airthrift.backscatter.phy.modulator import Backscatter, Samples, Waveform, add_noise
from airthrift.backscatter.physics.replies import NOISE_BANDWIDTH_HZ, exchange
from airthrift.backscatter.physics.scenario import Scenario
from airthrift.backscatter.readers.airtime import Airtime
from airthrift.backscatter.readers.sdr.bridge import RadioOptions
from airthrift.backscatter.readers.sdr.wire import Order, WireError, pack_samples, parse_order
from airthrift.errors import InputError
from airthrift.radio.units import amplitude_to_db, from_db

_RADIO = RadioOptions()
_TARI_S = 25e-6
_BLOCK_S = 0.004
_SETTLING_S = 200e-6
_ISOLATION_DB = 20.0
"""How much weaker the radio hears its own carrier than it sends it."""


class SdrEmulator:
    """A radio with the bridge's default options. A sample's power is in milliwatts."""

    def __init__(self, scenario: Scenario, seed: int, port: int) -> None:
        self.airtime = Airtime(scenario, seed, _RADIO.rates)
        self._noise = from_db(scenario.noise_dbm) * _RADIO.sample_rate / NOISE_BANDWIDTH_HZ
        self._random = np.random.default_rng([seed, 2])
        self._order = Order(0.0, 0, 0.0)
        self._is_on = False
        self._context = zmq.Context()
        self._stream = self._context.socket(zmq.PUB)
        self._orders = self._context.socket(zmq.PULL)
        try:
            self.port = _bind(self._stream, port)
            control_port = _bind(self._orders, port and port + 1)
        except zmq.ZMQError as error:
            self._context.destroy(linger=0)
            raise InputError(f"cannot listen on ports {port} and {port + 1}: {error}") from None
        self.url = f"zmq://127.0.0.1:{self.port}?control_port={control_port}&simulated=true"

    def serve(self, should_stop: Callable[[], bool]) -> None:
        """Stream until told to stop or interrupted. On a busy machine, link time runs slow."""
        due_s, offset = time.monotonic(), 0
        try:
            while not should_stop():
                while self._orders.poll(0):
                    with contextlib.suppress(WireError):
                        self._order = parse_order(self._orders.recv())
                samples = self._next_block()
                due_s = max(due_s + len(samples) / _RADIO.sample_rate, time.monotonic() - 0.01)
                time.sleep(max(due_s - time.monotonic(), 0.0))
                self._stream.send(pack_samples(samples, offset))
                offset += len(samples)
        finally:
            self._context.destroy(linger=0)

    def _next_block(self) -> Samples:
        order, waveform = self._order, Waveform(_TARI_S, _RADIO.link_hz)
        was_on, self._is_on = self._is_on, order.amplitude > 0 and order.hold_s > 0
        if self._is_on:
            power_dbm = _RADIO.full_scale_dbm + amplitude_to_db(order.amplitude)
            waveform.amplitude = math.sqrt(from_db(power_dbm - _ISOLATION_DB))
            waveform.carrier(0.0 if was_on else _SETTLING_S)
            self._inventory(waveform, power_dbm, order)
            self._order = order._replace(hold_s=order.hold_s - waveform.duration_s)
        else:
            waveform.silence(_BLOCK_S)
            self.airtime.rest(_BLOCK_S)
        return add_noise(waveform.samples(_RADIO.sample_rate), self._noise, self._random)

    def _inventory(self, waveform: Waveform, power_dbm: float, order: Order) -> None:
        """Give the simulator one read's time at once, and draw what it says happened in it."""
        rate, query = _RADIO.rates[order.encoding], Query(dr=1, encoding=order.encoding)
        read_s = exchange(rate).read_s
        while waveform.duration_s < min(_BLOCK_S, order.hold_s):
            until_s = waveform.duration_s + read_s
            seen = self.airtime.transmit(power_dbm, rate, read_s)
            for epc, count in seen.reads.items():
                for _ in range(count):
                    rn16 = int(self._random.integers(2**16))
                    waveform.exchange(query, rn16, epc, _tag(seen, epc, abs(waveform.amplitude)))
            while waveform.duration_s < until_s - exchange(rate).timeout_s / 2:
                waveform.empty_slot(query)


def _tag(seen: Observation, epc: str, carrier: float) -> Backscatter:
    return Backscatter(
        cmath.rect(math.sqrt(from_db(seen.rssi_dbm[epc])) / carrier, seen.channel.phase_rad)
    )


def _bind(socket: "zmq.Socket[bytes]", port: int) -> int:
    socket.bind(f"tcp://127.0.0.1:{port or '*'}")
    return int(socket.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])
