"""One TCP connection to a reader: requests and answers, keepalives, and reports as they come."""

import logging
import socket
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from llrpkit.protocol import LLRPMessage, enums, messages

from airthrift.backscatter.formats.llrp_messages import (
    DamagedMessage,
    Framer,
    FramingError,
    TagRead,
    tag_reads,
)
from airthrift.backscatter.readers.addresses import Address
from airthrift.backscatter.readers.llrp.specs import SPEC_ID

Answer = TypeVar("Answer", bound=LLRPMessage)

_log = logging.getLogger(__name__)


class ConnectionLostError(Exception):
    """The connection is of no further use: closed, silent, or out of step."""


class RefusalError(Exception):
    """The reader turned a request down, or did not carry it out."""


class Connection:
    """Open only once the reader has greeted us. No call waits for it past ``timeout_s``."""

    def __init__(
        self, address: Address, timeout_s: float, on_reads: Callable[[Iterable[TagRead]], None]
    ) -> None:
        self.timeout_s = timeout_s
        self.burst_ended = False
        self._on_reads = on_reads
        self._framer = Framer()
        self._greeted = False
        self._last_id = 0
        self._awaited: type[LLRPMessage] = messages.ERROR_MESSAGE
        self._answer: LLRPMessage | None = None
        try:
            self._socket = socket.create_connection(address, timeout_s)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        except OSError as error:
            raise ConnectionLostError(error.strerror or "no answer") from None
        try:
            if not self.listen(timeout_s, lambda: self._greeted):
                raise ConnectionLostError("no LLRP greeting came")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._socket.close()

    def tell(self, message: LLRPMessage) -> None:
        """Send a message that has no answer."""
        self._last_id = self._last_id % 0xFFFFFFFF + 1
        self._send(message, self._last_id)

    def request(self, message: LLRPMessage, answer_type: type[Answer]) -> Answer:
        """Send ``message`` and return its successful answer."""
        self._awaited, self._answer = answer_type, None
        name = type(message).__name__
        self.tell(message)
        if not self.listen(self.timeout_s, lambda: self._answer is not None):
            raise ConnectionLostError(f"no answer to {name} within {self.timeout_s:g} s")
        answer = self._answer
        status = vars(answer)["llrp_status"]
        if status.status_code != enums.StatusCode.M_Success or not isinstance(answer, answer_type):
            cause = f"{status.error_description!r:.200}, status {int(status.status_code)}"
            raise RefusalError(f"{name} was refused ({cause})")
        return answer

    def listen(self, duration_s: float, until: Callable[[], bool] = lambda: False) -> bool:
        """Handle what arrives for ``duration_s``, or ``until`` something holds. Return that."""
        deadline = time.monotonic() + duration_s
        while not until() and (left_s := deadline - time.monotonic()) > 0:
            try:
                for message in self._framer.feed(self._receive(left_s)):
                    self._handle(message)
            except FramingError as error:
                raise ConnectionLostError(str(error)) from None
        return until()

    def _receive(self, timeout_s: float) -> bytes:
        try:
            self._socket.settimeout(timeout_s)
            data = self._socket.recv(2**16)
        except TimeoutError:
            return b""
        except OSError as error:
            raise ConnectionLostError(error.strerror) from None
        if not data:
            raise ConnectionLostError("the reader closed the connection")
        return data

    def _send(self, message: LLRPMessage, message_id: int) -> None:
        try:
            self._socket.settimeout(self.timeout_s)
            self._socket.sendall(message.to_bytes(message_id))
        except OSError as error:
            raise ConnectionLostError(error.strerror or "the reader takes no data") from None

    def _handle(self, message: LLRPMessage | DamagedMessage) -> None:
        if isinstance(message, DamagedMessage):
            _log.debug("skipped a damaged message: %s", message.cause)
        elif isinstance(message, messages.RO_ACCESS_REPORT):
            self._on_reads(tag_reads(message))
        elif isinstance(message, messages.KEEPALIVE):
            self._send(messages.KEEPALIVE_ACK(), message.message_id)
        elif isinstance(message, messages.READER_EVENT_NOTIFICATION):
            self._note_event(message)
        elif message.message_id == self._last_id and isinstance(
            message, self._awaited | messages.ERROR_MESSAGE
        ):
            self._answer = message

    def _note_event(self, message: messages.READER_EVENT_NOTIFICATION) -> None:
        event = message.reader_event_notification_data
        if event.connection_attempt_event and not self._greeted:
            if event.connection_attempt_event.status != enums.ConnectionAttemptStatusType.Success:
                raise ConnectionLostError("the reader is in use by another client")
            self._greeted = True
        if event.ro_spec_event and event.ro_spec_event.ro_spec_id == SPEC_ID:
            self.burst_ended = (
                event.ro_spec_event.event_type != enums.ROSpecEventType.Start_Of_ROSpec
            )
