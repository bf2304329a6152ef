"""The emulated reader on a loopback port, in real time."""

import contextlib
import select
import socket
import time
from collections.abc import Callable

from llrpkit.protocol import LLRPMessage, enums, messages, params

from airthrift.backscatter.formats.llrp_messages import (
    MAX_MESSAGE_BYTES,
    DamagedMessage,
    Framer,
    FramingError,
)
from airthrift.backscatter.readers.llrp.configuration import event
from airthrift.backscatter.readers.llrp.device import Device
from airthrift.errors import InputError

_ACTIVE_TICK_S, _IDLE_TICK_S = 0.005, 0.05
_MISSED_KEEPALIVES = 4
_Attempt = enums.ConnectionAttemptStatusType


class _Client:
    def __init__(self, connection: socket.socket, now_s: float) -> None:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = connection
        self.framer = Framer()
        self.unsent = bytearray()
        self.pinged_s = now_s
        self.unanswered = 0
        self.is_leaving = False


class LlrpEmulator:
    """Serves one client at a time, as LLRP requires."""

    def __init__(self, device: Device, port: int) -> None:
        self.device = device
        self.airtime = device.airtime
        try:
            self._listener = socket.create_server(("127.0.0.1", port))
        except (OSError, OverflowError) as error:
            raise InputError(f"cannot listen on port {port}: {error}") from None
        self.port: int = self._listener.getsockname()[1]
        self.url = f"llrp://127.0.0.1:{self.port}"
        self._client: _Client | None = None

    def serve(self, should_stop: Callable[[], bool]) -> None:
        """Run until told to stop or interrupted, and then release the port."""
        origin_s = time.monotonic() - self.device.now_s
        with self._listener, contextlib.ExitStack() as cleanup:
            cleanup.callback(self._drop_client)
            while not should_stop():
                watched = [self._listener, *([self._client.socket] if self._client else [])]
                ready, _, _ = select.select(watched, [], [], self._tick_s())
                self.device.advance(time.monotonic() - origin_s)
                self._serve_client()
                if self._listener in ready:
                    self._accept()

    def _tick_s(self) -> float:
        if self.device.operation is None:
            return _IDLE_TICK_S
        return min(_ACTIVE_TICK_S, max(self.device.operation.ends_s - self.device.now_s, 0.0))

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            connection, _ = self._listener.accept()
            if self._client is None:
                self._client = _Client(connection, self.device.now_s)
                self.device.outbox[:] = [_attempt(_Attempt.Success)]
                self._serve_client()
                return
            self.device.outbox.append(_attempt(_Attempt.Another_Connection_Attempted))
            with connection:
                refusal = _attempt(_Attempt.Failed_A_Client_Initiated_Connection_Already_Exists)
                connection.sendall(refusal.to_bytes())

    def _serve_client(self) -> None:
        client = self._client
        if client:
            try:
                self._receive(client)
                self._ping(client)
                self._send(client)
            except (OSError, FramingError):
                client.is_leaving = True
            if client.is_leaving:
                self._drop_client()
        self.device.outbox.clear()

    def _receive(self, client: _Client) -> None:
        try:
            data = client.socket.recv(2**16)
        except BlockingIOError:
            return
        client.is_leaving = not data
        for message in client.framer.feed(data):
            if isinstance(message, DamagedMessage):
                self.device.outbox.append(_complaint(message))
                continue
            self.device.handle(message)
            if isinstance(message, messages.KEEPALIVE_ACK):
                client.unanswered = 0
            client.is_leaving |= isinstance(message, messages.CLOSE_CONNECTION)

    def _ping(self, client: _Client) -> None:
        """A client that has stalled must not keep its successor out for ever."""
        period_s = self.device.configuration.keepalive_s
        if not period_s:
            client.pinged_s = self.device.now_s
        elif self.device.now_s >= client.pinged_s + period_s:
            client.is_leaving |= client.unanswered >= _MISSED_KEEPALIVES
            client.pinged_s, client.unanswered = self.device.now_s, client.unanswered + 1
            self.device.outbox.append(messages.KEEPALIVE())

    def _send(self, client: _Client) -> None:
        client.unsent += b"".join(message.to_bytes() for message in self.device.outbox)
        if client.unsent:
            with contextlib.suppress(BlockingIOError):
                del client.unsent[: client.socket.send(client.unsent)]
        client.is_leaving |= len(client.unsent) > MAX_MESSAGE_BYTES

    def _drop_client(self) -> None:
        if self._client:
            self._client.socket.close()
            self._client = None


def _attempt(status: enums.ConnectionAttemptStatusType) -> LLRPMessage:
    return event(connection_attempt_event=params.ConnectionAttemptEvent(status=status))


def _complaint(damaged: DamagedMessage) -> LLRPMessage:
    code = enums.StatusCode.M_ParameterError
    status = params.LLRPStatus(status_code=code, error_description=damaged.cause)
    complaint = messages.ERROR_MESSAGE(llrp_status=status)
    complaint.message_id = damaged.message_id
    return complaint
