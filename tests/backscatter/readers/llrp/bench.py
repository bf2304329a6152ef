"""An emulated reader on loopback, behind a relay that records and spoils its traffic."""

import contextlib
import select
import socket
import threading
import time

from llrpkit.protocol import decode_message, messages, params

from airthrift.backscatter.physics.scenario import load_scenario
from airthrift.backscatter.readers.llrp.device import Device
from airthrift.backscatter.readers.llrp.emulator import LlrpEmulator
from airthrift.backscatter.readers.llrp.identity import default_capabilities


class DropError(Exception):
    """Raised by a fault to cut the connection, after sending any bytes that it holds."""


def passing(data):
    return [data]


class Bench:
    """``to_reader`` and ``to_client`` turn each whole message into the pieces to pass on."""

    def __init__(self, capabilities=None, scenario="shelf"):
        self.device = Device(capabilities or default_capabilities(), load_scenario(scenario))
        self.to_reader = self.to_client = passing
        self.traffic = []
        self.connections = 0
        self.is_down = False
        self._emulator = LlrpEmulator(self.device, 0)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.url = f"llrp://127.0.0.1:{self.port}"
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=self._emulator.serve, args=[self._stop.is_set]),
            threading.Thread(target=self._accept),
        ]
        for thread in list(self._threads):
            thread.start()

    def close(self):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def sent(self, kind):
        """The client's messages of one type."""
        decoded = (decode_message(data) for from_reader, data in self.traffic if not from_reader)
        return [message for message in decoded if isinstance(message, kind)]

    def radios(self):
        """The antenna configuration of each ROSpec that the client added."""
        return [radio_of(message.ro_spec) for message in self.sent(messages.ADD_ROSPEC)]

    def refuse(self, condition):
        """Have the reader turn down the ROSpecs whose radio meets ``condition``."""

        def spoil(data):
            message = decode_message(data)
            if isinstance(message, messages.ADD_ROSPEC) and condition(radio_of(message.ro_spec)):
                radio_of(message.ro_spec).rf_transmitter = params.RFTransmitter(transmit_power=9999)
            return [message.to_bytes()]

        self.to_reader = spoil

    def once_to_client(self, fault, kind=messages.RO_ACCESS_REPORT):
        def spoil(data):
            if not isinstance(decode_message(data), kind):
                return [data]
            self.to_client = passing
            return fault(data)

        self.to_client = spoil

    def _accept(self):
        with self._listener:
            while not self._stop.is_set():
                if select.select([self._listener], [], [], 0.02)[0]:
                    self._threads.append(
                        threading.Thread(target=self._relay, args=self._listener.accept())
                    )
                    self._threads[-1].start()

    def _relay(self, client, _):
        self.connections += 1
        with (
            client,
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self._emulator.port)) as reader,
        ):
            buffers = {client: bytearray(), reader: bytearray()}
            for end in buffers:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            try:
                while not self._stop.is_set() and not self.is_down:
                    for end in select.select(list(buffers), [], [], 0.02)[0]:
                        if not (data := end.recv(2**16)):
                            return
                        buffers[end] += data
                        self._forward(
                            buffers[end], client if end is reader else reader, end is reader
                        )
            except DropError as drop:
                client.sendall(b"".join(drop.args))

    def _forward(self, buffer, target, from_reader):
        while len(buffer) >= 10 and len(buffer) >= (length := int.from_bytes(buffer[2:6])):
            data = bytes(buffer[:length])
            del buffer[:length]
            self.traffic.append((from_reader, data))
            for piece in (self.to_client if from_reader else self.to_reader)(data):
                target.sendall(piece)


def radio_of(spec):
    return spec.spec_parameters[0].inventory_parameter_specs[0].antenna_configurations[0]


def mode_of(radio):
    return radio.air_protocol_inventory_command_settings[0].c1_g2_rf_control.mode_index


def wait_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def drop(data):
    raise DropError


def cut_short(data):
    raise DropError(data[:-5])


def stall(data):
    time.sleep(1.5)
    return [data]


FAULTS = {
    "dropped": drop,
    "cut short": cut_short,
    "stalled": stall,
    "truncated": lambda data: [data[:-7]],
    "oversized": lambda data: [data[:2] + b"\xff\xff\xff\xf0" + data[6:]],
    "overlong": lambda data: [data[:2] + (2**20).to_bytes(4) + data[6:]],
}
