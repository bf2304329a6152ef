"""An LLRP reader as a ``Reader``."""

import contextlib
import math
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from llrpkit import LLRP_PORT
from llrpkit.protocol import messages
from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from airthrift.backscatter.formats.llrp_messages import TagRead
from airthrift.backscatter.link import Capabilities, Observation, PowerLimits, Reader, Setting
from airthrift.backscatter.readers.addresses import parse_url
from airthrift.backscatter.readers.llrp.connection import (
    Connection,
    ConnectionLostError,
    RefusalError,
)
from airthrift.backscatter.readers.llrp.custody import Custody, try_to
from airthrift.backscatter.readers.llrp.identity import is_emulator
from airthrift.backscatter.readers.llrp.session import Session
from airthrift.backscatter.readers.notices import Notices
from airthrift.backscatter.readers.tally import Tally
from airthrift.errors import CheckError, InputError

MAX_BURST_S = 1.0
"""The longest that a reader goes on transmitting after its client has died."""

_PROBE_ROUNDS = 5
"""Once every tag has been read this often, the rounds repeat, and a probe has seen all."""

_MIN_CARRIER_S = 0.005
_BACK_OFF_S = (0.05, 2.0)
_OPENING_ATTEMPTS = 5
_MAX_FIRST_REFUSALS = 8


@dataclass(frozen=True, config=ConfigDict(extra="forbid", allow_inf_nan=False))
class _Options:
    antennas: Annotated[str, Field(pattern=r"^(0|[1-9]\d{0,3}(,[1-9]\d{0,3})*)$")] = "0"
    timeout_s: Annotated[float, Field(ge=0.05, le=60)] = 2.0


class LlrpReader(Reader):
    """Each interval is one or more timed ROSpecs, read back from the reader before they start."""

    def __init__(self, url: str, limits: PowerLimits) -> None:
        self._address, self._options = parse_url(url, _Options, LLRP_PORT)
        self._url, self._limits = url, limits
        self._tally = Tally()
        self._custody: Custody | None = None
        self._session: Session | None = None
        self._failures = 0
        self._ended_at: float | None = None
        self._has_transmitted = False
        self._warn = Notices(url).warn
        try:
            session = self._open()
        except BaseException:
            self.close()
            raise
        self._capabilities = Capabilities(
            session.powers_dbm,
            session.rates,
            "simulated"
            if self._custody and is_emulator(self._custody.configuration)
            else "hardware",
            _MIN_CARRIER_S,
        )

    @property
    def capabilities(self) -> Capabilities:
        return self._capabilities

    def read(self, setting: Setting) -> Observation:
        setting = replace(setting, power_dbm=self._capabilities.power_at_most(setting.power_dbm))
        # The time that the controller took since the last interval passed too, as a pause.
        started = self._ended_at or time.monotonic()
        session, connected = self._session, False
        try:
            session = self._session = session or self._connect()
            session.carrier_s = 0.0
            setting = self._transmit(session, setting)
            # A connection that fails in the pause leaves the burst's measurements sound.
            connected, self._failures = True, 0
            overhead_s = time.monotonic() - started - session.carrier_s
            session.connection.listen(setting.pause_s - max(overhead_s, 0.0))
        except (ConnectionLostError, RefusalError) as error:
            self._back_off(error)
        self._ended_at = time.monotonic()
        elapsed_s = self._ended_at - started
        carrier_s = min(session.carrier_s, elapsed_s) if session else 0.0
        return self._tally.take(setting, carrier_s, elapsed_s, connected)

    def close(self) -> None:
        custody, self._custody = self._custody, None
        if custody is None:
            return
        for attempt in range(3):
            try:
                with contextlib.closing(self._any_connection()) as connection:
                    custody.give_back(connection)
                    with contextlib.suppress(ConnectionLostError):
                        try_to(connection, messages.CLOSE_CONNECTION())
                    return
            except (ConnectionLostError, RefusalError) as error:
                cause = error
                time.sleep(_BACK_OFF_S[0] * 2**attempt)
        self._warn(f"its settings could not be restored ({cause}); it has stopped by itself")

    def _transmit(self, session: Session, setting: Setting) -> Setting:
        bursts = math.ceil(setting.carrier_s / MAX_BURST_S)
        if bursts <= 0:
            return setting
        burst_s = setting.carrier_s / bursts
        power_dbm, rate = session.load(setting.power_dbm, setting.rate, burst_s)
        if (power_dbm, rate) != (setting.power_dbm, setting.rate):
            self._warn("it does not take every power and mode that it lists; using the nearest")

        def is_enough() -> bool:
            return setting.probe and self._tally.fewest_reads >= _PROBE_ROUNDS

        for _ in range(bursts):
            session.transmit(burst_s, is_enough)
            self._has_transmitted = True
            if is_enough():
                break
        return replace(setting, power_dbm=power_dbm, rate=rate)

    def _open(self) -> Session:
        for attempt in range(_OPENING_ATTEMPTS):
            began = time.monotonic()
            try:
                self._session = self._connect()
                return self._session
            except (ConnectionLostError, RefusalError) as error:
                cause = error
            is_slow = time.monotonic() - began >= self._options.timeout_s
            if is_slow and attempt:
                break
            time.sleep(_BACK_OFF_S[0] * 2**attempt)
        raise InputError(f"{self._url}: cannot use the reader: {cause}")

    def _connect(self) -> Session:
        connection = Connection(self._address, self._options.timeout_s, self._count)
        try:
            antennas = [int(antenna) for antenna in self._options.antennas.split(",")]
            session = Session(connection, self._limits, antennas, self._url)
            self._custody = self._custody or Custody.survey(connection)
            self._custody.take_over(connection, session.tables.max_specs)
            session.channel = self._custody.channel
        except BaseException:
            connection.close()
            raise
        return session

    def _any_connection(self) -> Connection:
        session, self._session = self._session, None
        if session:
            return session.connection
        return Connection(self._address, self._options.timeout_s, self._count)

    def _count(self, reads: Iterable[TagRead]) -> None:
        # Until the reader is ours, its reports are of someone else's inventory.
        if self._session:
            for read in reads:
                self._tally.add(read.epc, read.reads, read.rssi_dbm)

    def _back_off(self, error: Exception) -> None:
        self._failures += 1
        if isinstance(error, ConnectionLostError):
            self._warn(f"connection lost ({error}); reconnecting")
            if self._session:
                self._any_connection().close()
        elif not self._has_transmitted and self._failures >= _MAX_FIRST_REFUSALS:
            raise CheckError(f"{self._url}: the reader takes no setting: {error}")
        else:
            self._warn(f"{error}; trying again")
        first_s, longest_s = _BACK_OFF_S
        time.sleep(min(first_s * 1.5 ** min(self._failures - 1, 20), longest_s))
