"""A reader under our control, for as long as one connection lasts."""

import time
from collections.abc import Callable, Iterator, Sequence

from llrpkit.protocol import messages

from airthrift.backscatter.link import PowerLimits, Rate
from airthrift.backscatter.readers.llrp.connection import Connection, RefusalError
from airthrift.backscatter.readers.llrp.custody import ask, stored_specs, try_to
from airthrift.backscatter.readers.llrp.specs import SPEC_ID, Burst, burst_spec, carries_out
from airthrift.backscatter.readers.llrp.tables import read_tables
from airthrift.backscatter.readers.regions import permitted_powers
from airthrift.errors import InputError

_TIMER_SLACK_S = 0.02
"""An end that we learn of this close to the ordered one is taken to be the reader's timer."""

_LOWER_BY_DB = (1.0, 3.0, 6.0, 10.0)


class Session:
    """Reads the tables anew, since a reader that restarted may have another region or firmware."""

    def __init__(
        self, connection: Connection, limits: PowerLimits, antennas: Sequence[int], source: str
    ) -> None:
        self.connection = connection
        answer = messages.GET_READER_CAPABILITIES_RESPONSE
        self.tables = read_tables(
            connection.request(messages.GET_READER_CAPABILITIES(), answer), source
        )
        if max(antennas) > self.tables.antennas:
            raise InputError(
                f"{source}: the reader has only {self.tables.antennas} antenna port(s)"
            )
        self.powers_dbm = permitted_powers(
            self.tables.powers_dbm.values(), limits, self.tables.region
        )
        self.rates = tuple(
            sorted(dict.fromkeys(self.tables.rates.values()), key=lambda r: -r.bits_per_s)
        )
        self.channel = 1
        self.carrier_s = 0.0
        self._antennas = antennas
        self._loaded: Burst | None = None

    def load(self, power_dbm: float, rate: Rate, duration_s: float) -> tuple[float, Rate]:
        """Have the reader hold a burst, and return the power and rate that it took.

        If it will not take these, it gets another mode or a lower power, never a higher one.
        """
        refusal = RefusalError(f"it no longer offers {power_dbm:g} dBm or less")
        for choice in self._choices(power_dbm, rate):
            try:
                self._load(self._burst(*choice, duration_s))
            except RefusalError as error:
                refusal = error
            else:
                return choice
        raise refusal

    def transmit(self, duration_s: float, is_enough: Callable[[], bool]) -> None:
        """Run the loaded burst, adding its time to ``carrier_s`` even if the connection fails."""
        connection, loaded, self._loaded = self.connection, self._loaded, None
        connection.burst_ended = False
        ask(connection, messages.START_ROSPEC(ro_spec_id=SPEC_ID))
        started = time.monotonic()
        # With or without us, the reader now transmits until its own timer stops it.
        self.carrier_s += duration_s
        connection.listen(duration_s, lambda: connection.burst_ended or is_enough())
        is_early = time.monotonic() - started < duration_s - _TIMER_SLACK_S
        if not connection.burst_ended:
            try_to(connection, messages.STOP_ROSPEC(ro_spec_id=SPEC_ID))
        if is_early:
            self.carrier_s -= max(duration_s - (time.monotonic() - started), 0.0)
        self._loaded = loaded

    def _choices(self, power_dbm: float, rate: Rate) -> Iterator[tuple[float, Rate]]:
        def at_most(cap_dbm: float) -> list[float]:
            return [step_dbm for step_dbm in self.powers_dbm if step_dbm <= cap_dbm][-1:]

        rates = sorted(
            self.rates, key=lambda other: abs(other.bits_per_s - rate.bits_per_s) + (other != rate)
        )
        # A refusal may be a passing one, so what was asked for is tried twice.
        yield from (
            (step_dbm, other) for step_dbm in at_most(power_dbm) for other in [rates[0], *rates]
        )
        for lower_db in _LOWER_BY_DB:
            yield from ((step_dbm, rates[0]) for step_dbm in at_most(power_dbm - lower_db))

    def _burst(self, power_dbm: float, rate: Rate, duration_s: float) -> Burst:
        index = next(key for key, step in self.tables.powers_dbm.items() if step == power_dbm)
        mode = next(key for key, offered in self.tables.rates.items() if offered == rate)
        return Burst(index, mode, max(round(duration_s * 1e3), 1))

    def _load(self, burst: Burst) -> None:
        if burst == self._loaded:
            return
        self._loaded = None
        spec = burst_spec(burst, self._antennas, self.tables.hop_table, self.channel)
        try_to(self.connection, messages.DELETE_ROSPEC(ro_spec_id=SPEC_ID))
        ask(self.connection, messages.ADD_ROSPEC(ro_spec=spec))
        stored = [spec for spec in stored_specs(self.connection) if spec.ro_spec_id == SPEC_ID]
        if not (stored and carries_out(stored[0], burst)):
            raise RefusalError("it accepted a setting but did not apply it")
        ask(self.connection, messages.ENABLE_ROSPEC(ro_spec_id=SPEC_ID))
        self._loaded = burst
