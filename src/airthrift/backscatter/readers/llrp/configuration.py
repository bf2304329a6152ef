"""The emulated reader's own settings, which a ROSpec overrides for as long as it runs."""

import time
from collections.abc import Iterable
from typing import Any

from llrpkit.protocol import enums, messages, params

from airthrift.backscatter.readers.llrp.connection import RefusalError
from airthrift.backscatter.readers.llrp.identity import SIGNATURE
from airthrift.backscatter.readers.llrp.operation import TAG_ANTENNA
from airthrift.backscatter.readers.llrp.specs import (
    Burst,
    burst_spec,
    radio_configurations,
    radio_settings,
    report_every_read,
)
from airthrift.backscatter.readers.llrp.tables import Tables


def event(**details: Any) -> messages.READER_EVENT_NOTIFICATION:
    """A notification, stamped with the time."""
    stamp = params.UTCTimestamp(microseconds=time.time_ns() // 1000)
    data = params.ReaderEventNotificationData(timestamp=stamp, **details)
    return messages.READER_EVENT_NOTIFICATION(reader_event_notification_data=data)


class Configuration:
    """As from the factory: full power, the first mode, no keepalives and no events."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.keepalive = params.KeepaliveSpec()
        self.reporting = report_every_read()
        self.events = dict.fromkeys(map(int, enums.NotificationEventType), False)
        strongest = max(tables.powers_dbm, key=tables.powers_dbm.__getitem__)
        self._radio = Burst(strongest, next(iter(tables.rates)), 0)

    @property
    def keepalive_s(self) -> float:
        """The period, or 0 for none."""
        period_ms = self.keepalive.periodic_trigger_value
        return period_ms / 1e3 if self.keepalive.keepalive_trigger_type else 0.0

    def radio_with(self, radios: Iterable[params.AntennaConfiguration]) -> Burst:
        """The setting at the tags' antenna, after checking ``radios`` against the tables."""
        tables, result = self._tables, self._radio
        for radio in radios:
            asked = result._replace(**radio_settings(radio))
            if asked.power_index not in tables.powers_dbm:
                raise RefusalError(f"no transmit power has the index {asked.power_index}")
            if asked.mode not in tables.rates and asked.mode not in tables.automatic_modes:
                raise RefusalError(f"no mode has the identifier {asked.mode}")
            if radio.antenna_id > tables.antennas:
                raise RefusalError(f"there is no antenna {radio.antenna_id}")
            if radio.antenna_id in (0, TAG_ANTENNA):
                result = asked
        return result

    def change(self, request: messages.SET_READER_CONFIG) -> None:
        self._radio = self.radio_with(request.antenna_configurations)
        self.keepalive = request.keepalive_spec or self.keepalive
        self.reporting = request.ro_report_spec or self.reporting
        if request.reader_event_notification_spec:
            for state in request.reader_event_notification_spec.event_notification_states:
                self.events[int(state.event_type)] = state.notification_state

    def describe(self) -> messages.GET_READER_CONFIG_RESPONSE:
        """All of it, whichever part was asked for."""
        antennas = range(1, self._tables.antennas + 1)
        states = [
            params.EventNotificationState(event_type=kind, notification_state=is_on)
            for kind, is_on in self.events.items()
        ]
        radios = radio_configurations(burst_spec(self._radio, antennas, self._tables.hop_table, 1))
        return messages.GET_READER_CONFIG_RESPONSE(
            llrp_status=SIGNATURE,
            antenna_properties=[
                params.AntennaProperties(
                    antenna_connected=antenna == TAG_ANTENNA, antenna_id=antenna
                )
                for antenna in antennas
            ],
            antenna_configurations=list(radios),
            reader_event_notification_spec=params.ReaderEventNotificationSpec(
                event_notification_states=states
            ),
            ro_report_spec=self.reporting,
            keepalive_spec=self.keepalive,
        )
