"""Borrowing a reader: setting its owner's work aside, and putting it back."""

import contextlib
import logging
from dataclasses import dataclass, replace
from typing import Self

from llrpkit.protocol import LLRPMessage, enums, messages, params

from airthrift.backscatter.readers.llrp.connection import Connection, RefusalError
from airthrift.backscatter.readers.llrp.specs import SPEC_ID

_KEEPALIVE_MS = 1000
_SPEC_EVENT = enums.NotificationEventType.ROSpec_Event

_log = logging.getLogger(__name__)


def ask(connection: Connection, message: LLRPMessage) -> None:
    """Send a request whose answer holds nothing but its status."""
    connection.request(message, getattr(messages, f"{type(message).__name__}_RESPONSE"))


def try_to(connection: Connection, message: LLRPMessage) -> None:
    """For a request that a reader may rightly refuse, such as to stop what has stopped."""
    with contextlib.suppress(RefusalError):
        ask(connection, message)


def stored_specs(connection: Connection) -> list[params.ROSpec]:
    return connection.request(messages.GET_ROSPECS(), messages.GET_ROSPECS_RESPONSE).ro_specs


@dataclass(frozen=True)
class Custody:
    """How the reader was found. Power and mode live in our ROSpec, and leave with it."""

    configuration: messages.GET_READER_CONFIG_RESPONSE
    specs: list[params.ROSpec]
    enabled_access_specs: list[int]

    @classmethod
    def survey(cls, connection: Connection) -> Self:
        request, answer = messages.GET_READER_CONFIG(), messages.GET_READER_CONFIG_RESPONSE
        configuration = connection.request(request, answer)
        specs = [spec for spec in stored_specs(connection) if spec.ro_spec_id != SPEC_ID]
        return cls(configuration, specs, _enabled_access_specs(connection))

    def take_over(self, connection: Connection, max_specs: int) -> None:
        """Stop all other inventory, and make room for ours if the reader has none to spare."""
        # A reader may be set to withhold its reports from each new connection until told this.
        connection.tell(messages.ENABLE_EVENTS_AND_REPORTS())
        stored = stored_specs(connection)
        for spec in stored:
            if spec.current_state == enums.ROSpecState.Active:
                try_to(connection, messages.STOP_ROSPEC(ro_spec_id=spec.ro_spec_id))
            if spec.current_state != enums.ROSpecState.Disabled:
                ask(connection, messages.DISABLE_ROSPEC(ro_spec_id=spec.ro_spec_id))
        others = [spec for spec in stored if spec.ro_spec_id != SPEC_ID]
        if 0 < max_specs <= len(others):
            ask(connection, messages.DELETE_ROSPEC(ro_spec_id=others[-1].ro_spec_id))
        # An AccessSpec may write to, lock or kill every tag that our inventory finds.
        for access_id in _enabled_access_specs(connection):
            ask(connection, messages.DISABLE_ACCESSSPEC(access_spec_id=access_id))
        keepalive = params.KeepaliveSpec(
            keepalive_trigger_type=enums.KeepaliveTriggerType.Periodic,
            periodic_trigger_value=_KEEPALIVE_MS,
        )
        try_to(connection, _configure(keepalive, spec_events=True))

    def give_back(self, connection: Connection) -> None:
        """Leave the reader stopped: a spec that would start by itself comes back disabled."""
        try_to(connection, messages.STOP_ROSPEC(ro_spec_id=SPEC_ID))
        try_to(connection, messages.DELETE_ROSPEC(ro_spec_id=SPEC_ID))
        present = {spec.ro_spec_id for spec in stored_specs(connection)}
        requests: list[LLRPMessage] = []
        for spec in self.specs:
            if spec.ro_spec_id not in present:
                disabled = replace(spec, current_state=enums.ROSpecState.Disabled)
                requests.append(messages.ADD_ROSPEC(ro_spec=disabled))
            start = spec.ro_boundary_spec.ro_spec_start_trigger.ro_spec_start_trigger_type
            if spec.current_state != enums.ROSpecState.Disabled:
                if start == enums.ROSpecStartTriggerType.Null:
                    requests.append(messages.ENABLE_ROSPEC(ro_spec_id=spec.ro_spec_id))
                else:
                    _log.warning("ROSpec %d would transmit, so it stays disabled", spec.ro_spec_id)
        requests += [
            messages.ENABLE_ACCESSSPEC(access_spec_id=n) for n in self.enabled_access_specs
        ]
        for request in *requests, self._old_configuration():
            try:
                ask(connection, request)
            except RefusalError as refusal:
                _log.warning("a setting of the reader was not restored: %s", refusal)

    @property
    def channel(self) -> int:
        """The channel that the owner chose, which matters where readers do not hop."""
        radios = self.configuration.antenna_configurations
        chosen = [radio.rf_transmitter.channel_index for radio in radios if radio.rf_transmitter]
        return next(filter(None, chosen), 1)

    def _old_configuration(self) -> messages.SET_READER_CONFIG:
        events = self.configuration.reader_event_notification_spec
        states = events.event_notification_states if events else []
        were_on = any(
            state.notification_state for state in states if state.event_type == _SPEC_EVENT
        )
        return _configure(self.configuration.keepalive_spec or params.KeepaliveSpec(), were_on)


def _configure(keepalive: params.KeepaliveSpec, spec_events: bool) -> messages.SET_READER_CONFIG:
    state = params.EventNotificationState(event_type=_SPEC_EVENT, notification_state=spec_events)
    events = params.ReaderEventNotificationSpec(event_notification_states=[state])
    return messages.SET_READER_CONFIG(
        keepalive_spec=keepalive, reader_event_notification_spec=events
    )


def _enabled_access_specs(connection: Connection) -> list[int]:
    try:
        answer = connection.request(messages.GET_ACCESSSPECS(), messages.GET_ACCESSSPECS_RESPONSE)
    except RefusalError:
        return []
    return [spec.access_spec_id for spec in answer.access_specs if spec.current_state]
